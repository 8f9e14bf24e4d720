"""What a law's errors show: whether they are noise, and how far each follows from its neighbours."""

import itertools
import math
from collections.abc import Collection
from typing import Any

import numpy as np

from induct.bank.kernels import compiled
from induct.language.types import Floats, Integers
from induct.laws.regression import orthonormal
from induct.objectives.noise import Correlation

# Errors are a white part plus a part that wanders: that one's share of the variance, and its memory for one row.
_SHARES, _MEMORIES = np.array(
    list(itertools.product((0.25, 0.6, 0.9, 1), (0.4, 0.7, 0.9, 0.97, 0.995, 0.9995)))
).T
_MOST_CROSSED = 10  # inputs whose products are tried
_SURE = 4.0  # standard deviations


@compiled
def _filtered(errors: Any, shares: Any, memories: Any, sums: Any) -> None:
    """A Kalman filter for each setting. It adds up the squared surprises, and the logarithms of their variances."""
    levels, doubts, products = np.zeros(len(shares)), shares.copy(), np.ones(len(shares))
    for i in range(len(errors)):
        for k in range(len(shares)):
            surprise, variance = errors[i] - levels[k], doubts[k] + 1 - shares[k]
            precision = 1 / variance
            gain = doubts[k] * precision
            sums[0, k] += surprise * surprise * precision
            products[k] *= variance
            levels[k] = memories[k] * (levels[k] + gain * surprise)
            doubts[k] = shares[k] + memories[k] * memories[k] * (doubts[k] * (1 - gain) - shares[k])
        if i % 64 == 63 or i == len(errors) - 1:  # before the products underflow
            for k in range(len(shares)):
                sums[1, k], products[k] = sums[1, k] + math.log2(products[k]), 1.0


def correlation(errors: Floats, order: Integers) -> Correlation | None:
    """The likeliest along that order of the rows, if there is any sign of one."""
    errors, total = errors[order], errors @ errors
    if not errors[1:] @ errors[:-1] > 2 * total / math.sqrt(len(errors)):
        return None
    sums = np.zeros((2, len(_SHARES)))
    _filtered(errors, _SHARES.copy(), _MEMORIES.copy(), sums)
    saved = (len(errors) * np.log2(total / sums[0]) - sums[1]) / 2
    best = int(saved.argmax())
    return Correlation(order, float(_SHARES[best]), float(_MEMORIES[best]), float(saved[best]))


def has_pattern(errors: Floats, table: Floats, predicted: Floats, used: Collection[int]) -> bool:
    """Whether rows that are close have like errors, or a simple trend in the inputs explains some."""
    orders = np.vstack([table, predicted]).argsort(axis=1, kind="stable")
    ranks = (orders.argsort(axis=1) / len(errors) - 0.5).astype(np.float32)
    signs, scores = np.sign(errors - np.median(errors)), errors.argsort().argsort() - (len(errors) - 1) / 2
    if any(signs[order][1:] @ signs[order][:-1] > _SURE * math.sqrt(len(signs)) for order in orders):
        return True
    others = [column for column in range(len(table)) if column not in used]
    # A test of the law's own inputs is the keener, but what it lacks may lie in the others.
    for columns in filter(None, [sorted(used), [*sorted(used), *others] * bool(others)]):
        points = ranks[columns[:_MOST_CROSSED]]
        distances = (points**2).sum(axis=0) - 2 * points.T @ points
        np.fill_diagonal(distances, np.inf)
        products = [a * b for a, b in itertools.combinations_with_replacement([*points, ranks[-1]], 2)]
        trends = np.vstack([ranks, points**3, points**4, ranks[-1] ** 3, *products]).astype(float)
        basis = orthonormal(trends - trends.mean(axis=1, keepdims=True))
        # The errors' ranks stand in for them, so that neither outliers nor an uneven spread look like a trend.
        excess = np.sum((basis @ scores) ** 2) / scores.var() - len(basis)
        if (
            max(
                signs @ signs[distances.argmin(axis=1)] / math.sqrt(len(signs)),
                excess / math.sqrt(2 * len(basis) or 1),
            )
            > _SURE
        ):
            return True
    return False
