"""Writes boxes and weighted sums as terms, with the roundest numbers that the data allow."""

import math
from collections.abc import Mapping, Sequence
from functools import reduce

from induct.classes.boxes import Box, Side
from induct.classes.features import Features
from induct.language.library import BUILT_IN
from induct.language.terms import Call, Constant, Term
from induct.language.types import LABEL, Value


def operation(name: str, *operands: Term) -> Term:
    return Call(BUILT_IN[name], operands)


def joined(name: str, terms: Sequence[Term]) -> Term:
    return reduce(lambda a, b: operation(name, a, b), terms)


def label_term(label: Value) -> Term:
    return Constant(label, LABEL)


def box_term(box: Box, features: Features) -> Term:
    tightest = {side[:2]: side for side in sorted(box, key=lambda side: -side.inner)}
    tests = []
    for feature in sorted({side.feature for side in box}):
        term, low, high = features.term(feature), tightest.get((feature, -1)), tightest.get((feature, 1))
        if features.is_test[feature] and isinstance(term, Call):
            tests.append(term if low else operation("unequal", *term.operands))
        else:
            tests.append(interval(term, *(side and _threshold(side) for side in (low, high))))
    return joined("and", tests)


def interval(term: Term, low: float | None, high: float | None) -> Term:
    if low is None:
        return operation("at_most", term, Constant(high))
    if high is None:
        return operation("at_least", term, Constant(low))
    return operation("between", Constant(low), term, Constant(high))


def _threshold(side: Side) -> float:
    """Near the middle of the gap between the rows on either side."""
    middle = side.inner / 2 + side.outer / 2
    rounded = (0.0, *(float(f"{middle:.{digits}g}") for digits in range(1, 17)))
    near = (
        t
        for t in rounded
        if abs(t - middle) <= (side.outer - side.inner) / 4 and side.inner <= t < side.outer
    )
    return side.sign * next(near, side.inner) + 0.0


def sum_term(weights: Mapping[int, float], features: Features, digits: int) -> Term:
    """The feature -1 is the constant."""
    total: Term | None = None
    for feature, exact in sorted(weights.items(), key=lambda pair: (pair[1] < 0, pair[0] < 0, pair[0])):
        if weight := float(f"{exact:.{digits}g}"):
            part: Term = Constant(weight if total is None else abs(weight))
            if feature >= 0:
                part = features.term(feature) if part == Constant(1) else _times(part, features.term(feature))
            total = part if total is None else operation("add" if weight > 0 else "sub", total, part)
    return total or Constant(0)


def inequality(weights: Mapping[int, float], features: Features, digits: int) -> Term:
    """That the sum is positive, scaled so that one weight is 1."""
    lead = weights[min(feature for feature, weight in weights.items() if feature >= 0 and weight)]
    left = sum_term({f: weight / lead for f, weight in weights.items() if f >= 0}, features, digits)
    bound = Constant(float(f"{-weights[-1] / lead:.{digits}g}"))
    return operation("at_least" if math.copysign(1, lead) > 0 else "at_most", left, bound)


def _times(weight: Term, term: Term) -> Term:
    """Reads 3*x/y, not 3*(x/y)."""
    if isinstance(term, Call) and term.operator.name in ("mul", "div"):
        return Call(term.operator, (_times(weight, term.operands[0]), term.operands[1]))
    return operation("mul", weight, term)
