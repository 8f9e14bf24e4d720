"""The boxes that hold every row of one class and no other: the most specific, and the most general."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from induct.classes.writing import Writer
from induct.language import catalog
from induct.language.program import Program
from induct.language.terms import Constant, Term, Variable
from induct.language.types import BOOL, Floats, Mask, Value

MOST_GENERAL = 200
_MOST_WORK = 3e7  # comparisons of a negative with a side


@dataclass(frozen=True)
class Boundaries:
    """The boxes that hold every row of the class `label` and no other row.

    `specific` is the smallest, S. `general` are those that cannot grow, G; all of them if `has_all_general`.

    >>> boxes = induct.classify([1, 2, 5, 6, 9, 10], ["no", "no", "yes", "yes", "no", "no"]).classified.boundaries
    >>> str(boxes.specific), boxes(5.5), boxes(7), boxes(12)
    ('5 <= x1 <= 6', 'yes', 'doubt', 'no')
    """

    label: Value
    specific: Program
    general: list[Program]
    has_all_general: bool

    def __call__(self, *inputs: Any) -> Any:
        """Says "yes" where every such box holds the point, "no" where none does, and otherwise "doubt"."""
        is_possible = np.any([box(*inputs) for box in self.general], axis=0)
        outside = np.where(is_possible | (not self.has_all_general), "doubt", "no")
        verdicts = np.where(self.specific(*inputs), "yes", outside)
        return verdicts if verdicts.ndim else verdicts.item()


class Boxed:
    """A side is a bound on an input or on its negative, so that all sides are upper bounds."""

    def __init__(self, inputs: Sequence[Variable], points: Floats, positive: Mask) -> None:
        self.inputs, self._writer = inputs, Writer(catalog.grammar("classes").space(inputs, BOOL))
        both = np.hstack([-points, points])
        self.snug, self.negatives = both[positive].max(axis=0), both[~positive]
        self._most_steps = _MOST_WORK / (self.negatives.size + 5000)

    @property
    def exists(self) -> bool:
        return bool((self.negatives > self.snug).any(axis=1).all())

    def boundaries(self, label: Value) -> Boundaries:
        terms, is_all = self.general()
        specific, *general = (
            Program(term, self._writer.space, in_floats=True) for term in (self.specific(), *terms)
        )
        return Boundaries(label, specific, general, is_all)

    def specific(self) -> Term:
        lows, highs = self.snug.reshape(2, -1).tolist()
        ends = ((Constant(0.0 - lows[i]), v, Constant(highs[i])) for i, v in enumerate(self.inputs))
        return self._all([self._writer.call("interval", *operands) for operands in ends])

    def general(self) -> tuple[list[Term], bool]:
        """The boxes that cannot grow without taking in a negative, and whether these are all."""
        steps = itertools.count()
        start = np.full(len(self.snug), np.inf)
        found = list(itertools.islice(self._maximal(start, self.snug, steps), MOST_GENERAL + 1))
        terms = sorted(map(self._open_box, found[:MOST_GENERAL]), key=lambda term: term.size)
        return terms, len(found) <= MOST_GENERAL and next(steps) < self._most_steps

    def _maximal(self, bounds: Floats, floors: Floats, steps: Iterator[int]) -> Iterator[Floats]:
        """Shuts out one negative by each side that can. A side may not come down to its floor."""
        shut = self.negatives >= bounds
        # A bound is needed only while it alone shuts out a negative that lies on it.
        alone = shut.sum(axis=1) == 1
        if (
            next(steps) >= self._most_steps
            or not ((self.negatives[alone] == bounds).any(axis=0) | np.isinf(bounds)).all()
        ):
            return
        inside = self.negatives[~shut.any(axis=1)]
        if not len(inside):
            yield bounds
            return
        negative = inside[np.argmin((inside > floors).sum(axis=1))]
        for side in np.flatnonzero((negative > floors) & np.isinf(bounds)):
            # The side stops at this negative, or at one before it.
            for stop in np.unique(
                inside[:, side][(inside[:, side] > floors[side]) & (inside[:, side] <= negative[side])]
            )[::-1]:
                if next(steps) >= self._most_steps:
                    return
                yield from self._maximal(
                    np.where(np.arange(len(bounds)) == side, stop, bounds), floors, steps
                )
            floors = np.where(np.arange(len(bounds)) == side, negative, floors)

    def _open_box(self, bounds: Floats) -> Term:
        ends = zip(self.inputs, *bounds.reshape(2, -1).tolist(), strict=True)
        sides = (
            (v, sign, end) for v, low, high in ends for sign, end in ((-1, low), (1, high)) if end < np.inf
        )
        return self._all([self._writer.bounded(v, sign, open_=[sign * end + 0.0]) for v, sign, end in sides])

    def _all(self, tests: Sequence[Term | None]) -> Term:
        box = self._writer.joined("conjunction", tests)
        assert box  # this grammar has every box
        return box
