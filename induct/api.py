"""The functions that start a search."""

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np

from induct.engine.budget import Budget, Progress
from induct.engine.exact import ExactSearch
from induct.engine.suggestions import suggested_constants
from induct.engine.table import warm_up
from induct.errors import GrammarError, InputError, excerpt
from induct.language import catalog
from induct.language.catalog import GrammarLike
from induct.language.types import NUMBER, Value, frozen, type_of
from induct.problem import Problem, from_pairs
from induct.readers.problems import Task, from_file, from_text
from induct.report.exact_result import exact_result
from induct.report.result import Result
from induct.report.sequence_result import sequence_result
from induct.sequences.search import SequenceSearch

if TYPE_CHECKING:
    from induct.readers.units import Units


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
    problem: str | os.PathLike[str] | Task, grammar: GrammarLike | None = None, **limits: Unpack[Limits]
) -> Result:
    """Solves the text of a puzzle, or the file at a Path. The limits are those of `search`."""
    warm_up()
    budget = Budget(**limits)
    if isinstance(problem, str):
        problem = from_text(problem)
    elif isinstance(problem, os.PathLike):
        problem = from_file(Path(problem))
    elif not isinstance(problem, Problem | list):
        raise InputError(f"solve takes text or a Path, not {excerpt(problem)}; search takes pairs")
    if isinstance(problem, list):
        terms = list(map(frozen, problem))
        if {type_of(term) for term in terms if term is not None} != {NUMBER}:
            raise InputError(
                "a list given to solve is a sequence: numbers, and None for each to find; search takes pairs"
            )
        sequence = SequenceSearch(
            terms if None in terms else [*terms, None], catalog.grammar(grammar or "sequences"), budget
        )
        return sequence_result(sequence, sequence.run())
    language = catalog.grammar(grammar or problem.grammar)
    problem = problem.suited_to(language) if grammar else problem
    space = language.space(
        problem.inputs, problem.output, suggested_constants(problem) if language.takes_any_constant else ()
    )
    if inexact := [p.operator.name for p in space.productions if not p.operator.is_exact]:
        raise GrammarError(f"{language.name} has {inexact[0]}, which is not exact; measured data go to fit")
    return exact_result(problem, space, budget, ExactSearch(problem, space, budget).run())


def fit(
    X: Any,
    y: Any = None,
    *,
    target: str | None = None,
    grammar: GrammarLike | None = None,
    operators: Collection[str] | None = None,
    units: "Units | None" = None,
    weights: Any = None,
    errors: Any = None,
    guess: str | None = None,
    form: str | None = None,
    **limits: Unpack[Limits],
) -> Result:
    """Finds the law behind measured numbers: `fit(X, y)`, or `fit(table, target="name")`.

    A table is a data frame, a mapping of columns, an array or the path of a file. `weights` and `errors`
    are a column's name or a number for each row. `guess` is a formula to start from; `form` is one to
    keep, whose unknown names are constants and whose `?` are holes. The limits are those of `search`.
    """
    from threadpoolctl import threadpool_limits

    from induct.laws.language import LawLanguage
    from induct.laws.study import Study
    from induct.readers import table_files, tables
    from induct.readers.units import read_dimensions
    from induct.report.law_result import law_result

    warm_up()
    budget = Budget(**limits)
    if isinstance(y, str) and target is None:
        y, target = None, y
    is_path = isinstance(X, str | os.PathLike)
    if y is not None and (is_path or target is not None):
        raise InputError("give y with the inputs alone, or a table and the name of its target")
    if guess is not None and form is not None:
        raise InputError("give a guess or a form, not both")
    table = table_files.read_table(Path(X)) if is_path else tables.from_data(X, y)
    data = tables.measurements(table, target if y is None else table.names[-1], weights, errors)
    language = LawLanguage(catalog.grammar(grammar or "laws"), data.names, operators)
    study = Study(data, language, budget, None if units is None else read_dimensions(units, data))
    names = {read(name): i for read in (tables.stem, str) for i, name in enumerate(data.names)}
    with threadpool_limits(budget.threads), np.errstate(all="ignore"):
        return law_result(study, study.run(names, guess, form))
