"""Fits one formula to many groups as a mixed model, and gives its description length.

A constant that varies is drawn, for each group, from a normal distribution whose centre and spread are fitted too.
So a group with few rows leans on the others, and each group pays only for the digits that its rows settle.
"""

import copy
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.language.types import Floats, Integers, Mask
from induct.laws import kernel
from induct.laws.estimates import BITS_PER_NAT, Estimates, limits, prior_widths
from induct.laws.fitting import descend
from induct.laws.formula import Node
from induct.laws.sample import Sample
from induct.laws.tape import Tape, finite
from induct.objectives.noise import NoiseFit, NoiseModel

_MOST_STEPS = 20
_SEATING_STEPS = 25
_RANDOM_STARTS = 8
_LAPLACE_ERROR = 0.05  # bits for each group; over thousands it would pass for a constant that varies
_LEAST_ROWS_FOR_A_SIZE = 5


@dataclass(frozen=True, eq=False)
class Mixed(Estimates):
    """Its `values` are the centres, and its `axes` leave those that vary alone, so that only shared ones snap."""

    own: Floats  # a row for each group
    varies: Mask
    spreads: Floats
    covariances: Floats  # of each group's constants
    centre_covariance: Floats
    noise: NoiseFit
    variance: float
    predicted: Floats
    model_bits: float
    data_bits: float

    @property
    def bits(self) -> float:
        return self.model_bits + self.data_bits

    @property
    def formula(self) -> Node:
        return self.tape.with_values(self.values)


class _Normal(NamedTuple):
    """The normal equations, with each group's own constants eliminated."""

    inverses: Floats  # of each group's own block
    follows: Floats  # how its constants move with the common ones
    common: Floats
    own_steps: Floats
    common_gradient: Floats


