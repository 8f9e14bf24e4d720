"""Scores a formula that the user typed, beside the best that the search found."""

from typing import NamedTuple

import numpy as np

from induct.classes.result import predicted_places
from induct.driver.budget import Budget
from induct.language.program import Program
from induct.language.sequence_programs import inputs_at, order_of
from induct.language.terms import value_or_none
from induct.laws.language import LawLanguage
from induct.laws.task import LawTask
from induct.objectives.description import Prior
from induct.objectives.losses import read_objective
from induct.problem import Example
from induct.repl.material import Terms
from induct.repl.session import Session
from induct.report.layout import page
from induct.report.text import show


class Score(NamedTuple):
    text: str
    size: int
    fit: str
    rank: tuple[float, ...]  # the less the better
    bits: float | None


def score_formula(session: Session, text: str) -> str:
    result = session.live_result
    if result.measured:
        yours, *best = _laws(session, text)
    else:
        like = session.any_program
        text = text.replace("·", "*").replace("**", "^").removeprefix("a(n) = ")
        yours, *best = (
            _scored(session, program) for program in filter(None, [like.parse(text), result.best])
        )
    lines = [
        (label, f"{s.text}   (size {s.size}): {s.fit}" + ("" if s.bits is None else f"; {s.bits:.1f} bits"))
        for label, s in zip(("Yours", "Best"), (yours, *best), strict=False)
    ]
    if not best:
        return page("", lines)
    difference = np.subtract(yours.rank, best[0].rank)
    lead = next((gap for gap in difference if abs(gap) > 0.05), 0)
    return page(
        "",
        [
            *lines,
            ("Verdict", "a tie" if not lead else "yours is better" if lead < 0 else "the search's is better"),
        ],
    )


def _laws(session: Session, text: str) -> list[Score]:
    """Names that are not columns are constants to fit."""
    best, options = session.live_result, session.state.options
    own = session.material.search(**(options | {"form": text, "max_size": None}))
    assert best.measured and best.measured.data and best.best
    data, objective = best.measured.data, read_objective(options.get("loss"), options.get("occam", 1))
    task = LawTask(data, LawLanguage(best.best.space.grammar, data.inputs), Budget(), objective)
    scores = []
    for result in (own, best):
        assert result.best and result.measured
        candidate = task.score(result.best.term)
        bits, fit = candidate.bits if candidate else None, f"error {result.measured.error:.3g}"
        scores.append(
            Score(str(result.formula), result.best.size, fit, (np.inf if bits is None else bits,), bits)
        )
    return scores


def _scored(session: Session, program: Program) -> Score:
    result = session.live_result
    if result.classified and (data := result.classified.data):
        wrong = int((predicted_places(program, data) != data.y).sum())
        return Score(
            str(program),
            program.size,
            f"misses {wrong:,} of {len(data.y):,} rows",
            (wrong, program.size),
            None,
        )
    examples = _examples(session, program)
    values = ((e, value_or_none(program.term, e.inputs)) for e in examples)
    missed = [
        f"{e.place} ({show(value)} instead of {show(e.output)})" for e, value in values if value != e.output
    ]
    more = f" and {len(missed) - 3} more" * (len(missed) > 3)
    is_riddle = bool(result.problem and result.problem.is_riddle)
    bits = Prior(program.space, is_riddle, session.state.options.get("occam", 1)).bits(program.term)
    fit = f"misses {', '.join(missed[:3])}{more}" if missed else "fits every example"
    return Score(str(program), program.size, fit, (len(missed), bits), bits)


def _examples(session: Session, program: Program) -> list[Example]:
    if isinstance(material := session.material, Terms):
        order, first = order_of(program.term), getattr(program, "first_index", 1)
        rows = (
            Example(inputs_at(material.terms, i, first, order), term, f"term {i + 1}")
            for i, term in enumerate(material.terms)
        )
        return [row for row in rows if None not in (*row.inputs, row.output)]
    assert session.live_result.problem
    return list(session.live_result.problem.examples)
