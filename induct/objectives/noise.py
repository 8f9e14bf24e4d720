"""How many bits the errors of a law cost, under noise that is additive, relative or in between."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from induct.language.types import Floats, Integers

PRECISION = 2e-12  # relative errors below this are the rounding of floats
_OUTLYING = 5.0  # standard deviations
_MOST_OUTLIERS = 0.08
_NO_ROWS = np.empty(0, np.int64)


class Scale:
    """Errors are measured in asinh(y / knee): additive for |y| below the knee, and relative above it."""

    def __init__(self, y: Floats, knee: float, trust: Floats | None = None) -> None:
        self.y, self.knee = y, knee
        trust = np.ones_like(y) if trust is None else trust / np.exp(np.log(trust).mean())
        self.unit = float(np.abs(y).max()) or 1.0
        self.is_additive = math.isinf(knee)
        self.weights = trust / self.unit if self.is_additive else 1 / np.hypot(y, knee)
        self._bent = y if self.is_additive else np.arcsinh(y / knee)
        self._stretch_bits = -float(np.log2(self.weights).sum())
        self.floor = (PRECISION**2 * float(np.mean((self.weights * y) ** 2))) or PRECISION**2
        self._spread = float(np.ptp(y * self.weights if self.is_additive else self._bent)) + PRECISION
        self._has_one_sign = bool(y.min() >= 0 or y.max() <= 0)

    def errors(self, predicted: Floats) -> Floats:
        if self.is_additive:
            return (self.y - predicted) * self.weights
        return self._bent - np.arcsinh(predicted / self.knee)

    def linearised(self, predicted: Floats) -> tuple[Floats, Floats]:
        """Errors and their slopes for fitting. The bend is left out where it would bar crossing zero."""
        if self.is_additive or not self._has_one_sign:
            return (self.y - predicted) * self.weights, self.weights
        ratio = predicted / self.knee
        return self._bent - np.arcsinh(ratio), 1 / (self.knee * np.sqrt(1 + ratio * ratio))

    def misfit(self, predicted: Floats) -> "Misfit":
        squares = self.errors(predicted) ** 2
        count, total = len(squares), float(squares.sum())
        if not math.isfinite(total):
            return Misfit(math.inf, math.inf, self, _NO_ROWS, False)
        variance, outliers = total / count + self.floor, _NO_ROWS
        bits = _gaussian_bits(count, variance)
        if count >= 12 and squares.max() > min(0.4 * total, 14 * variance):
            most = max(1, int(_MOST_OUTLIERS * count))
            ranked = np.partition(squares, (count // 2, count - most - 1))
            # For Gaussian errors the median square is 0.455 of the variance.
            limit = max(_OUTLYING**2 * (ranked[count // 2] / 0.455 + self.floor), ranked[count - most - 1])
            far = squares > limit
            if flagged := int(far.sum()):
                inner = float(squares[~far].mean()) + self.floor
                each = math.log2(count / flagged) + 4 + math.log2(self._spread + math.sqrt(squares.max()))
                if (trimmed := _gaussian_bits(count - flagged, inner) + flagged * each + 6) < bits:
                    bits, variance, outliers = trimmed, inner, np.flatnonzero(far)
        extra = 0 if self.is_additive else 3  # for naming the knee
        return Misfit(bits + self._stretch_bits + extra, variance, self, outliers, variance < 4 * self.floor)


@dataclass(frozen=True)
class Misfit:
    bits: float
    variance: float
    scale: Scale
    outliers: Integers
    is_nil: bool  # nothing is left but rounding


def _gaussian_bits(count: int, variance: float) -> float:
    return count / 2 * math.log2(2 * math.pi * math.e * variance)


def scales_for(y: Floats, trust: Floats | None) -> list[Scale]:
    """Additive first. Where the user has given error bars or weights, those settle it."""
    sizes = np.abs(y[y != 0])
    # Noise in proportion to the value would hardly ever give an exact zero.
    if trust is not None or len(sizes) < max(4, 0.9 * len(y)):
        return [Scale(y, math.inf, trust)]
    middle, low = np.quantile(sizes, [0.5, 0.04])
    low = max(low / 4, sizes.max() * 1e-100)
    knees = [middle, low] if sizes.max() > 6 * middle or y.min() < 0 < y.max() or low < middle / 40 else [low]
    return [Scale(y, math.inf), *(Scale(y, float(knee)) for knee in knees)]


def least_misfit(scales: Sequence[Scale], predicted: Floats) -> Misfit:
    return min((scale.misfit(predicted) for scale in scales), key=lambda misfit: misfit.bits)
