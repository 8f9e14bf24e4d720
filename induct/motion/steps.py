"""Takes every step from one row to the next at once, and says how its end moves with its start and with the rates.

A flow is integrated by Radau collocation, which is stable however stiff it is, and cannot run away within a step.
Each construction is one step of Newton's method, which converges along with the fit.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from induct.language.types import Floats
from induct.laws.stack import Stack
from induct.motion.track import Track

STAGES = (3, 5, 8, 12)
_KINK = 1e4  # times the usual remainder of a step's polynomial


class Radau(NamedTuple):
    places: Floats  # shares of a step; the last is its end
    integrals: Floats  # from the rates at those places, to the change up to each
    highest: Floats  # from the same, to their last Legendre coefficient


@cache
def radau(stages: int) -> Radau:
    roots = legendre.legroots([*[0] * (stages - 1), -1, 1]).real
    basis = np.linalg.inv(legendre.legvander(roots, stages - 1))
    return Radau((roots + 1) / 2, legendre.legval(roots, legendre.legint(basis, lbnd=-1)).T / 2, basis[-1])


def resampled(states: Floats, nodes: Floats, stages: int) -> Floats:
    """The same polynomials at the places of another number of stages."""
    degree = nodes.shape[1]
    old, new = (
        legendre.legvander(2 * places - 1, degree)
        for places in (np.append(0, radau(degree).places), radau(stages).places)
    )
    return new @ np.linalg.inv(old) @ np.hstack([states[:-1, None], nodes])


class Steps:
    """Of a map. Arrays go by step, then by stage, then by state."""

    def __init__(self, track: Track, stack: Stack, values: Floats, states: Floats, nodes: Floats) -> None:
        self.track, self.nodes, self.owners = track, nodes, stack.owners
        count, stages, size = nodes.shape
        driven = track.driven_at(radau(stages).places)
        self.table = np.concatenate([nodes, driven], axis=2).reshape(count * stages, -1).T.copy()
        rates, gradients, slopes = stack.linearised(self.table, values)
        self.rates, self.slopes = rates.T.reshape(nodes.shape), slopes.reshape(-1, count, stages)
        jacobians = gradients[:, :size].transpose(2, 0, 1).reshape(count, stages, size, size)
        self.ends, flow, pull = self._integrated(states, jacobians)
        self.flow = flow * track.is_joined[:, None, None]  # the slopes of each end by its start
        self.pull = pull * track.is_joined[:, None, None, None]  # and by the rates at each stage

    def _integrated(self, states: Floats, jacobians: Floats) -> tuple[Floats, Floats, Floats]:
        return self.rates[:, 0], jacobians[:, 0], np.eye(states.shape[1])[None, :, None]

    @property
    def sensitivities(self) -> Floats:
        """Of the ends, to each free number."""
        return np.einsum("nisp,pns->pni", self.pull[..., self.owners], self.slopes)

    def moved(self, states: Floats, shift: Floats, change: Floats) -> Floats:
        """The nodes, once the states have shifted and the free numbers have changed."""
        return (states + shift)[:-1, None]

    @property
    def doubts(self) -> Floats | float:
        """The variance of each end that is owed to the integration itself."""
        return 0.0

    def is_resolved(self, noise: Floats) -> bool:
        """Whether the integration errs by less than that, for each state."""
        return True


class FlowSteps(Steps):
    @cached_property
    def doubts(self) -> Floats | float:
        """No polynomial follows a kink, as of abs, so the few steps that cross one say less."""
        if self.nodes.shape[1] == STAGES[0]:
            return 0.0
        tails = np.abs(self.track.steps[:, None] * (radau(self.nodes.shape[1]).highest @ self.rates))
        is_kink = (tails > _KINK * np.quantile(tails, 0.7, axis=0)).any(axis=1, keepdims=True)
        return (
            is_kink * ((tails / self.track.scales).max(axis=1, keepdims=True) * self.track.scales / 10) ** 2
        )

    def _integrated(self, states: Floats, jacobians: Floats) -> tuple[Floats, Floats, Floats]:
        count, stages, size = self.nodes.shape
        self._weights = self.track.steps[:, None, None] * radau(stages).integrals
        matrix = -self._weights[:, :, None, :, None] * jacobians.transpose(0, 2, 1, 3)[:, None]
        self._inverse = np.linalg.inv(matrix.reshape(count, stages * size, -1) + np.eye(stages * size))
        self._gaps = states[:-1, None] + self._weights @ self.rates - self.nodes
        last = self._inverse[:, -size:].reshape(count, size, stages, size)
        ends = self.nodes[:, -1] + np.einsum("nisj,nsj->ni", last, self._gaps)
        return ends, last.sum(axis=2), self._weights.transpose(0, 2, 1)[:, None] @ last

    def moved(self, states: Floats, shift: Floats, change: Floats) -> Floats:
        by_state = change[:, None] * np.eye(states.shape[1])[self.owners]
        gaps = self._gaps + shift[:-1, None] + self._weights @ (self.slopes.transpose(1, 2, 0) @ by_state)
        return self.nodes + (self._inverse @ gaps.reshape(len(gaps), -1, 1)).reshape(gaps.shape)

    def is_resolved(self, noise: Floats) -> bool:
        """The end of a step has twice the order of the polynomial within it."""
        tails = (
            self.track.steps[:, None] * (radau(self.nodes.shape[1]).highest @ self.rates) / self.track.scales
        )
        return bool((np.sqrt(np.mean(tails**4, axis=0)) < noise).all())