class Groups:
    def __init__(self, sample: Sample, codes: Integers, spread_bits: float) -> None:
        """The sample's rows are in the order of their codes."""
        self.sample, self.spread_bits = sample, spread_bits
        self.present, self.codes, self.counts = np.unique(codes, return_inverse=True, return_counts=True)
        self.edges = self.counts.cumsum() - self.counts
        self.sizes = np.sqrt(self._summed(sample.y**2) / self.counts)
        if sample.trust is None and self.counts.min() >= _LEAST_ROWS_FOR_A_SIZE and self.sizes.all():
            # Noise is often in proportion to the size of each run's signal.
            scaled = NoiseModel(sample.y, math.inf, 1 / self.sizes[self.codes], sample.objective.occam)
            sample.noise_models = [*sample.noise_models, scaled]

    def __len__(self) -> int:
        return len(self.counts)

    def rows(self, group: int) -> slice:
        return slice(self.edges[group], self.edges[group] + self.counts[group])

    def run(self, tape: Tape, own: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
        """As `Tape.run`, with each row's own constants, which become inputs."""
        by_row = copy.copy(tape)
        by_row.program = tape.program.copy()
        by_row.program[tape.slots, 0] = kernel.INPUT
        by_row.program[tape.slots, 1] = len(self.sample.columns) + np.arange(len(tape.slots))
        return by_row.run(np.vstack([self.sample.columns, own[self.codes].T]), None, weights)

    def seated(self, formula: Node, enough: float = 0.0) -> tuple[Floats, float]:
        """Each group's constants as its rows alone give them, and the variance that this leaves; 0 if it is unknown.

        Other starts are tried where the formula's own leaves more variance than is `enough`.
        """
        tape, sample, chance = Tape(formula), self.sample, np.random.default_rng(0)
        count, aim, start = len(tape.slots), sample.aim, tape.start
        own, totals, spare = np.tile(start, (len(self), 1)), np.zeros(len(self)), self.counts - count
        is_seated = (spare > 1) & bool(count)
        widths = np.array([p.number.range.width or 0.0 for p in tape.parameters])
        nearby = start * chance.lognormal(0, 0.7, (_RANDOM_STARTS, count))
        nearby = np.where(widths > 0, start + widths * chance.normal(0, 0.4, nearby.shape), nearby).clip(
            *limits(tape)
        )
        units = np.where(widths > 0, widths, np.abs(start) + 1e-300)

        def descent(group: int, starts: Floats) -> tuple[float, Floats]:
            rows, numbers = self.rows(group), tape.numbers_with(np.atleast_2d(starts))
            table, own_aim = sample.columns[:, rows].copy(), aim._replace(rows=aim.rows[:, rows].copy())
            found = descend(
                tape.program[None], numbers, tape.about, tape.callbacks, table, own_aim, _SEATING_STEPS
            )
            total = float(found.totals[0])
            return total, found.numbers[0, tape.slots] if math.isfinite(total) else start

        def restart(group: int, starts: Floats) -> None:
            least, other = descent(group, starts)
            if not totals[group] <= (limit := least * (1 + 6 / spare[group]) + 1e-22):
                # Signs and periods give twins of a solution; the groups must all take the same one.
                mixes = np.where(np.eye(count), np.copysign(other, start), start).clip(*limits(tape))
                twins = [
                    (least, other),
                    *(pair for mix in mixes if (pair := descent(group, mix))[0] <= limit),
                ]
                totals[group], own[group] = min(
                    twins, key=lambda pair: np.abs((pair[1] - start) / units).sum()
                )

        for group in (seated := np.flatnonzero(is_seated).tolist()):
            totals[group], own[group] = descent(group, start)
            if not totals[group] <= 2 * enough * spare[group]:
                restart(group, nearby)
        if not seated:
            return own, 0.0
        # A group that fits far worse than the others may be stuck, and their solutions are good starts.
        variances = totals[seated] / spare[seated]
        good = own[seated][np.argsort(variances)[:4]]
        for group in np.array(seated)[
            ~(variances <= 4 * np.sort(variances)[len(seated) // 4] + 1e-24)
        ].tolist():
            restart(group, good)
        own[~is_seated] = np.median(own[seated], axis=0)
        # One that is still stuck may yet come free beside the others.
        variance = min(totals.sum() / spare[seated].sum(), 5 * np.median(totals[seated] / spare[seated]))
        return own, float(variance + sample.noise_model.floor) if 2 * len(seated) > len(self) else 0.0

    def fit(self, formula: Node, own: Floats, to_beat: float = math.inf) -> Mixed | None:
        """From every constant varying, it shares one after another for as long as that is shorter."""
        tape = Tape(formula)
        best = self._solved(tape, own, np.full(len(tape.slots), len(self) > 1))
        while best and best.varies.any():
            own_variances = best.covariances.diagonal(axis1=1, axis2=2)
            scores = ((best.own - best.values) ** 2 / own_variances).mean(axis=0)
            order = [p for p in np.argsort(scores).tolist() if best.varies[p]]
            # Far behind the leader, only the likeliest is worth a try.
            order = order[: None if best.bits < to_beat + 3 * len(self) * len(order) else 1]
            shared = (
                self._solved(tape, best.own, best.varies & (np.arange(len(scores)) != p), best) for p in order
            )
            if not (better := next((one for one in shared if one and one.bits < best.bits), None)):
                break
            best = better
        if best and (best.noise.model is not self.sample.noise_model or len(best.noise.outliers)):
            assumed = self.sample.noise_model, self.sample.kept
            self.sample.assume(best.noise)
            other = self._solved(tape, best.own, best.varies, best)
            self.sample.noise_model, self.sample.kept = assumed
            best = other if other and other.bits < best.bits + 1 else best
        return best

    def _summed(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.edges, axis=-1)

    def _solved(self, tape: Tape, own: Floats, varies: Mask, before: Mixed | None = None) -> Mixed | None:
        try:
            mixed = self._descended(tape, own, varies.copy(), before)
        except NUMERICAL_FAILURES:
            return None
        return mixed if math.isfinite(mixed.bits) else None

    def _descended(self, tape: Tape, own: Floats, varies: Mask, before: Mixed | None) -> Mixed:
        """Levenberg-Marquardt on the constants, with the spreads and the noise updated after each step."""
        sample, model, ends, count = self.sample, self.sample.noise_model, limits(tape), len(varies)
        kept = np.ones(len(sample)) if sample.kept is None else sample.kept
        centre = np.median(own, axis=0) if before is None else before.values
        spreads = 1.5 * np.median(np.abs(own - centre), axis=0) if before is None else before.spreads
        spreads = np.where(spreads > 0, spreads, np.where(centre, np.abs(centre), 1) / 2)
        own, damping, is_settled = np.where(varies, own, centre), np.full(len(self), 1e-9), False
        used = float(min(count + len(self) * varies.sum() * 0.8, 0.7 * kept.sum()))

        def squares(own: Floats, centre: Floats, variance: float) -> Floats:
            errors = model.errors(self.run(tape, own)[0][-1]) * kept
            return self._summed(errors**2) / variance + (((own - centre) / spreads) ** 2).sum(axis=1)

        for step in range(_MOST_STEPS + 1):
            registers, influences = self.run(tape, own, kept)
            predicted = registers[-1]
            errors = model.errors(predicted) * kept
            slopes = finite(influences[tape.slots]) * (
                model.weights if model.is_additive else 1 / np.hypot(predicted, model.knee)
            )
            variance = float(errors @ errors / max(kept.sum() - used, 0.5) + model.floor)
            variance = max(
                variance, getattr(model, "variance", 0.0)
            )  # error bars are at least as large as given
            if not math.isfinite(variance):
                raise FloatingPointError
            gram = self._summed(slopes[:, None] * slopes).transpose(2, 0, 1) / variance
            gradient = self._summed(slopes * errors).T / variance
            expected = np.linalg.norm(sample.weights * sample.y) / np.linalg.norm(slopes, axis=1) / 2
            widths = np.maximum(prior_widths(tape, centre, [tape.formula], expected), spreads * varies)
            system = (gram, gradient, (own - centre) * varies, varies, spreads, widths)
            normal = _normal(*system, 0 * damping)
            shrunk = varies * (1 - normal.inverses.diagonal(axis1=1, axis2=2) / spreads**2).sum(axis=0)
            used = float(shrunk.sum() + (~varies).sum())
            now = self._summed(errors**2) / variance + (((own - centre) / spreads) ** 2).sum(axis=1)
            if step == _MOST_STEPS or is_settled:
                break
            gain = 0.0
            for attempt in range(6):
                damped = _normal(*system, damping) if attempt or damping.max() > 1e-9 else normal
                common = np.linalg.solve(damped.common, damped.common_gradient)
                moved = (centre + common).clip(*ends)
                trial = np.where(varies, own + damped.own_steps + damped.follows @ common, moved).clip(*ends)
                after = np.nan_to_num(squares(trial, moved, variance), nan=np.inf, posinf=np.inf)
                if after.sum() <= now.sum():
                    own, centre, gain, damping = trial, moved, now.sum() - after.sum(), damping / 30
                    break
                damping = np.where(after > now, np.maximum(damping * 30, 1e-5), damping)
            # MacKay's update. A spread that next to no group feels is none.
            updated = np.sqrt(((own - centre) ** 2).sum(axis=0) / shrunk * len(self) / max(len(self) - 1, 1))
            is_idle = varies & ~((shrunk > 0.2) & (updated > 0))
            varies &= ~is_idle
            is_settled = (
                gain < 0.3
                and not is_idle.any()
                and (shrunk * np.abs(np.log(updated / spreads)))[varies].sum() < 0.1 * len(self)
            )
            own, spreads = np.where(varies, own, centre), np.where(varies, updated, spreads)
        covariance: Floats = np.linalg.inv(normal.common).astype(float)
        noise, rows = sample.noise_of(predicted), float(kept.sum())
        units = np.sqrt(normal.common.diagonal())
        root = np.linalg.cholesky(normal.common / np.outer(units, units) + 1e-14 * np.eye(count))
        digit_bits = np.log2(2 + widths * units * root.diagonal())
        nats = (((own - centre) / spreads) ** 2).sum() - np.linalg.slogdet(normal.inverses)[1].sum()
        own_bits = BITS_PER_NAT * (nats / 2 + len(self) * np.log(spreads[varies]).sum())
        # The errors that are left understate the noise by what the constants took up.
        left = max(rows - used, 0.5)
        hidden = (
            BITS_PER_NAT
            / 2
            * (rows * math.log(rows / left) - (rows - left))
            * (not (noise.is_rounding or noise.is_given))
        )
        follows = np.where(varies[:, None], normal.follows, np.eye(count))
        covariances = normal.inverses * np.outer(varies, varies) + follows @ covariance @ follows.transpose(
            0, 2, 1
        )
        model_bits = (
            sample.form_bits(tape.with_values(centre))
            + digit_bits.sum()
            + own_bits
            + (self.spread_bits + _LAPLACE_ERROR * len(self)) * varies.sum()
        )
        return Mixed(
            tape, centre, np.linalg.inv(root) / units * ~varies, digit_bits, own, varies, spreads, covariances,
            covariance, noise, variance, predicted, float(model_bits), noise.negative_log_likelihood + hidden,
        )  # fmt: skip


def _normal(
    gram: Floats,
    gradient: Floats,
    offsets: Floats,
    varies: Mask,
    spreads: Floats,
    widths: Floats,
    damping: Floats,
) -> _Normal:
    """The common unknowns are the shared constants and the centres of the others. The work grows with the groups."""
    shared, precisions = ~varies, varies / spreads**2
    gram = gram * (1 + (damping[:, None, None] + 1e-14) * np.eye(len(varies)))
    inverses = np.linalg.inv(gram * np.outer(varies, varies) + np.diag(precisions + shared)).astype(float)
    coupling = gram * np.outer(varies, shared) - np.diag(precisions)
    follows, pulls = -inverses @ coupling, gradient * varies - offsets * precisions
    common = (gram * np.outer(shared, shared) + coupling.transpose(0, 2, 1) @ follows).sum(axis=0)
    common += np.diag(len(gram) * precisions + (3 * widths) ** -2)  # the prior holds what the rows leave open
    common_gradient = (gradient * shared + offsets * precisions).sum(axis=0) + np.einsum(
        "gpq,gp->q", follows, pulls
    )
    return _Normal(inverses, follows, common, np.einsum("gpq,gq->gp", inverses, pulls), common_gradient)
