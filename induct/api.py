"""The functions that start a search."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypedDict, Unpack

from induct.engine.budget import Budget, Progress
from induct.engine.exact import ExactSearch
from induct.engine.table import warm_up
from induct.errors import InputError, excerpt
from induct.language import catalog
from induct.language.catalog import GrammarLike
from induct.language.types import Value
from induct.problem import Problem, from_pairs
from induct.readers.problems import from_file, from_text
from induct.report.exact_result import exact_result
from induct.report.result import Result


class Limits(TypedDict, total=False):
    """The options of every search; `Budget` has their defaults."""

    seconds: float
    threads: int | None
    max_size: int | None
    memory: int | str
    seed: int
    progress: Callable[[Progress], None] | None


def search(
    examples: Iterable[Value],
    grammar: GrammarLike | None = None,
    *,
    queries: Iterable[Value] = (),
    **limits: Unpack[Limits],
) -> Result:
    """Finds the simplest program that maps each input to its output.

    `examples` are (input, output) pairs. A tuple input is several arguments; anything else is one.
    The limits are `seconds` (10), `threads`, `max_size`, `memory` ("2GB") and `seed`.
    """
    return solve(from_pairs(examples, queries), grammar, **limits)


def solve(
    problem: str | os.PathLike[str] | Problem, grammar: GrammarLike | None = None, **limits: Unpack[Limits]
) -> Result:
    """Solves the text of a puzzle, or the file at a Path. The limits are those of `search`."""
    warm_up()
    budget = Budget(**limits)
    if isinstance(problem, str):
        problem = from_text(problem)
    elif isinstance(problem, os.PathLike):
        problem = from_file(Path(problem))
    elif not isinstance(problem, Problem):
        raise InputError(f"solve takes text or a Path, not {excerpt(problem)}; search takes pairs")
    language = catalog.grammar(grammar or problem.grammar)
    problem = problem.named_as_in(language) if grammar else problem
    space = language.space(problem.inputs, problem.output)
    return exact_result(problem, space, budget, ExactSearch(problem, space, budget).run())
