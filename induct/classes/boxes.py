"""Tells one class from the rest by boxes: conjunctions of thresholds, each found by one running sum."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from induct.bank.selection import smallest
from induct.classes.features import Features
from induct.classes.tuning import ClassTuning
from induct.driver.budget import Budget
from induct.language.types import Floats, Integers, Mask

AGAIN_BITS = 0.5  # to name a feature that the box already has
_MOST_SIDES = 10
_MOST_BOXES = 6


class Side(NamedTuple):
    feature: int
    sign: int  # the feature times this is at most the threshold
    inner: float  # the threshold, times the sign, may lie anywhere from here
    outer: float  # to just below here
    bits: float


Box = tuple[Side, ...]


class Rule(NamedTuple):
    bits: float  # its own and those of its errors
    boxes: tuple[Box, ...]  # a row in any of them is positive
    is_flawless: bool


class Shape(NamedTuple):
    """The rules that a grammar can write."""

    signs: dict[int, Mask]  # by the sign of a side, the features that may have one
    joins_sides: bool
    joins_boxes: bool


def label_bits(positive: Any, total: Any) -> Any:
    """To say which of some rows are the positive ones."""
    positive, negative = (np.maximum(count, 1e-6) for count in (positive, total - positive))
    total = positive + negative
    mixed = np.minimum(np.minimum(positive, negative), 1)
    entropy = (
        (total + mixed / 2) * np.log2(total) - positive * np.log2(positive) - negative * np.log2(negative)
    )
    return entropy + 1 + mixed


def error_bits(covered: Mask, positive: Mask, weights: Floats) -> float:
    """To say which rows a test gets wrong, among those that it covers and among the others."""
    bits = 0.0
    for part in (covered, ~covered):
        total, wrong = weights[part].sum(), weights[part & (covered != positive)].sum()
        bits += float(label_bits(wrong, total) if 2 * wrong <= total else 2 * wrong + 2)
    return bits


def side_bits(naming: Any, gaps: Any) -> Any:
    """Those of its feature, of its sign, and of the gap that its threshold lies in."""
    return naming + 1 + np.log2(np.maximum(gaps, 1))


def box_bits(sides: Sequence[float]) -> float:
    """The order of its sides says nothing."""
    return 2 + sum(sides) - math.log2(math.factorial(len(sides)))


class Boxes:
    def __init__(
        self, features: Features, positive: Mask, weights: Floats, occam: float, budget: Budget, tuning: ClassTuning,
        shape: Shape,
    ) -> None:  # fmt: skip
        self.features, self.positive, self.weights = features, positive, weights
        self.occam, self.budget, self.tuning, self.shape = occam, budget, tuning, shape
        self._order = np.argsort(features.values, axis=1)
        self._gains = weights * positive
        self._plain = np.flatnonzero(features.bits == features.bits.min())
        self._promise = np.empty(len(features))  # the bits of each one's best threshold

    def rules(self) -> Iterator[Rule]:
        """The best that were met, with ever more thresholds."""
        best = self._rule(())
        if snug := self._snug_box():
            yield self._tuned((snug,))
        for _ in range(_MOST_BOXES if self.shape.joins_boxes else 1):
            grown = list(self._with_another_box(best.boxes))
            yield from grown
            if not grown or min(grown).bits >= best.bits or min(grown).is_flawless:
                return
            best = min(grown)

    def _with_another_box(self, earlier: tuple[Box, ...]) -> Iterator[Rule]:
        beam: list[Box] = [()]
        record, idle, useful = math.inf, 0, np.arange(len(self.features))
        self._promise[:] = np.inf
        for depth in range(_MOST_SIDES if self.shape.joins_sides else 1):
            options = [option for box in beam for option in self._narrowed(earlier, box, useful)]
            if depth == 0:
                useful = np.union1d(self._plain, smallest(self._promise, self.tuning.promising))
            beam = list({frozenset(s[:3] for s in box): box for _, box in sorted(options)}.values())[
                : self.tuning.beam
            ]
            if not beam:
                return
            yield (rule := self._tuned((*earlier, beam[0])))
            if depth == 0:
                beam += self._halves()
            record, idle = min(record, min(options)[0]), idle + 1 if min(options)[0] >= record else 0
            if idle == 2 or rule.is_flawless:
                return

    def _halves(self) -> list[Box]:
        """Where classes alternate like a chessboard, no first threshold gains anything."""
        halves: list[Box] = []
        for i in self._plain[: self.tuning.halved].tolist():
            if len(values := np.unique(self.features.values[i])) > 1:
                inner, outer = values[len(values) // 2 - 1 :][:2].tolist()
                halves.append((Side(i, 1, inner, outer, self.features.bits[i] + 4),))
        return halves

    def _snug_box(self) -> Box:
        """The smallest box of plain inputs around the positives, if no other row is in it."""
        sides = []
        for feature in self._plain.tolist()[: self.tuning.snug]:
            for sign in (-1, 1):
                values = sign * self.features.values[feature]
                if (beyond := values[values > (inner := values[self.positive].max())]).size:
                    sides.append(Side(feature, sign, inner, beyond.min(), self.features.bits[feature] + 9))
        return tuple(sides) if (self.inside(sides) == self.positive).all() else ()

    def inside(self, box: Sequence[Side]) -> Mask:
        rows = np.ones(len(self.positive), bool)
        for side in box:
            rows &= side.sign * self.features.values[side.feature] <= side.inner
        return rows

    def _covered(self, boxes: Sequence[Box]) -> Mask:
        return np.any([np.zeros_like(self.positive), *map(self.inside, boxes)], axis=0)

    def _own_bits(self, boxes: Sequence[Box]) -> float:
        return self.occam * sum(box_bits([side.bits for side in box]) for box in boxes)

    def _rule(self, boxes: tuple[Box, ...]) -> Rule:
        covered = self._covered(boxes)
        bits = self._own_bits(boxes) + error_bits(covered, self.positive, self.weights)
        return Rule(bits, boxes, bool((covered == self.positive).all()))

    def _narrowed(self, others: Sequence[Box], box: Box, features: Integers) -> Iterator[tuple[float, Box]]:
        """The box with one more side, in the few best ways."""
        self.budget.check()
        taken = self._covered(others)
        rows = self.inside(box) & ~taken
        if (count := int(rows.sum())) < 2:
            return
        order = self._order if len(features) == len(self._order) else self._order[features]
        order = order[rows[order]].reshape(len(features), count)
        values = self.features.values[features[:, None], order]
        is_gap = values[:, 1:] > values[:, :-1]
        self.budget.candidates += 2 * int(is_gap.sum())
        # The best threshold always stands beside a change of class, or beside rows that tie.
        classes = self.positive[order]
        tied = np.pad(~is_gap, ((0, 0), (1, 1)))
        owners, places = np.nonzero(
            is_gap & ((classes[:, 1:] != classes[:, :-1]) | tied[:, 2:] | tied[:, :-2])
        )
        if not len(owners):
            return
        below = [w[order].cumsum(axis=1)[owners, places] for w in (self._gains, self.weights)]
        naming = np.where(
            np.isin(features, [side.feature for side in box]), AGAIN_BITS, self.features.bits[features]
        )
        own = side_bits(naming, is_gap.sum(axis=1))[owners]
        all_gains, all_weights = self._gains.sum(), self.weights.sum()
        for sign in (1, -1):
            gains, weights = (
                w[taken].sum() + (part if sign > 0 else w[rows].sum() - part)
                for w, part in zip((self._gains, self.weights), below, strict=True)
            )
            bits = (
                label_bits(gains, weights)
                + label_bits(all_gains - gains, all_weights - weights)
                + self.occam * own
            )
            bits[gains * all_weights <= all_gains * weights] = np.inf  # it must raise the share of positives
            bits[~self.shape.signs[sign][features[owners]]] = np.inf
            np.minimum.at(self._promise, features[owners], bits)
            best = smallest(bits, 40)
            for i in best[np.sort(np.unique(owners[best], return_index=True)[1])][: self.tuning.beam]:
                if bits[i] < np.inf:
                    ends = (sign * values[owners[i], places[i] : places[i] + 2])[::sign].tolist()
                    side = Side(int(features[owners[i]]), sign, ends[0], ends[1], float(own[i]))
                    yield float(bits[i]) + self._own_bits([box]), (*box, side)

    def _tuned(self, boxes: tuple[Box, ...]) -> Rule:
        """Each side in turn is placed anew given all the others, or dropped."""
        best = self._rule(boxes)
        for _ in range(self.tuning.passes):
            for number in range(len(boxes)):
                for side in reversed(best.boxes[number]):
                    before, box, after = best.boxes[:number], best.boxes[number], best.boxes[number + 1 :]
                    rest = tuple(other for other in box if other is not side)
                    moved = [b for _, b in self._narrowed(before + after, rest, np.array([side.feature]))]
                    rules = [self._rule((*before, b, *after)) for b in (*moved, rest) if b]
                    best = min([*rules, best], key=lambda rule: round(rule.bits, 6))
        return best
