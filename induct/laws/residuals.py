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
    points = ranks[sorted(used) or slice(-1)]
    distances = (points**2).sum(axis=0) - 2 * points.T @ points
    np.fill_diagonal(distances, np.inf)
    signs = np.sign(errors - np.median(errors))
    pairs = [(signs, signs[distances.argmin(axis=1)]), *((signs[o][1:], signs[o][:-1]) for o in orders)]
    if any(one @ other > _SURE * math.sqrt(len(signs)) for one, other in pairs):
        return True
    # The errors' ranks stand in for them, so that neither outliers nor an uneven spread look like a trend.
    scores = errors.argsort().argsort() - (len(errors) - 1) / 2
    products = [a * b for a, b in itertools.combinations(points[:8], 2)]
    trends = np.vstack([ranks, ranks**2, points**3, points**4, ranks[-1] ** 3, points * ranks[-1], *products])
    basis = orthonormal((trends - trends.mean(axis=1, keepdims=True)).astype(float))
    explained = np.sum((basis @ scores) ** 2) / scores.var()
    return bool(explained > len(basis) + _SURE * math.sqrt(2 * len(basis)))
