"""Decision lists: one test for each class in turn, made of boxes or of a weighted sum against a threshold."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from induct.classes.boxes import Boxes, Shape, Side
from induct.classes.description import Classes, Description
from induct.classes.features import Features, cost_bits
from induct.classes.scores import Softmax
from induct.classes.writing import Writer, label_term, rounded
from induct.driver.budget import Budget
from induct.language.terms import Term

# Finds tests that tell one class from the others that are left.
Finder = Callable[[Features, int, Classes], list[Term]]

_FEW_CLASSES = 4  # of more, only the first step tries each


class DecisionLists:
    def __init__(self, description: Description, writer: Writer, budget: Budget) -> None:
        self.description, self.writer, self.budget = description, writer, budget
        self.data, self.occam, self.tuning = description.data, description.objective.occam, description.tuning
        self.boxes = cache(self._boxes)  # the lists with sums need them again

    def built(self, features: Features, finders: Sequence[Finder]) -> Iterator[Term]:
        """The class that is easiest to tell from the rest goes first."""
        order, steps = list(range(len(self.data.labels))), list[tuple[int, dict[Term | None, float]]]()
        while len(order) > 1:
            tried = order if len(order) <= _FEW_CLASSES or not steps else order[:1]
            found = {k: self._tests(features, finders, k, frozenset(order)) for k in tried}
            first, *others = sorted(found, key=lambda k: min(found[k].values()) / found[k][None])
            steps.append((first, found[first]))
            order = others + [k for k in order if k not in found]
        # For the frontier and for a limit on size: the best list whose every test is within each size.
        for size in sorted({test.size for _, tests in steps for test in tests if test}):
            term: Term | None = label_term(self.data.labels[order[0]])
            for k, tests in reversed(steps):
                if test := min((t for t in tests if not t or t.size <= size), key=tests.__getitem__):
                    term = self.writer.call("choice", test, label_term(self.data.labels[k]), term)
            yield from filter(None, [term])

    def sums(self, features: Features, k: int, left: Classes) -> list[Term]:
        rows, tests = np.isin(self.data.y, list(left)), list[Term]()
        y, weights = (self.data.y[rows] == k).astype(np.int64), self.data.weights[rows]
        softmax = Softmax(features.on(rows), y, weights, self.occam, self.budget, self.tuning)
        for scores in softmax.path():
            if 0 < (wanted := scores.chances.argmax(axis=1)).sum() < len(y):
                written = partial(self.writer.inequality, softmax.sums(scores)[1], features)
                tests += rounded(written, [column[rows] for column in self.data.columns], wanted)
        return tests

    def shape(self, features: Features) -> Shape:
        """What the grammar can write, as tried on a number and on a category."""
        label, roles = label_term(self.data.labels[0]), self.writer.space.roles

        def can_write(feature: int, sign: int) -> bool:
            # No list of constants is likely to have this threshold.
            test = self.writer.side(Side(feature, sign, 37 * sign - 1, 37 * sign + 1, 0), features)
            return bool(self.writer.call("choice", test, label, label))

        _, first, kinds = np.unique(features.is_test, return_index=True, return_inverse=True)
        signs = {sign: np.array([can_write(i, sign) for i in first])[kinds] for sign in (1, -1)}
        return Shape(signs, "conjunction" in roles, "disjunction" in roles)

    def _boxes(self, features: Features, k: int, left: Classes) -> list[Term]:
        rows, shape = np.isin(self.data.y, list(left)), self.shape(features)
        positive, weights = self.data.y[rows] == k, self.data.weights[rows]
        boxes = Boxes(features.on(rows), positive, weights, self.occam, self.budget, self.tuning, shape)
        written = ([self.writer.box(box, features) for box in rule.boxes] for rule in boxes.rules())
        return [test for parts in written if (test := self.writer.joined("disjunction", parts))]

    @np.errstate(all="ignore")
    def _tests(
        self, features: Features, finders: Sequence[Finder], k: int, left: Classes
    ) -> dict[Term | None, float]:
        """With their bits. None is for never predicting the class."""
        tests = [None, *(test for find in finders for test in find(features, k, left))]
        return {
            test: self.description.of_test(test, k, left).bits + (self.occam * cost_bits(test) if test else 0)
            for test in tests
        }
