"""Finds a grammar by its name or its path."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from induct.errors import GrammarError, excerpt
from induct.files import read_text
from induct.language.grammar import Grammar
from induct.language.lark_grammar import read_grammar
from induct.language.library import BUILT_IN
from induct.language.operators import Operator

GrammarLike = Grammar | str | os.PathLike[str]

# A wheel carries the folder inside the package; a checkout has it beside the package.
_FOLDER = next(f for f in (Path(__file__).parents[up] / "grammars" for up in (1, 2)) if f.is_dir())


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.lark"))


@cache
def _built_in(name: str) -> Grammar:
    return read_grammar((_FOLDER / f"{name}.lark").read_text("utf-8"), name, BUILT_IN)


def grammar(source: GrammarLike, operators: Iterable[Operator] = ()) -> Grammar:
    """The grammar with this built-in name, in this file, or written in this text."""
    if isinstance(source, Grammar):
        return source
    if source in built_in_names():
        return _built_in(source)
    known = BUILT_IN | {operator.name: operator for operator in operators}
    if isinstance(source, str) and "\n" in source:
        return read_grammar(source, "the grammar", known)
    path = Path(source)
    if not path.suffix and not os.path.exists(path):
        raise GrammarError(
            f"{excerpt(str(source))} is neither a file nor one of {', '.join(built_in_names())}"
        )
    return read_grammar(read_text(path), path.name, known)
