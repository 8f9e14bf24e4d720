"""The boxes that hold every row of one class and no other: the most specific, and the most general."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from induct.classes.writing import interval, joined, operation
from induct.language.terms import Constant, Term, Variable
from induct.language.types import Floats, Mask

MOST_GENERAL = 200
_MOST_WORK = 3e7  # comparisons of a negative with a side


class Boxed:
    """A side is a bound on an input or on its negative, so that all sides are upper bounds."""

    def __init__(self, inputs: Sequence[Variable], points: Floats, positive: Mask) -> None:
        self.inputs = inputs
        both = np.hstack([-points, points])
        self.snug, self.negatives = both[positive].max(axis=0), both[~positive]
        self._most_steps = _MOST_WORK / (self.negatives.size + 5000)

    @property
    def exists(self) -> bool:
        return bool((self.negatives > self.snug).any(axis=1).all())

    def specific(self) -> Term:
        lows, highs = self.snug.reshape(2, -1).tolist()
        return joined("and", [interval(v, 0.0 - lows[i], highs[i]) for i, v in enumerate(self.inputs)])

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
        sides = []
        for v, low, high in zip(self.inputs, *bounds.reshape(2, -1).tolist(), strict=True):
            sides += [operation("greater", v, Constant(0.0 - low))] * (low < np.inf)
            sides += [operation("less", v, Constant(high))] * (high < np.inf)
        return joined("and", sides)
