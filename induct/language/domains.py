"""What exports must check: other notations truncate or carry on where an exact operator is undefined."""

import math
from collections.abc import Mapping

from induct.language.operators import Integrality
from induct.language.terms import Call, Constant, Term, Variable

LEAST: dict[Integrality, float] = {"whole": -math.inf, "natural": 0, "positive": 1}

_KEEP_NATURALS = {"add", "mul", "square", "cube", "power", "abs", "max", "min"}
_KEEP_INTEGERS = {*_KEEP_NATURALS, "sub", "neg"}


def integer_bound(term: Term, bounds: Mapping[Variable, float]) -> float | None:
    """A lower bound on a term that is sure to be an integer, given some of the inputs'; otherwise None."""
    if isinstance(term, Constant):
        return term.value if type(term.value) is int else None
    if isinstance(term, Variable):
        return bounds.get(term, -math.inf if term.index < 0 else None)
    if term.operator.domain or term.operator.name in ("length", "count"):
        return -math.inf if term.operator.name.endswith("_div") else 0
    if term.operator.name not in _KEEP_INTEGERS:
        return None
    known = [b for operand in term.operands if (b := integer_bound(operand, bounds)) is not None]
    if len(known) < len(term.operands):
        return None
    if term.operator.name == "add":
        return sum(known)
    return 0 if term.operator.name in _KEEP_NATURALS and min(known) >= 0 else -math.inf


def unproven(term: Call, bounds: Mapping[Variable, float]) -> list[Integrality | None]:
    """By operand: what the operator needs of it, unless that is sure to hold."""
    return [
        None
        if need is None or ((bound := integer_bound(o, bounds)) is not None and bound >= LEAST[need])
        else need
        for o, need in zip(term.operands, term.operator.needs or [None] * len(term.operands), strict=True)
    ]
