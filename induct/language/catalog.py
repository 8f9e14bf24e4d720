"""Finds a grammar by its name or its path."""

import os
import runpy
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from inspect import unwrap
from pathlib import Path
from typing import Any, cast

from induct.errors import GrammarError, excerpt, shortened
from induct.files import read_text
from induct.language.custom import as_operator
from induct.language.grammar import Grammar, Production
from induct.language.lark_calls import aliased, named_in, with_calls
from induct.language.lark_grammar import read_grammar
from induct.language.lark_syntax import LarkSyntax
from induct.language.library import BUILT_IN
from induct.language.operators import Operator

GrammarLike = Grammar | str | os.PathLike[str] | list[Callable[..., Any]] | tuple[Callable[..., Any], ...]

_FOLDER = Path(__file__).parents[1] / "grammars"


@cache
def built_in_names() -> list[str]:
    return sorted([*(path.stem for path in _FOLDER.glob("*.lark")), "bits8", "bits16", "bits32", "bits64"])


@cache
def _built_in(name: str) -> Grammar:
    stem = name.rstrip("0123456789")
    text = (_FOLDER / f"{stem}.lark").read_text("utf-8")
    return read_grammar(text.replace("// width 32", f"// width {name[len(stem) :] or 32}"), name, BUILT_IN)


def grammar(source: GrammarLike, operators: Iterable[Callable[..., Any]] = ()) -> Grammar:
    """A grammar: the programs that a search may consider, and how they are written.

    Parameters
    ----------
    source : str, path, list of functions or Grammar
        A stock grammar's name, such as "strings"; a .lark file or its text; or the functions of a language.
    operators : annotated functions
        Each joins the grammar as a call, `f(x)`, unless your file or text gives it a place by its name.

    Examples
    --------
    >>> def initial(text: str) -> str:
    ...     return text[0] + "."
    >>> induct.grammar("strings", operators=[initial])
    <grammar strings>
    """
    if isinstance(source, list | tuple):
        own = list(map(as_operator, dict.fromkeys([*source, *operators])))
        return from_text(with_calls("", None, aliased(own)), "your language", own)
    own = list(map(as_operator, dict.fromkeys(operators)))
    if isinstance(source, Grammar):
        return _joined(source, own)
    if isinstance(source, str) and source in built_in_names():
        return _joined(_built_in(source), own)
    if isinstance(source, str) and "\n" in source:
        return _joined(from_text(source, "the grammar", own), own)
    if not isinstance(cast(object, source), str | os.PathLike):
        raise GrammarError(
            f"a grammar is a name, a path, a text or a list of functions, not {excerpt(source)}"
        )
    path = Path(source)
    if not path.suffix and not os.path.exists(path):
        raise GrammarError(
            f"{excerpt(str(source))} is neither a file nor one of {', '.join(built_in_names())}"
        )
    return _joined(from_text(read_text(path), path.name, own, path.parent), own)


def _joined(base: Grammar, operators: Sequence[Operator]) -> Grammar:
    """With a call of each operator that it lacks. Its text has them too, so that it can be saved."""
    present = {unwrap(a.operator.function) for a in base.alternatives if isinstance(a, Production)}
    if not (new := [o for o in operators if unwrap(o.function) not in present]):
        return base
    if not isinstance(base.syntax, LarkSyntax):
        raise GrammarError(f"{base.name} is a SyGuS grammar, which {new[0].name} cannot join")
    own = [*base.own, *(o for o in new if o not in base.own)]
    calls = {alias: o for alias, o in aliased(own, base.text).items() if unwrap(o.function) not in present}
    return from_text(with_calls(base.text, base.syntax, calls), base.name, own)


def from_text(
    text: str, name: str, functions: Iterable[Callable[..., Any]] = (), folder: Path | None = None
) -> Grammar:
    """A text that has no folder imports from beside the running script, as in Lark, or from the current one."""
    if name in built_in_names() and _built_in(name).text == text:
        return _built_in(name)
    operators = list(map(as_operator, functions))
    script = Path(getattr(sys.modules["__main__"], "__file__", None) or "")
    folders = [folder] if folder else [script.parent, Path()]
    own = named_in(text, operators)
    known = own | BUILT_IN if name in built_in_names() else BUILT_IN | own  # a stock grammar means ours
    return replace(read_grammar(text, name, known, folders), own=(*operators,))


@contextmanager
def watching(grammar: Grammar) -> Iterator[list[str]]:
    """Gives a list that ends up with a note on each function of the user's that raised whenever it was called."""
    tallies, notes = {o.function.__name__: o.tally for o in grammar.own if o.tally}, list[str]()
    for tally in tallies.values():
        tally.returned, tally.raised, tally.error = 0, 0, ""
    yield notes
    notes += [
        f"Every call of {name} raised an error, first {shortened(tally.error, 200)}"
        for name, tally in tallies.items()
        if tally.raised and not tally.returned
    ]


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
