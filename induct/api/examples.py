"""Searches for a program that explains exact examples."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from induct.api.run import READING_KINDS, Options, Run, TableOptions
from induct.arguments import checking
from induct.bank.local_search import LocalTuning
from induct.driver.budget import WarmStart
from induct.errors import InputError, excerpt
from induct.exact.losses import LossTask, refuse_unsuited
from induct.exact.suggestions import space_for
from induct.exact.task import ExactTask
from induct.exact.tuning import ExactTuning
from induct.io.examples.problems import Task, from_file, from_text
from induct.io.examples.tables import ExampleTable
from induct.io.tables.reading import is_table, read_table, reading_options
from induct.language import catalog
from induct.language.catalog import GrammarLike
from induct.language.grammar import Space
from induct.language.types import NUMBER, Value, frozen, type_of
from induct.problem import Problem, from_pairs
from induct.report.result import Result
from induct.sequences.task import SequenceTask
from induct.sequences.tuning import SequenceTuning


@checking(examples="list", queries="list")
def search(
    examples: Iterable[Value],
    grammar: GrammarLike | None = None,
    *,
    queries: Iterable[Value] = (),
    **options: Unpack[Options],
) -> Result:
    """Finds the simplest program that maps each input to its output.

    Parameters
    ----------
    examples : (input, output) pairs, or a dict. A tuple input is several arguments; anything else is one.
    grammar : a built-in name, a .lark file or a `Grammar`. By default the types of the examples choose.
    queries : inputs whose outputs become the result's `answers`.
    seconds, threads, max_size, memory, seed : the limits; by default 10, all cores, none, "2GB" and 0.
    loss, occam : with a loss, a program may miss examples; `occam` is the strength of the prior.
    start, checkpoint : an earlier result to go on from, and a file to keep the best so far in.
    hasty, progress, client : end soon after a good fit; a function to call meanwhile; a Dask client.

    Examples
    --------
    >>> result = induct.search([(1, 2), (2, 5), (3, 10), (7, 50), (9, 82)], queries=[4])
    >>> result.formula, result.answers
    ('x² + 1', [17])
    """
    run = Run(**options)
    return run.finish(_solved(from_pairs(examples, queries), grammar, run))


@checking(**READING_KINDS)
def solve(
    problem: str | os.PathLike[str] | Task, grammar: GrammarLike | None = None, *, target: str | None = None,
    **options: Unpack[TableOptions],
) -> Result:  # fmt: skip
    """Solves a puzzle, a sequence or examples, as text or in a file. The options are those of `search`.

    Parameters
    ----------
    problem : the text; or the `Path` of such text, JSON, a table or SyGuS; or a list of terms, with None for gaps.
    grammar : a built-in name, a .lark file or a `Grammar`.
    target : a table's column of outputs; by default the one with empty cells, or else the last.
    encoding, sheet, decimal, header, day_first : how a table is read; by default they are detected.

    Examples
    --------
    >>> induct.solve("1, 1, 2, 3, 5, 8, 13, ?").answers
    [21]
    """
    search: dict[str, Any] = dict(options)
    reading = reading_options(search)
    if isinstance(problem, os.PathLike) and is_table(path := Path(problem)):
        table = read_table(path, wanted=[target] if target else (), **reading)
        return solve_table(ExampleTable(table, target), grammar, **search)
    if unsuited := [name for name, value in (reading | {"target": target}).items() if value is not None]:
        if unsuited != ["encoding"]:
            raise InputError(f"{unsuited[-1]} is for a table, but this is not one")
        if not isinstance(problem, os.PathLike):
            raise InputError("encoding is for a file, but this is not one")
    run = Run(**search)
    if isinstance(problem, str):
        problem = from_text(problem)
    elif isinstance(problem, os.PathLike):
        problem = from_file(Path(problem), reading.get("encoding"))
    elif not isinstance(problem, Problem | list):
        raise InputError(f"solve takes text or a Path, not {excerpt(problem)}; search takes pairs")
    return run.finish((_continued if isinstance(problem, list) else _solved)(problem, grammar, run))  # type: ignore[arg-type]


def solve_table(examples: ExampleTable, grammar: GrammarLike | None, **options: Any) -> Result:
    """Each way of reading it gets a share of the time, until one gives an exact program."""
    problems, results = examples.problems(), list[Result]()
    if grammar is not None or options.get("checkpoint"):  # either suits only one of them
        problems = problems[:1]
    seconds = Run(**options).budget.seconds
    for left, problem in zip(range(len(problems), 0, -1), problems, strict=True):
        options["seconds"] = max(seconds, 1e-3) / left
        results.append(result := solve(problem, grammar, **options))
        seconds -= result.stop.seconds
        if result.verdict == "exact" or result.stop.reason == "interrupted":
            break
    if examples.refusal and results[-1].verdict != "exact":
        raise examples.refusal
    best = max(results, key=lambda result: (result.verdict == "exact", result.best is not None))
    return replace(best, notes=[*examples.table.notes, *best.notes], reading=str(examples.table))


def _continued(given: list[Value], grammar: GrammarLike | None, run: Run) -> Result:
    terms = list(map(frozen, given))
    if {type_of(term) for term in terms if term is not None} != {NUMBER}:
        raise InputError(
            "a list given to solve is a sequence: numbers, and None for each to find; search takes pairs"
        )
    if run.objective.loss:
        raise InputError("a sequence takes no loss; for noisy terms, fit them against their places")
    language = catalog.grammar(grammar or "sequences")
    asked = terms if None in terms else [*terms, None]
    task = SequenceTask(asked, language, run.budget, run.objective.occam, run.tuning(SequenceTuning))
    return run.search(task, run.start(task.space, [terms], follows_on=not run.budget.is_hasty))


def _solved(problem: Problem, grammar: GrammarLike | None, run: Run) -> Result:
    problem, space = space_for(problem, grammar)
    budget, objective = run.budget, run.objective
    refuse_unsuited(objective, problem.output == NUMBER)
    follows_on = _follows_on(problem, space, run.earlier)
    start = run.start(space, [[example[:2] for example in problem.examples]], follows_on)
    is_settled = bool(follows_on and run.earlier and _is_settled(problem, run.earlier))

    tuning = run.tuning(ExactTuning, *[LocalTuning] * bool(objective.loss))
    exact = ExactTask(problem, space, budget, objective.occam, tuning, is_settled=is_settled)
    result = run.search(exact, start, keep=min(budget.seconds, 1e9) * 2 / 3 if objective.loss else 0)
    if not objective.loss or result.verdict == "exact" or result.stop.reason == "interrupted":
        return result
    losses = LossTask(exact, objective, run.tuning(LocalTuning, ExactTuning))
    inexact = run.search(losses, WarmStart((*start.terms, *(program.term for program in result.programs))))
    best = losses.archive.best
    return result if result.best and (best is None or best.term == result.best.term) else inexact


def _follows_on(problem: Problem, space: Space, earlier: Result | None) -> bool:
    """Whether the earlier search was in this grammar, on some of these examples."""
    if not (earlier and earlier.problem and earlier.programs):
        return False
    is_part = {e[:2] for e in earlier.problem.examples} <= {e[:2] for e in problem.examples}
    return is_part and earlier.programs[0].space.grammar.text == space.grammar.text


def _is_settled(problem: Problem, earlier: Result) -> bool:
    """Whether the only news is more examples, after an exact verdict."""
    assert earlier.problem
    has_more = len(problem.examples) > len(earlier.problem.examples)
    return earlier.verdict == "exact" and has_more and not problem.queries
