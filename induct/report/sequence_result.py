"""Turns the rules found for a sequence into a Result."""

from collections.abc import Sequence
from functools import partial

from induct.engine.budget import Reason
from induct.engine.ranking import ENOUGH_EVIDENCE, ENOUGH_WEIGHT, posterior
from induct.language.program import Program
from induct.language.types import NUMBER, Value, write_number
from induct.problem import Example, Problem
from induct.report.exact_result import LEAST_WEIGHT, MOST_RIVALS, compare_with_line
from induct.report.record import Alternative, FrontierPoint, Stop
from induct.report.result import Result
from induct.sequences.rules import INDEX, SequenceProgram, earlier, inputs_at, order_of
from induct.sequences.search import Rule, SequenceSearch


def sequence_result(search: SequenceSearch, reason: Reason) -> Result:
    gaps = [place for place, term in enumerate(search.terms) if term is None]
    rules = search.ranked()
    weights = posterior([rule.bits for rule in rules])

    def program(rule: Rule) -> SequenceProgram:
        initial = tuple(rule.terms[: rule.start])
        return SequenceProgram(rule.term, search.space, "a", first_index=rule.first_index, initial=initial)

    best = rules[0] if rules else None
    first = best.first_index if best else 1
    known = tuple(
        Example((place + first,), term, "") for place, term in enumerate(search.terms) if term is not None
    )
    is_sure = best and best.evidence >= ENOUGH_EVIDENCE and weights[0] >= ENOUGH_WEIGHT
    return Result(
        best=program(best) if best else None,
        verdict="none" if best is None else "exact" if is_sure else "tentative",
        stop=Stop(reason, 0, search.budget.candidates, search.budget.elapsed, search.round),
        answers=[best.terms[place] if best else None for place in gaps],
        weight=weights[0] if best else 0.0,
        evidence=best.evidence if best else 0.0,
        alternatives=[
            Alternative(program(rule), weight, [rule.terms[place] for place in gaps])
            for rule, weight in zip(rules[1 : 1 + MOST_RIVALS], weights[1:], strict=False)
            if weight >= LEAST_WEIGHT
        ],
        frontier=[FrontierPoint(program(best), 0.0)] if best else [],
        questions=[f"a({place + first})" for place in gaps],
        simplify=_formula,
        compare=partial(
            compare_with_line,
            Problem((INDEX,), NUMBER, known),
            partial(_term_at, program(best)) if best else None,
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
