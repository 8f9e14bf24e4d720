"""Fits a system's constants and its trajectory together, by multiple shooting, and gives its description length."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.driver.executor import Check
from induct.language.types import Floats, Mask
from induct.laws.estimates import BITS_PER_NAT, Estimates, conditioned, limits, prior_widths
from induct.laws.formula import Product, Sum
from induct.laws.residuals import correlation
from induct.laws.stack import Stack, unstacked
from induct.laws.vocabulary import Vocabulary
from induct.motion.likelihood import DISTURBANCES, READINGS, Likelihood
from induct.motion.steps import STAGES, FlowSteps, Steps, resampled
from induct.motion.track import Track
from induct.motion.tuning import MotionTuning

_MOST_STEPS = 14
_SETTLED = 0.3  # bits
_OUTLYING = 5.0  # standard deviations
_MOST_OUTLIERS = 0.05
_ALIKE = 2.0  # standard errors, within which two constants may be one


class Path(NamedTuple):
    """A trajectory near the rows, and the noise between the two."""

    states: Floats
    nodes: Floats
    levels: Floats

    @property
    def wanders(self) -> bool:
        return bool(self.levels[DISTURBANCES].any())


@dataclass(frozen=True, eq=False)
class System(Estimates):
    equations: list[Sum]
    path: Path
    likelihood: Likelihood
    model_bits: float
    data_bits: float
    is_exact: bool
    is_correlated: bool

    @property
    def bits(self) -> float:
        return self.model_bits + self.data_bits

    @property
    def has_pattern(self) -> bool:
        return self.path.wanders or self.is_correlated


class Shooting:
    def __init__(self, track: Track, vocabulary: Vocabulary, tuning: MotionTuning) -> None:
        self.track, self.vocabulary, self.tuning = track, vocabulary, tuning
        self._floors = np.full((2, 2, len(track.scales)), 1e-4 * tuning.precision**2)
        self._floors[READINGS, 0] = tuning.precision**2
        self._noise = np.mean((track.roughness / track.scales) ** 2, axis=0)
        nodes = track.values[:-1, None]
        if not track.is_discrete:
            ends = np.where(track.is_joined[:, None], track.values[1:], track.values[:-1])
            nodes = resampled(track.values, ends[:, None], STAGES[0])
        self.start = Path(track.values, nodes, self._floors + self._noise / 2)
        self._form_bits: dict[str, float] = {}
        self._low = {
            m.shape for m, degree in zip(vocabulary.monomials, vocabulary.degrees, strict=True) if degree <= 2
        }

    def fit(
        self, equations: Sequence[Sum], start: Path, to_beat: float = math.inf, check: Check = lambda: None
    ) -> System | None:
        """With the states disturbed or not, whichever is shorter. It gives up once it lags far behind."""
        levels = start.levels.copy()
        if start.wanders:  # disturbances may have hidden the noise of the readings
            levels[READINGS] = np.maximum(levels[READINGS], np.minimum(self._noise, levels.sum((0, 1))) / 2)
        first = self._fit(equations, start._replace(levels=levels), to_beat, check)
        if first is None or first.is_exact or first.bits > to_beat + 4 * self.tuning.margin:
            return first
        if start.wanders:
            second = self.undisturbed(first, check)
        else:
            levels = first.path.levels.copy()
            levels[DISTURBANCES] = self._floors[DISTURBANCES] + levels[READINGS] / 100
            second = self._fit(first.equations, first.path._replace(levels=levels), first.bits, check)
        return second if second and second.bits < first.bits else first

    def undisturbed(self, system: System, check: Check = lambda: None) -> System | None:
        """The same equations with no disturbances, if it has some and they are slight."""
        if not system.path.wanders or system.likelihood.next_levels()[1] > self.track.is_seen.sum() / 4:
            return None
        levels = system.path.levels.copy()
        levels[DISTURBANCES] = 0
        return self._fit(system.equations, system.path._replace(levels=levels), system.bits, check)

    def form_bits(self, equation: Sum) -> float:
        if equation.key not in self._form_bits:
            low = sum(term.shape in self._low for term in equation.terms if term.factors)
            bits = self.vocabulary.sample.form_bits(equation)
            self._form_bits[equation.key] = bits - self.tuning.mass_action_bits * low
        return self._form_bits[equation.key]

    def tied(self, estimates: Estimates) -> tuple[Floats, Floats, float]:
        """The values and axes once the like constants of shared terms are equal, and the bits that sharing saves."""
        values, axes, saved = estimates.values, estimates.axes, 0.0
        terms = [term for equation in unstacked(estimates.tape.formula) for term in equation.terms]
        places, firsts = np.cumsum([0, *(term.unknowns for term in terms)]), dict[str, int]()
        for later, term in enumerate(terms if "sharing" not in self.tuning.without else ()):
            if (first := firsts.setdefault(term.shape, later)) == later or not term.factors:
                continue
            saved += max(self._factor_bits(term) - math.log2(len(terms)), 0)
            # From the end, since either coefficient may be fixed.
            for i, j in zip(
                *(range(places[k + 1] - 1, places[k] - 1, -1) for k in (first, later)), strict=False
            ):
                weights = np.zeros(len(values))
                weights[[i, j]] = np.sign(values[i]), -np.sign(values[j])
                miss = (weights @ values / np.linalg.norm(axes @ weights)) ** 2
                if miss < _ALIKE**2 and (gain := estimates.digit_bits[j] - 2 - BITS_PER_NAT * miss / 2) > 0:
                    (values, axes), saved = conditioned(values, axes, weights, 0), saved + gain
        return values, axes, saved

    def _factor_bits(self, term: Product) -> float:
        return self.form_bits(Sum([term])) - self.form_bits(Sum([Product(term.coefficient)]))

    def _fit(self, equations: Sequence[Sum], start: Path, to_beat: float, check: Check) -> System | None:
        stack, last = Stack(equations), math.inf
        form_bits = sum(self.form_bits(equations[state]) for state in self.track.learnt)
        try:
            for number, (values, path, likelihood, widths) in enumerate(self._iterates(stack, start), 1):
                check()
                bits, gain, last = max(likelihood.bits, last), last - likelihood.bits, likelihood.bits
                if not math.isfinite(last):
                    return None
                # Its errors may yet prove to be correlated, which would take off up to five bits each.
                lag = (
                    last
                    + form_bits
                    - to_beat
                    - 5 * likelihood.errors.size * (_memory(likelihood).max() > 0.2)
                )
                if abs(gain) < _SETTLED or number == _MOST_STEPS or (number > 2 and lag > 5 * abs(gain)):
                    return self._system(stack, values, path, likelihood, widths, form_bits, bits)
        except NUMERICAL_FAILURES:
            pass
        return None

    def _iterates(self, stack: Stack, start: Path) -> Iterator[tuple[Floats, Path, Likelihood, Floats]]:
        """Gauss-Newton steps, each with a few updates of the noise."""
        track, values, (states, nodes, levels) = self.track, stack.start, start
        floors, sums = self._floors * (levels > 0), unstacked(stack.formula)
        is_seen = track.is_seen & ~self._outliers(states, levels)
        while True:
            steps = (Steps if track.is_discrete else FlowSteps)(track, stack, values, states, nodes)
            sizes = np.linalg.norm(steps.rates, axis=(0, 1))[stack.owners]
            widths = prior_widths(stack, values, sums, sizes / np.linalg.norm(steps.slopes, axis=(1, 2)) / 2)
            for _ in range(3):
                likelihood = Likelihood(steps, states, is_seen, levels, widths)
                before, levels = levels, np.maximum(likelihood.next_levels()[0], floors)
                if (np.abs(levels - before) <= 0.03 * before).all():
                    break
            change = np.clip(values + likelihood.change, *limits(stack)) - values
            nodes = steps.moved(states, likelihood.shift, change)
            states, values = states + likelihood.shift, values + change
            if nodes.shape[1] < STAGES[-1] and not steps.is_resolved(self._resolution(likelihood)):
                nodes = resampled(states, nodes, STAGES[STAGES.index(nodes.shape[1]) + 1])
            is_seen = track.is_seen & ~self._outliers(states, likelihood.levels)
            yield values, Path(states, nodes, levels), likelihood, widths

    def _resolution(self, likelihood: Likelihood) -> Floats:
        """A hidden state needs that of the measured one."""
        noise = np.sqrt(likelihood.variances) / self.track.scales
        return np.tile(noise[: len(self.track.learnt)], self.track.order)

    def _outliers(self, states: Floats, levels: Floats) -> Mask:
        """Cells that lie together are no outliers, but something that the equations miss."""
        track, (even, relative) = self.track, levels.sum(axis=0)
        squares = (
            track.is_seen * (track.values - states) ** 2 / (even * track.scales**2 + relative * states**2)
        )
        beside = np.pad(squares, [(1, 1), (0, 0)])
        is_far = (squares > _OUTLYING**2) & (squares > 4 * np.maximum(beside[2:], beside[:-2]))
        return is_far & (is_far.mean(axis=0) <= _MOST_OUTLIERS) & ("outliers" not in self.tuning.without)

    def _system(
        self, stack: Stack, values: Floats, path: Path, likelihood: Likelihood, widths: Floats, form_bits: float,
        bits: float,
    ) -> System:  # fmt: skip
        track, tuning, rows = self.track, self.tuning, len(likelihood.errors)
        excess = likelihood.variances / (tuning.precision * track.scales) ** 2
        saved = np.zeros(len(excess))
        for state in np.flatnonzero(track.is_seen.any(axis=0)):
            if found := correlation(likelihood.errors[:, state].copy(), np.arange(rows)):
                # Smooth errors must stay dearer than none, so they may save half the way to that at most.
                most = rows / 4 * math.log2(excess[state])
                saved[state] = max(min(found.saved, most) - tuning.correlation_bits, 0)
        outliers = (track.is_seen & ~likelihood.is_seen).sum(axis=0)
        each = math.log2(track.is_seen.sum()) + 4 + np.log2(np.ptp(track.values, axis=0) + 1e-300)
        bits += outliers @ each - saved.sum() + tuning.wandering_bits * path.wanders
        # Errors that are alike do not average out.
        memory = min(float((_memory(likelihood) * (saved > 0)).max()), 1 - 2 / max(rows, 2))
        axes = np.linalg.inv(likelihood.root).T * math.sqrt((1 + memory) / (1 - memory))
        digit_bits = np.log2(2 + widths * np.abs(likelihood.root.diagonal()))
        model_bits = form_bits + digit_bits.sum() - self.tied(Estimates(stack, values, axes, digit_bits))[2]
        return System(
            stack, values, axes, digit_bits, unstacked(stack.with_values(values)), path, likelihood,
            float(model_bits), float(bits), not path.wanders and excess[: len(track.learnt)].max() < 4,
            bool(saved.any()),
        )  # fmt: skip


def _memory(likelihood: Likelihood) -> Floats:
    """How much of each state's error the next one repeats."""
    errors = likelihood.errors
    return (errors[1:] * errors[:-1]).sum(axis=0) / ((errors * errors).sum(axis=0) + 1e-300)
