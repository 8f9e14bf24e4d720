"""Evaluation in floats, for measured data. What is invalid is NaN."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from induct.language.operators import INVALID, Operator
from induct.language.terms import Call, Constant, Term, Variable, value_or_none, variables
from induct.language.types import BOOL, NUMBER, Floats, Integers

_NOISY_BITS = 8  # of a float's last, which depend on the order of the operations


def apply_floats(operator: Operator, operands: Sequence[Floats]) -> Floats:
    if operator.floats:
        return operator.floats(*operands)

    def plainly(*values: float) -> float:
        value = value_or_none(Call(operator, tuple(map(Constant, values))), ())
        return np.nan if value is None else float(value)

    return np.vectorize(plainly, otypes=[float])(*operands)


def slopes_of(operator: Operator, value: Any, operands: Sequence[Any]) -> Sequence[Any]:
    """Its partial derivatives where it has that value; by finite differences, if its record has none."""
    if operator.slopes:
        return operator.slopes(value, *operands)
    nudges = [1e-7 * np.where(operand == 0, 1, np.abs(operand)) for operand in operands]
    return [
        (apply_floats(operator, [*operands[:i], operands[i] + nudge, *operands[i + 1 :]]) - value) / nudge
        for i, nudge in enumerate(nudges)
    ]


def evaluate_floats(term: Term, inputs: Sequence[Floats]) -> Floats:
    if isinstance(term, Variable):
        return inputs[term.index]
    if isinstance(term, Constant):
        return np.asarray(float(term.value)) if term.type in (NUMBER, BOOL) else np.array(term.value, object)
    with np.errstate(all="ignore"):
        operands = [evaluate_floats(operand, inputs) for operand in term.operands]
        value = apply_floats(term.operator, operands)
    # Overflow may vanish in a later step, as in 1/(1 + exp(800)), but a division by zero may not.
    if term.operator.has_pole:
        return np.where(operands[-1] == 0, np.nan, value)
    return value


def evaluate_where_known(term: Term, inputs: Sequence[Floats]) -> Floats:
    """NaN wherever an input that it uses is missing, even if a branch or a power of 0 would hide that."""
    value = evaluate_floats(term, inputs)
    for column in (inputs[v.index] for v in variables(term)):
        if (missing := column != column).any():
            value = np.where(missing, np.nan, value)
    return value


class RoundedFloats:
    """A bank's arithmetic: a code is a float's bits, rounded so that equal formulas get equal codes."""

    bytes = 0
    is_shareable = True

    def __init__(self) -> None:
        self.work = 0

    def fork(self) -> Self:
        return type(self)()

    def join(self, other: Self) -> None:
        self.work += other.work

    def evaluate(self, term: Term, inputs: Sequence[Integers]) -> Integers:
        floats = [codes.view(np.float64) for codes in inputs]
        return self.encode(evaluate_floats(term, floats) + np.zeros_like(floats[0]))

    def apply(self, operator: Operator, operands: Sequence[Integers]) -> Integers:
        with np.errstate(all="ignore"):
            return self.encode(apply_floats(operator, [codes.view(np.float64) for codes in operands]))

    @staticmethod
    def encode(values: Floats) -> Integers:
        codes = (values + 0.0).view(np.int64)  # adding 0 turns -0.0 into 0.0
        codes += 1 << _NOISY_BITS - 1
        codes &= -1 << _NOISY_BITS
        codes[~(np.abs(values) < 1e150)] = INVALID
        return codes
