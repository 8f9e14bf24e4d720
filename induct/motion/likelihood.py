"""The likelihood of the rows, if each step follows the equations but for noise in the readings and in the states.

The defect of a step is the noise of its end, less that of its start as the flow carries it, plus a disturbance.
So defects have a banded covariance, and least squares under it is a Kalman smoother. Chaos does it no harm.
"""

import math
from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dpbtrf, dtbtrs

from induct.language.types import Floats, Mask
from induct.laws.estimates import BITS_PER_NAT
from induct.motion.steps import Steps

READINGS, DISTURBANCES = range(2)
_VAGUE = 1e4  # the variance of a cell that was not measured, over that of one that was
_PROBES = 8


@lru_cache(maxsize=4)
def _probes(length: int) -> Floats:
    """Stand-ins for whitened noise, which give the traces that the variances need."""
    return np.random.default_rng(0).choice([-1.0, 1.0], (_PROBES, length))


class Likelihood:
    """`levels` are variances in units of the scales: by source, then for an even and a relative part, then by state."""

    def __init__(self, steps: Steps, states: Floats, is_seen: Mask, levels: Floats, widths: Floats) -> None:
        track, self.steps, self.levels, self.is_seen = steps.track, steps, levels, is_seen
        shapes = np.array([np.broadcast_to(track.scales**2, states.shape), states**2])
        lengths = track.is_joined if track.is_discrete else track.steps / track.step
        self._shapes = shapes * is_seen, shapes[:, :-1] * lengths[:, None]
        self.readings, self.disturbances = (
            np.einsum("kns,ks->ns", *pair) for pair in zip(self._shapes, levels, strict=True)
        )
        self.variances = np.einsum("jks,ks->s", levels, shapes.mean(axis=1))  # of a typical step
        self._unseen = self._vague(self.variances)
        readings = np.where(is_seen, self.readings, self._unseen)
        # What follows a break is a fresh start, of which nothing is known.
        self._factor(
            readings, self.disturbances + steps.doubts + ~track.is_joined[:, None] * _VAGUE * track.scales**2
        )
        misses = np.where(is_seen, track.values - states, 0)
        defects = (states + misses)[1:] - steps.ends - np.einsum("nij,nj->ni", steps.flow, misses[:-1])
        rows = self.whitened(np.vstack([defects[None] * track.is_joined[:, None], steps.sensitivities]))
        self.defects, self.slopes = rows[0], rows[1:]
        # The prior's widths damp the step where the rows say little.
        basis, self.root = np.linalg.qr(np.vstack([self.slopes.T, np.diag(1 / widths)]))
        self.change = np.linalg.solve(self.root, self.defects @ basis[: len(self.defects)])
        left = np.vstack([self.defects, _probes(len(self.defects))])
        left -= left @ basis[: len(self.defects)] @ basis[: len(self.defects)].T
        self.errors = left[0].reshape(defects.shape)
        pulls = dtbtrs(self._root, left.T, "L", "T")[0].T.reshape(-1, *defects.shape)
        on_readings = np.zeros((len(pulls), *states.shape))
        on_readings[:, 1:] = pulls
        on_readings[:, :-1] -= (pulls.transpose(1, 0, 2) @ steps.flow).transpose(1, 0, 2)
        self._pulls = on_readings, pulls
        self.shift = misses - readings * on_readings[0]
        self.wandering = self.disturbances * pulls[0]
        unseen = np.log(2 * math.pi * self._unseen) @ (~is_seen).sum(axis=0)
        nats = left[0] @ left[0] + len(left[0]) * math.log(2 * math.pi) - unseen
        self.bits = float(BITS_PER_NAT * (nats / 2 + np.log(self._root[0]).sum()))

    def whitened(self, defects: Floats) -> Floats:
        return dtbtrs(self._root, defects.reshape(len(defects), -1).T, "L")[0].T

    def next_levels(self) -> tuple[Floats, float]:
        """Each grows as far as it is pulled at beyond its own noise; and the rows that disturbances use up."""
        pairs = zip(self._shapes, self._pulls, strict=True)
        sums = np.array([np.einsum("kns,pns->pks", shapes, pulls**2) for shapes, pulls in pairs])
        found, expected = sums[:, 0], sums[:, 1:].mean(axis=1)
        ratios = np.where(expected > 0, found / expected, 1)
        return self.levels * ratios, float((self.levels * expected)[DISTURBANCES].sum())

    def _vague(self, variances: Floats) -> Floats:
        track = self.steps.track
        if track.order == 2:
            measured, hidden = np.split(variances, 2)
            per_step = 1 if track.is_discrete else track.step**2
            variances = np.append(measured + hidden * per_step, measured / per_step + hidden)
        return _VAGUE * variances

    def _factor(self, readings: Floats, disturbances: Floats) -> None:
        flow, own = self.steps.flow, np.arange(size := readings.shape[1])
        carried = flow * readings[:-1, None]
        columns = np.zeros((len(flow), 3 * size, size))
        columns[:, :size] = carried @ flow.transpose(0, 2, 1)
        columns[:, own, own] = (columns[:, own, own] + readings[1:] + disturbances) * (1 + 1e-13)
        columns[:-1, size : 2 * size] = -carried[1:]
        band = columns[:, own[:, None] + np.arange(2 * size), own[:, None]]
        self._root, failure = dpbtrf(band.reshape(-1, 2 * size).T, lower=1)
        if failure:
            raise np.linalg.LinAlgError
