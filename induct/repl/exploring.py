"""The commands that look into the hypothesis space."""

import itertools

import numpy as np

from induct.bank.bottom_up import BottomUp
from induct.driver.budget import Budget
from induct.driver.stops import Stopped
from induct.errors import InputError
from induct.exact.probes import varied_inputs
from induct.language.columns import Columns
from induct.language.floats import RoundedFloats
from induct.language.program import Program
from induct.language.terms import value_or_none
from induct.language.types import NUMBER
from induct.learning.version_space import VersionSpace
from induct.problem import Problem
from induct.repl.session import Session

_SHOWN = 40
_LIMITS = ("seconds", "threads", "memory", "seed")


def programs_of_size(session: Session, size: int) -> str:
    like, problem = session.any_program, session.live_result.problem
    space = like.space
    budget = Budget(**{name: value for name, value in session.state.options.items() if name in _LIMITS})
    if problem:
        columns, rows = (
            Columns(problem.longest_value),
            [e.inputs for e in problem.examples[:12]] + varied_inputs(problem, 12, 0),
        )
        bottom_up = BottomUp(space, columns, columns.encode_inputs(problem.inputs, rows), budget)
    else:
        # Of a sequence, the index and two earlier terms; of a table, the formulas of its numbers.
        inputs = [v for v in space.inputs if v.type == NUMBER][: None if like.in_floats else 3]
        points = np.random.default_rng(0).uniform(0.1, 2, (len(space.inputs), 16))
        space = space.grammar.space(inputs, NUMBER)
        if like.in_floats:
            bottom_up = BottomUp(space, RoundedFloats(), list(map(RoundedFloats.encode, points)), budget, 16)
        else:
            bottom_up = BottomUp(
                space, Columns(), list((10 * points[: len(inputs)]).astype(np.int64)), budget
            )
    try:
        level = next(itertools.islice(bottom_up.levels(), size - 1, None), range(0))
    except Stopped:
        bottom_up.is_full = True
    if bottom_up.is_full:
        raise InputError(f"the limits of time and memory reach only to size {bottom_up.bank.size}")
    lines = [f"{len(level):,} programs of size {size} do something that no smaller one does."]
    for term in map(bottom_up.term, level[:_SHOWN]):
        fits = problem and all(value_or_none(term, e.inputs) == e.output for e in problem.examples)
        lines.append(f"  {Program(term, space)}{'   (fits)' * bool(fits)}")
    return "\n".join(lines + [f"  and {len(level) - _SHOWN:,} more"] * (len(level) > _SHOWN))


def programs_that_fit(session: Session, count: int) -> str:
    lines = (
        f"size {program.size:<3} {program}" for program in itertools.islice(_version_space(session, 1), count)
    )
    return "\n".join(lines) or "Nothing that was found fits."


def count_functions(session: Session, size: int | None) -> str:
    count = _version_space(session).count(size)
    shown = f"{count:,}" if count < 10**15 else f"2^{count.bit_length() - 1}"
    scope = f", up to size {size}" if size else ""
    return f"{shown} different functions fit{scope}." if count != 1 else f"One function fits{scope}."


def suggest_input(session: Session) -> str:
    return str(
        _version_space(session).suggest() or "The programs that fit agree on every input that was tried."
    )


def _version_space(session: Session, seconds: float | None = None) -> VersionSpace:
    problem: Problem | None = session.live_result.problem
    if problem is None:
        raise InputError("this needs input and output examples, not a sequence or a table")
    options = {
        name: value
        for name, value in session.state.options.items()
        if name in (*_LIMITS, "grammar", "occam", "max_size")
    }
    if seconds:
        options["seconds"] = seconds
    return VersionSpace(problem, **options)
