"""The free numbers of a formula that is fitted to more than one column of rows: to groups, or to a trajectory."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from induct.language.types import Floats
from induct.laws.formula import Node, Sum
from induct.laws.sample import Sample
from induct.laws.snapping import fixings
from induct.laws.tape import Tape

BITS_PER_NAT = 1 / math.log(2)


@dataclass(frozen=True, eq=False)
class Estimates:
    tape: Tape
    values: Floats
    axes: Floats  # a step of one standard error along each of some independent directions
    digit_bits: Floats

    def snapped(self, sample: Sample) -> Iterator[Node]:
        """With every promising number fixed, or taken out; then with the first half of them, and so on."""
        stages = list(fixings(self, sample))
        for halvings in range(len(stages).bit_length()):
            yield self.tape.with_numbers(stages[(len(stages) >> halvings) - 1])


def prior_widths(tape: Tape, values: Floats, sums: Sequence[Node], expected: Floats) -> Floats:
    """As for a law: by Cauchy's distribution, a coefficient in one of those sums is of about the expected size."""
    terms = [
        term for total in sums if isinstance(total, Sum) and len(total.terms) > 1 for term in total.terms
    ]
    widths = [
        (size + value * value / size) / 2
        if p.factor is None and p.owner in terms and 0 < size < math.inf
        else p.number.range.width or max(abs(value), p.factor is not None) or 1.0
        for p, value, size in zip(tape.parameters, values.tolist(), expected.tolist(), strict=True)
    ]
    return np.array(widths, float)


def limits(tape: Tape) -> Floats:
    """The lows of its free numbers, and their highs."""
    return np.array([p.number.range[:2] for p in tape.parameters]).reshape(-1, 2).T


def conditioned(values: Floats, axes: Floats, weights: Floats, target: float) -> tuple[Floats, Floats]:
    """The values and their axes, once that weighted sum of them is known."""
    column = axes @ weights
    follow = column @ axes / (column @ column)
    return values + (target - weights @ values) * follow, axes - np.outer(column, follow)


def with_digits(values: Floats, axes: Floats, is_exact: bool) -> Floats:
    """Each is rounded within its error, and the rest make up for it."""
    errors, rounded = np.hypot.reduce(axes, initial=0), values.copy()
    for i in np.argsort(errors / (np.abs(values) + 1e-300)).tolist():
        value, error = float(values[i]), float(np.linalg.norm(axes[:, i]))
        leeway = min(error * (3 if is_exact else 0.05), 0.01 * abs(value)) + 1e-14 * abs(value)
        shorter = (float(f"{value:.{digits}g}") for digits in range(1, 18))
        rounded[i] = next((short for short in shorter if abs(short - value) <= leeway), value)
        if error > 1e-7 * errors[i]:  # or else the others have settled it
            values, axes = conditioned(values, axes, np.eye(len(values))[i], rounded[i])
    return rounded
