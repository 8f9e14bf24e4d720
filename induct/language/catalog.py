"""Finds a grammar by its name or its path."""

import os
import runpy
import sys
import traceback
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, cast

from induct.errors import GrammarError, excerpt
from induct.files import read_text
from induct.language.custom import aliases_of, as_operator, grammar_text
from induct.language.grammar import Grammar
from induct.language.lark_grammar import read_grammar
from induct.language.library import BUILT_IN
from induct.language.operators import Operator

GrammarLike = Grammar | str | os.PathLike[str] | list[Callable[..., Any]] | tuple[Callable[..., Any], ...]

# A wheel carries the folder inside the package; a checkout has it beside the package.
_FOLDER = next(f for f in (Path(__file__).parents[up] / "grammars" for up in (1, 2)) if f.is_dir())


@cache
def built_in_names() -> list[str]:
    return sorted([*(path.stem for path in _FOLDER.glob("*.lark")), "bits8", "bits16", "bits32", "bits64"])


@cache
def _built_in(name: str) -> Grammar:
    stem = name.rstrip("0123456789")
    text = (_FOLDER / f"{stem}.lark").read_text("utf-8")
    return read_grammar(text.replace("// width 32", f"// width {name[len(stem) :] or 32}"), name, BUILT_IN)


def grammar(source: GrammarLike, operators: Iterable[Callable[..., Any]] = ()) -> Grammar:
    """The grammar with this built-in name, in this file, written in this text, or made of these functions.

    A file or a text may name any of `operators` as well as the built-in ones.
    """
    if isinstance(source, list | tuple):
        text, aliased = grammar_text(list(map(as_operator, source)))
        return read_grammar(text, "your language", aliased)
    if isinstance(source, Grammar):
        return source
    if isinstance(source, str) and source in built_in_names():
        return _built_in(source)
    if isinstance(source, str) and "\n" in source:
        return from_text(source, "the grammar", operators)
    if not isinstance(cast(object, source), str | os.PathLike):
        raise GrammarError(
            f"a grammar is a name, a path, a text or a list of functions, not {excerpt(source)}"
        )
    path = Path(source)
    if not path.suffix and not os.path.exists(path):
        raise GrammarError(
            f"{excerpt(str(source))} is neither a file nor one of {', '.join(built_in_names())}"
        )
    return from_text(read_text(path), path.name, operators, path.parent)


def from_text(
    text: str, name: str, functions: Iterable[Callable[..., Any]] = (), folder: Path | None = None
) -> Grammar:
    """A text that has no folder imports from beside the running script, as in Lark, or from the current one."""
    if name in built_in_names() and _built_in(name).text == text:
        return _built_in(name)
    operators = list(map(as_operator, functions))
    by_name = {operator.name: operator for operator in operators}
    by_alias = dict(zip(aliases_of(operators), operators, strict=True))
    script = Path(getattr(sys.modules["__main__"], "__file__", None) or "")
    folders = [folder] if folder else [script.parent, Path()]
    return read_grammar(text, name, BUILT_IN | by_name | by_alias, folders)


def operators_in(path: Path) -> list[Callable[..., Any]]:
    """Runs a user's Python file, and returns the functions that it marks as operators."""
    try:
        names = runpy.run_path(str(path))
    except Exception as error:  # the file may raise anything
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = frames[-1].lineno if frames else getattr(error, "lineno", None)
        raise GrammarError(
            f"{path}{f', line {line}' if line else ''}: {type(error).__name__}: {error}"
        ) from None
    if functions := [
        value for value in names.values() if isinstance(getattr(value, "induct_operator", None), Operator)
    ]:
        return functions
    raise GrammarError(f"{path} has no function marked with @induct.operator")
