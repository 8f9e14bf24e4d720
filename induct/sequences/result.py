"""Turns the rules found for a sequence into a Result."""

from collections.abc import Sequence
from functools import partial

from induct.driver.archive import Archive, rivals
from induct.driver.stops import Stop
from induct.driver.verdicts import verdict
from induct.exact.result import compare_with_line
from induct.language.program import Program
from induct.language.sequence_programs import INDEX, SequenceProgram, Terms, earlier, inputs_at, order_of
from induct.language.types import NUMBER, Value, write_number
from induct.problem import Example, Problem
from induct.report.record import Alternative, FrontierPoint
from induct.report.result import Result


def sequence_result(terms: Terms, archive: Archive, stop: Stop) -> Result:
    gaps, weighted = [place for place, term in enumerate(terms) if term is None], archive.weighted()
    best, weight = weighted[0] if weighted else (None, 0.0)
    first = best.state.first_index if best else 1
    known = tuple(Example((place + first,), term, "") for place, term in enumerate(terms) if term is not None)
    return Result(
        best=best.state if best else None,
        verdict=verdict(True, best.evidence, weight) if best else "none",
        stop=stop,
        answers=list(best.key) if best else [None] * len(gaps),
        weight=weight,
        evidence=best.evidence if best else 0.0,
        alternatives=[Alternative(rule.state, share, list(rule.key)) for rule, share in rivals(weighted)],
        frontier=[FrontierPoint(best.state, 0.0)] if best else [],
        questions=[f"a({place + first})" for place in gaps],
        simplify=_formula,
        compare=partial(
            compare_with_line,
            Problem((INDEX,), NUMBER, known),
            partial(_term_at, best.state) if best else None,
        ),
    )


def _term_at(program: SequenceProgram, row: Sequence[Value]) -> Value:
    return program.term_or_none(row[0])


def _formula(program: Program) -> str:
    import sympy

    from induct.algebra.closed_forms import closed_form
    from induct.algebra.pretty import pretty
    from induct.algebra.simplify import simplified

    assert isinstance(program, SequenceProgram)
    first, start, order = program.first_index, len(program.initial), order_of(program.term)
    terms = [program.term_or_none(first + place) for place in range(start + 10)]
    rows = [inputs_at(terms, place, first, order) for place in range(start, len(terms))]
    form = simplified(program.term, program.space.inputs[: order + 1], rows)
    text = f"a(n) = {program if form is None else pretty(form)}"
    if form is not None and order and None not in terms[start - order :]:
        lags = [sympy.Symbol(earlier(lag).name) for lag in range(1, order + 1)]
        closed = closed_form(form, lags, terms[start - order :], first + start - order)
        text += f" = {pretty(closed)}" if closed is not None else ""
    initial = ", ".join("?" if term is None else write_number(term) for term in program.initial)
    return f"{text}, after {initial}" if initial else text
