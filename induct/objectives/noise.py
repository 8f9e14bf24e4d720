"""How many bits the errors of a law cost, under noise that is additive, relative or in between."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from induct.errors import InputError
from induct.language.types import Floats, Integers, Mask
from induct.objectives.losses import HUBER_BEND, LossFunction, Objective, huber, squared

PRECISION = 2e-12  # relative errors below this are the rounding of floats
LEAST_ROWS_FOR_OUTLIERS = 10
_OUTLYING = 5.0  # standard deviations
_MOST_OUTLIERS = 0.08
_WRONG_BARS = 6.0  # bits, for the claim that the error bars are too small
_NO_ROWS = np.empty(0, np.int64)


Straying = Callable[[Mask], bool]  # whether those rows can be outliers


def _always(_: Mask) -> bool:
    return True


class Aim(NamedTuple):
    """A problem of least squares. With a knee, its target is in asinh(y / knee)."""

    rows: Floats  # the target, and its weights
    knee: float


class Correlation(NamedTuple):
    """A `share` of the errors' variance wanders along an order of the rows, and keeps `memory` of itself a row on."""

    order: Integers
    share: float
    memory: float
    saved: float  # in bits


class NoiseModel:
    """Errors are measured in asinh(y / knee): additive for |y| below the knee, and relative above it."""

    def __init__(self, y: Floats, knee: float, trust: Floats | None = None, occam: float = 1.0) -> None:
        self.y, self.knee, self.occam = y, knee, occam
        trust = np.ones_like(y) if trust is None else trust / np.exp(np.log(trust).mean())
        self.unit = float(np.abs(y).max()) or 1.0
        self.is_additive = math.isinf(knee)
        self.weights = trust / self.unit if self.is_additive else 1 / np.hypot(y, knee)
        self._bent = y if self.is_additive else np.arcsinh(y / knee)
        self._stretch_bits = -float(np.log2(self.weights).sum())
        self.floor = (PRECISION**2 * float(np.mean((self.weights * y) ** 2))) or PRECISION**2
        self._spread = float(np.ptp(y * self.weights if self.is_additive else self._bent)) + PRECISION
        # The bend is left out where it would bar crossing zero.
        is_bent = not self.is_additive and (y.min() >= 0 or y.max() <= 0)
        self.aim = Aim(
            np.array([self._bent, np.ones_like(y)] if is_bent else [y, self.weights]),
            knee if is_bent else 0.0,
        )

    def errors(self, predicted: Floats) -> Floats:
        if self.is_additive:
            return (self.y - predicted) * self.weights
        return self._bent - np.arcsinh(predicted / self.knee)

    def fit(self, predicted: Floats, may_stray: Straying = _always) -> "NoiseFit":
        squares = self.errors(predicted) ** 2
        count, total = len(squares), float(squares.sum())
        if not math.isfinite(total):
            return NoiseFit(math.inf, math.inf, self, _NO_ROWS, False)
        variance, outliers = total / count + self.floor, _NO_ROWS
        bits = _gaussian_bits(count, variance)
        if count >= LEAST_ROWS_FOR_OUTLIERS and squares.max() > min(0.4 * total, 14 * variance):
            most = max(1, int(_MOST_OUTLIERS * count))
            ranked = np.partition(squares, (count // 2, count - most - 1))
            # For Gaussian errors the median square is 0.455 of the variance.
            limit = max(_OUTLYING**2 * (ranked[count // 2] / 0.455 + self.floor), ranked[count - most - 1])
            far = squares > limit
            if flagged := int(far.sum()):
                inner = float(squares[~far].mean()) + self.floor
                each = math.log2(count / flagged) + 4 + math.log2(self._spread + math.sqrt(squares.max()))
                if (
                    trimmed := _gaussian_bits(count - flagged, inner) + flagged * each + 6
                ) < bits and may_stray(far):
                    bits, variance, outliers = trimmed, inner, np.flatnonzero(far)
        return self._fit(bits + (0 if self.is_additive else 3), variance, outliers)  # 3 name the knee

    def _fit(self, bits: float, variance: float, outliers: Integers = _NO_ROWS) -> "NoiseFit":
        # Counting the errors for less is the same as counting the law for more.
        return NoiseFit(
            (bits + self._stretch_bits) / self.occam, variance, self, outliers, variance < 4 * self.floor
        )


class GivenModel(NoiseModel):
    """Errors whose variance the user gave. A law that misses by much more pays for saying so."""

    def __init__(self, y: Floats, trust: Floats, occam: float, surprise: float) -> None:
        """`trust` is one over each error's size."""
        super().__init__(y, math.inf, trust, occam)
        self.variance, self._surprise = float(self.weights[0] / trust[0]) ** 2, surprise

    def fit(self, predicted: Floats, may_stray: Straying = _always) -> "NoiseFit":
        free, count = super().fit(predicted, may_stray), len(self.y)
        chi_squared = float(np.sum(self.errors(predicted) ** 2)) / self.variance
        bits = _gaussian_bits(count, self.variance) + (chi_squared - count) / 2 / math.log(2)
        given = replace(self._fit(bits, self.variance), is_rounding=free.is_rounding, is_given=True)
        cost = free.negative_log_likelihood + self._surprise / self.occam
        is_kept = chi_squared <= count or given.negative_log_likelihood <= cost
        return given if is_kept else replace(free, negative_log_likelihood=cost)


class LossModel(NoiseModel):
    """A chosen loss. Errors cost the bits of Gaussian ones that are large enough to give the same loss."""

    def __init__(self, y: Floats, trust: Floats | None, objective: Objective) -> None:
        super().__init__(y, math.inf, trust, objective.occam)
        self._objective, self._trust = objective, self.weights * self.unit
        self._divisor = 1.0 if objective.is_users else self.unit  # so that no square overflows
        self._least = objective.losses(y / self._divisor, y / self._divisor)
        self._typical = (float(np.std(y / self.unit)) or 1.0) * self.unit
        near, self._far = (self._loss_at(share * self._typical) for share in (0.01, 1))
        if not 0 < self._far < math.inf:
            raise InputError(
                "the loss must be finite, and larger for a wrong prediction than for the right one"
            )
        # How fast it rises with the error: 2 for the squared loss, and 1 for the absolute.
        self._power = min(max(math.log(self._far / near, 100), 0.5), 8) if near > 0 else 2.0

    def _losses(self, predicted: Floats) -> Floats:
        return self._objective.losses(predicted / self._divisor, self.y / self._divisor) - self._least

    def _loss_at(self, error: float) -> float:
        """The mean over both sides, as far as it is defined: a ratio's logarithm is not, below zero."""
        losses = np.concatenate([self._losses(self.y + side) for side in (-error, error)])
        return float(np.ma.masked_invalid(losses).mean() or 0)

    def _variance(self, predicted: Floats) -> tuple[float, LossFunction]:
        """The squared size of errors that would give this loss, and the loss of each row that it comes from."""
        if not np.isfinite(predicted).all():
            return math.inf, squared
        if self._objective.loss is huber:
            errors = np.abs(self.errors(predicted))
            spread = float(np.median(errors)) + PRECISION
            for _ in range(20):  # Huber's own estimate, at which the size below is least
                spread = math.sqrt(np.mean(np.minimum(errors, HUBER_BEND * spread) ** 2)) + PRECISION / 99
            size = (spread + float(np.mean(huber(errors, 0, spread))) / spread) / 2
            return float(np.square(size)), lambda p, y: huber((p - y) * self.weights, 0, spread)
        rows = self._trust**self._power
        mean = max(float(np.mean(rows * self._losses(predicted))), 0)
        variance = (self._typical / self.unit) ** 2 * np.float64(mean / self._far) ** (2 / self._power)
        # A loss that forgives small errors does not make them vanish.
        forgiven = np.median(self.errors(predicted) ** 2) / 50
        return float(np.maximum(variance, forgiven)), lambda p, _: rows * self._losses(p)

    def linearised(self, predicted: Floats) -> tuple[float, Aim]:
        """What fitting makes small, and the squares that have the slope of each row's loss."""
        variance, loss = self._variance(predicted)
        if not math.isfinite(variance):
            return math.inf, self.aim
        errors = self.y - predicted
        sizes = np.maximum(np.abs(errors), 1e-4 * np.median(np.abs(errors)) + PRECISION * self.unit)
        pulls = (loss(predicted - sizes / 64, self.y) - loss(predicted + sizes / 64, self.y)) * 32 / sizes
        slopes = np.sqrt(np.abs(pulls)) / np.sqrt(sizes)
        errors = np.sign(pulls) * sizes
        slopes *= math.sqrt(len(errors) * variance) / (float(np.linalg.norm(errors * slopes)) or 1.0)
        return len(errors) * variance, Aim(np.array([predicted + errors, slopes]), 0.0)

    def sharpness(self, predicted: Floats) -> Floats:
        """By the sandwich formula, with the loss's curvature taken over the width of the errors."""
        variance, loss = self._variance(predicted)
        step = max(0.7 * float(np.median(np.abs(self.y - predicted))), PRECISION * self.unit)
        below, here, above = (loss(predicted + side * step, self.y) for side in (-1, 0, 1))
        pull, curvature = np.mean((above - below) ** 2) / 4, np.mean(above + below - 2 * here)
        ratio = variance * (self.unit / step) ** 2 * curvature**2 / pull
        plain = variance / (np.mean(self.errors(predicted) ** 2) + self.floor)  # as for least squares
        return self.weights * math.sqrt(min(ratio if ratio > plain / 4 else plain, 1e4) or 1)

    def fit(self, predicted: Floats, may_stray: Straying = _always) -> "NoiseFit":
        variance = self._variance(predicted)[0] + self.floor
        return self._fit(_gaussian_bits(len(self.y), variance), variance)


@dataclass(frozen=True)
class NoiseFit:
    """A noise model whose variance and outliers are fitted to a law's errors."""

    negative_log_likelihood: float  # in bits
    variance: float
    model: NoiseModel
    outliers: Integers
    is_rounding: bool  # nothing is left but the rounding of floats
    is_given: bool = False  # its variance is the user's
    correlation: Correlation | None = None


def _gaussian_bits(count: int, variance: float) -> float:
    return count / 2 * math.log2(2 * math.pi * math.e * variance)


def tolerated(y: Floats) -> Floats:
    """What a tolerance is a share of: each value; or their root mean square, if they reach zero."""
    is_relative = y.min() > 0 or y.max() < 0
    return np.abs(y) if is_relative else np.full_like(y, math.hypot(*y.tolist()) / math.sqrt(len(y)) or 1)


def noise_models_for(
    y: Floats,
    trust: Floats | None,
    objective: Objective,
    has_error_bars: bool = False,
    tolerance: float = 0.0,
) -> list[NoiseModel]:
    """Additive first. Where the user has given a loss, a tolerance, error bars or weights, those settle it."""
    if objective.loss:
        return [LossModel(y, trust, objective)]
    if tolerance:  # the worst row's error is about three times the typical
        return [GivenModel(y, 3 / (tolerance * tolerated(y)), objective.occam, 0.0)]
    if has_error_bars and trust is not None:
        return [GivenModel(y, trust, objective.occam, _WRONG_BARS)]
    sizes = np.abs(y[y != 0])
    if trust is not None or len(sizes) < 4:
        return [NoiseModel(y, math.inf, trust, objective.occam)]
    middle, low = np.quantile(sizes, [0.5, 0.04])
    low = max(low / 4, sizes.max() * 1e-100)
    knees = [middle, low] if sizes.max() > 6 * middle or y.min() < 0 < y.max() or low < middle / 40 else [low]
    # Noise in proportion to the value would hardly ever give an exact zero, but that of counts does.
    knees = [middle] if len(sizes) < 0.9 * len(y) else knees
    return [NoiseModel(y, float(knee), None, objective.occam) for knee in (math.inf, *knees)]
