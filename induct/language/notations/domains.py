"""What exports must check: other notations truncate or carry on where an exact operator is undefined."""

import math
from collections.abc import Mapping

from induct.language.operators import Integrality
from induct.language.terms import Call, Constant, Term, Variable
from induct.language.types import NUMBER

LEAST: dict[Integrality, float] = {"whole": -math.inf, "natural": 0, "positive": 1}


def integer_bound(term: Term, bounds: Mapping[Variable, float]) -> float | None:
    """A lower bound on a term that is sure to be an integer, given some of the inputs'; otherwise None."""
    if isinstance(term, Constant):
        return term.value if type(term.value) is int else None
    if isinstance(term, Variable):
        return bounds.get(term, -math.inf if term.index < 0 else None)
    operator, known = term.operator, [integer_bound(operand, bounds) for operand in term.operands]
    if operator.domain or set(operator.takes) != {NUMBER}:  # no fraction among its operands gets through
        return operator.least() if operator.least else 0 if operator.domain else None
    return operator.least(*known) if operator.least and None not in known else None


def unproven(term: Call, bounds: Mapping[Variable, float]) -> list[Integrality | None]:
    """By operand: what the operator needs of it, unless that is sure to hold."""
    return [
        None
        if need is None or ((bound := integer_bound(o, bounds)) is not None and bound >= LEAST[need])
        else need
        for o, need in zip(term.operands, term.operator.needs or [None] * len(term.operands), strict=True)
    ]
