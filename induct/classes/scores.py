"""A sparse weighted sum for each class, under softmax and cross-entropy."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.bank.selection import smallest
from induct.classes.features import Features
from induct.classes.tuning import ClassTuning
from induct.driver.budget import Budget
from induct.language.types import Floats, Integers
from induct.objectives.losses import cross_entropy, softmax

_SPREAD = 5.0  # of the prior on a weight, for a feature with a standard deviation of 1
_MOST_TERMS = 150

Part = tuple[int, int]  # a class and a feature; -1 is the constant


class Scores(NamedTuple):
    bits: float
    own_bits: float  # the part of them that is for its features and weights
    parts: tuple[Part, ...]
    weights: Floats  # of the standardised features
    certainties: Floats  # each weight's square over its variance
    chances: Floats  # of each class in each row


class Softmax:
    @np.errstate(all="ignore")
    def __init__(
        self,
        features: Features,
        y: Integers,
        weights: Floats,
        occam: float,
        budget: Budget,
        tuning: ClassTuning,
    ) -> None:
        self.features, self.y, self.weights, self.occam, self.budget = features, y, weights, occam, budget
        self.tuning, self.classes = tuning, int(y.max()) + 1
        sizes = np.abs(features.values).max(axis=1) + 1e-300
        values = features.values / sizes[:, None]
        means, spreads = values.mean(axis=1), values.std(axis=1)
        spreads[(spreads < 1e-12) | features.is_test] = np.inf
        self._values = np.vstack([(values - means[:, None]) / spreads[:, None], np.ones(len(y))])
        self._squares = self._values**2
        self._means, self._spreads = means * sizes, spreads * sizes
        self._targets = np.eye(self.classes)[y]

    def path(self) -> Iterator[Scores]:
        """Adds the term that helps most, and drops those that no longer pay, while that gains anything."""
        with suppress(*NUMERICAL_FAILURES):
            yield from self._steps()

    def _steps(self) -> Iterator[Scores]:
        constants = tuple((k, -1) for k in range(1, self.classes))
        now = self.fit(constants, np.zeros(len(constants)))
        record, idle, tried = now.bits, 0, set[Part]()
        while idle < self.tuning.patience + self.classes - 2 and len(now.parts) < _MOST_TERMS:
            options = [(*now.parts, part) for part in self._promising(now, tried)]
            if not options:
                return
            now = min((self.fit(parts, np.append(now.weights, 0)) for parts in options), key=lambda s: s.bits)
            tried.add(now.parts[-1])
            while (smaller := self._without_weakest(now)) and smaller.bits < now.bits:
                now = smaller
            idle += 1
            if now.bits < record - 0.01:
                record, idle, tried = now.bits, 0, set()
            yield now

    def sums(self, scores: Scores) -> list[dict[int, float]]:
        """For each class, the weight of each feature in its own units; -1 is the constant."""
        sums = [{-1: 0.0} for _ in range(self.classes)]
        for (k, feature), weight in zip(scores.parts, scores.weights.tolist(), strict=True):
            if feature >= 0:
                sums[k][feature] = weight / float(self._spreads[feature])
                weight = -sums[k][feature] * float(self._means[feature])
            sums[k][-1] += weight
        return sums

    @np.errstate(all="ignore")
    def fit(self, parts: tuple[Part, ...], weights: Floats, along: Floats | None = None) -> Scores:
        """By Newton's method, freely or along one line. The weights' bits are by Laplace's approximation."""
        owners, features = np.array(parts).T
        values, membership = self._values[features], np.eye(self.classes)[owners]

        def cost(weights: Floats) -> tuple[float, Floats]:
            scores = values.T @ (membership * weights[:, None])
            prior = weights @ weights / (2 * _SPREAD**2 * math.log(2))
            return float(self.weights @ cross_entropy(scores, self.y) + prior), scores

        bits, scores = cost(weights)
        for _ in range(25):
            self.budget.check()
            chances = softmax(scores)
            pulled = values * chances.T[owners]
            weighted = pulled * self.weights
            curvature = (weighted @ values.T) * (owners[:, None] == owners) - weighted @ pulled.T
            curvature += np.eye(len(parts)) / _SPREAD**2
            slope = (values * (self._targets - chances).T[owners]) @ self.weights - weights / _SPREAD**2
            inverse = np.linalg.inv(curvature)
            step = inverse @ slope if along is None else along * (along @ slope) / (along @ curvature @ along)
            if step @ slope < 1e-3:
                break
            while (trial := cost(weights + step))[0] > bits + 1e-9:
                step /= 2
            weights, (bits, scores) = weights + step, trial
        digits = np.linalg.slogdet(curvature * _SPREAD**2)[1] / (2 * math.log(2))
        naming = self.features.bits[features[features >= 0]] + math.log2(self.classes - 1)
        own = self.occam * float(digits + naming.sum())
        return Scores(bits + own, own, parts, weights, weights**2 / inverse.diagonal(), chances)

    @np.errstate(all="ignore")
    def _promising(self, now: Scores, tried: set[Part]) -> list[Part]:
        """By the score test, for every class and feature at once."""
        slopes = self._values @ (self.weights[:, None] * (self._targets - now.chances))
        variances = self.weights[:, None] * now.chances * (1 - now.chances)
        curvatures = self._squares @ variances
        for k, variance in enumerate(variances.T):
            own = self._values[[-1, *(f for owner, f in now.parts if owner == k and f >= 0)]]
            overlaps = self._values @ (own * variance).T
            gram = (own * variance) @ own.T + np.eye(len(own)) / _SPREAD**2
            curvatures[:, k] -= (overlaps @ np.linalg.inv(gram) * overlaps).sum(axis=1)
        gains = (slopes**2 / (2 * math.log(2) * (curvatures.clip(0) + _SPREAD**-2)))[:-1]
        gains[np.isinf(self._spreads)] = -np.inf
        for k, feature in (*now.parts[self.classes - 1 :], *tried):
            gains[feature, k] = -np.inf
        if self.classes == 2:
            gains[:, 0] = -np.inf  # only the difference of two scores matters
        self.budget.candidates += gains.size
        count = self.tuning.trials if len(now.parts) < 12 else min(self.tuning.trials, 2)
        costs = [(self.occam * share * self.features.bits[:, None] - gains).ravel() for share in (1, 3)]
        places = dict.fromkeys(int(i) for cost in costs for i in smallest(cost, count) if cost[i] < np.inf)
        return [(place % self.classes, place // self.classes) for place in places]

    def _without_weakest(self, now: Scores) -> Scores | None:
        first = self.classes - 1
        if len(now.parts) < first + 2:
            return None
        dropped = first + smallest(now.certainties[first:-1], 3 if len(now.parts) < 12 else 1)
        fits = (self.fit(now.parts[:i] + now.parts[i + 1 :], np.delete(now.weights, i)) for i in dropped)
        return min(fits, key=lambda scores: scores.bits)
