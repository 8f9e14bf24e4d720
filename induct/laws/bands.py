"""How far a new measurement may lie from a law, and where two laws part."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from induct.language.program import Program
from induct.language.terms import variables
from induct.language.types import NUMBER, Floats
from induct.measurements import Measurements
from induct.report.record import Parting

NUDGE = 0.01  # of a standard error
_PROBES = 300
_CLEAR = 3.0  # standard deviations


@dataclass(frozen=True)
class Band:
    """A law on the shortlist, with all that is uncertain about it. It needs no data, so it can be saved."""

    weight: float
    centre: Program  # with its snapped numbers free again
    nudged: list[Program]  # the same, with its constants moved along each axis of their errors
    deviation: float  # of the noise; with a finite knee, in asinh(y / knee)
    knee: float
    freedom: float

    def spread(self, inputs: Sequence[np.ndarray]) -> tuple[Floats, Floats]:
        """Its values, and the standard deviation of a new measurement there, on the scale of `deviation`."""
        values = self.centre(*inputs)
        changes = [(program(*inputs) - values) / NUDGE / self.stretch(values) for program in self.nudged]
        return values, np.hypot.reduce([np.full(np.shape(values), self.deviation), *changes])

    def stretch(self, values: Floats) -> Floats | float:
        return 1.0 if math.isinf(self.knee) else np.hypot(values, self.knee)

    def ends(self, inputs: Sequence[np.ndarray], tail: float) -> Floats:
        """The low and the high, beyond each of which lies that share of new measurements."""
        values, deviations = self.spread(inputs)
        reach = np.multiply.outer([-1, 1], student_quantile(1 - tail, self.freedom) * deviations)
        return (
            values + reach
            if math.isinf(self.knee)
            else self.knee * np.sinh(np.arcsinh(values / self.knee) + reach)
        )


@np.errstate(all="ignore")
def interval(bands: Sequence[Band], inputs: Sequence[np.ndarray], level: float) -> tuple[Floats, Floats]:
    """The first law's, widened until no rival has more weight outside it than the level leaves over."""
    tail = (1 - level) / 2
    ends = [
        band.ends(inputs, min(tail / band.weight, 0.5) if i else tail)
        for i, band in enumerate(bands)
        if not i or band.weight > tail
    ]
    return np.fmin.reduce([low for low, _ in ends]), np.fmax.reduce([high for _, high in ends])


def student_quantile(share: float, freedom: float) -> float:
    """For a share of at least a half. With t = √freedom·tan θ, the density of θ is a power of its cosine."""
    if freedom > 1000:
        return NormalDist().inv_cdf(share)
    angles = np.linspace(0, math.pi / 2, 20_001)
    shares = np.append(0, np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)))
    return math.sqrt(freedom) * math.tan(np.interp((2 * share - 1) * shares[-1], shares, angles))


def parting(ours: Band, best: Program, rival: Program, data: Measurements) -> Parting | None:
    """The nearest place, among the data or up to their span beyond, at which one measurement would tell them apart."""
    used = sorted(variables(best.term) | variables(rival.term), key=lambda v: v.index)
    chance = np.random.default_rng(0)
    inputs, beyond = [chance.choice(column, _PROBES) for column in data.columns], np.zeros(_PROBES)
    for v in (v for v in used if v.type == NUMBER):
        low, high = data.ranges[v.name]
        steps = np.concatenate(
            [
                np.zeros(_PROBES // 3),
                chance.choice([-1, -0.5, -0.25, 0, 0.25, 0.5, 1], _PROBES - _PROBES // 3),
            ]
        )
        values = np.where(
            steps, np.where(steps > 0, high, low) + steps * (high - low), chance.uniform(low, high, _PROBES)
        )
        if low >= 0:  # a quantity that was never negative may not be able to be
            values = np.where(values > 0, values, low * (1 + 0.9 * steps))
        digits = 2 - math.floor(math.log10((high - low) or 1))
        inputs[v.index], beyond = (
            np.where(values > 10.0**-digits, values.round(digits), values),
            np.maximum(beyond, np.abs(steps)),
        )
    one, other = best(*inputs), rival(*inputs)
    apart = np.nan_to_num(
        np.abs(one - other) / (ours.deviation * np.maximum(ours.stretch(one), ours.stretch(other))), posinf=0
    )
    if not used or not (apart > _CLEAR).any():
        return None
    place = int(np.lexsort((-apart, np.where(apart > _CLEAR, beyond, np.inf)))[0])
    at = {
        v.name: float(f"{value:.12g}") if v.type == NUMBER else value
        for v in used
        for value in [inputs[v.index][place]]
    }
    return Parting(at, float(one[place]), float(other[place]))
