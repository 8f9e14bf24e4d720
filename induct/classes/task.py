"""The search for a classifier: lists of rules and sets of scores compete by description length."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from induct.classes.boxes import Boxes, label_bits
from induct.classes.features import Features, plain_features, with_expressions
from induct.classes.scores import Scores, Softmax
from induct.classes.writing import box_term, inequality, joined, label_term, operation, sum_term
from induct.driver.budget import Budget, WarmStart
from induct.driver.stops import Reason, Stop
from induct.driver.task import Strategy, Task
from induct.driver.tuning import Tuning
from induct.errors import InputError
from induct.language.floats import evaluate_floats
from induct.language.grammar import Space
from induct.language.terms import Term
from induct.language.types import Floats, Integers, Mask
from induct.measurements import Observations
from induct.objectives.losses import Objective, cross_entropy, zero_one

SEARCHED_ROWS = 4000
# Among few features a rule without errors is rarely luck, so it may be this much longer and still be chosen.
_FLAWLESS_BITS = 8.0
_FEW_FEATURES = 4


class Model(NamedTuple):
    bits: float  # its own and those of its errors
    term: Term
    favour: float = 0.0  # the bits that it is let off for being flawless, when it is chosen


class Test(NamedTuple):
    """Tells one class from those that come after it."""

    bits: float
    term: Term | None  # None where the class is never predicted
    favour: float = 0.0


class ClassSearch(Task[Reason]):
    in_floats = True

    def __init__(self, data: Observations, space: Space, objective: Objective, budget: Budget) -> None:
        super().__init__(space, Tuning())
        self.objective, self.budget = objective, budget
        self.data = data.take(_some_rows(data.y, budget.seed))
        if objective.is_users:
            weights = self.data.weights * _costs(data, objective)[self.data.y]
            self.data = replace(self.data, weights=weights / weights.mean())
        counts = np.bincount(self.data.y, self.data.weights)
        # As for a list of rules: which rows have the first class, which of the others the second, and so on.
        naming = sum(
            label_bits(count, total) for count, total in zip(counts[1:], counts.cumsum()[1:], strict=True)
        )
        self.constant = Model(float(naming), label_term(data.labels[int(counts.argmax())]))
        budget.seconds -= min(budget.seconds / 2, 2e-6 * len(data.y))  # for trying the result on every row
        self.models: list[Model] = []

    @property
    def best(self) -> Model:
        return min(self.models, key=_favoured, default=self.constant)

    def strategies(self) -> Sequence[Strategy]:
        return [Strategy("rules and scores", self._propose)]

    def score(self, term: Term) -> None:
        self._offer_by_errors(term)

    def standing(self) -> WarmStart:
        return WarmStart((self.best.term,))

    def is_done(self) -> Reason:
        return "solved"

    def conclude(self, stop: Stop) -> Reason:
        return stop.reason

    def _propose(self, _: int) -> Sequence[Term]:
        with np.errstate(all="ignore"):
            plain = plain_features(self.data, self.space)
            if len(self.data.labels) > 1 and len(plain):
                self._search(plain)
                if richer := with_expressions(plain, self.space, self.budget):
                    self._search(richer)
        return ()

    def _search(self, features: Features) -> None:
        loss, has = self.objective.loss, self.space.operator
        if loss is cross_entropy and not has("argmax"):
            raise InputError(
                f"cross-entropy needs scores, which the grammar {self.space.grammar.name} does not have"
            )
        # Scores improve step by step, so they go first: a list is of no use until it is whole.
        if has("argmax") and (loss is cross_entropy or (loss is not zero_one and len(self.data.labels) > 2)):
            softmax = Softmax(features, self.data.y, self.data.weights, self.objective.occam, self.budget)
            for scores in softmax.path():
                self._offer(scores.bits, self._argmax(softmax, scores))
        if loss is not cross_entropy:
            self._lists(features, loss is not zero_one and bool(has("add") and has("mul")))

    def _offer(self, bits: float, term: Term, favour: float = 0.0) -> None:
        if (admitted := self.space.admit(term, self.space.start)) and admitted.size <= self.budget.max_size:
            self.models.append(Model(bits, admitted, favour))

    def _offer_by_errors(self, term: Term) -> None:
        """For a program whose derivation is not known. It stands until the search has found as good a one."""
        wrong = evaluate_floats(term, self.data.columns) != np.array(self.data.labels, object)[self.data.y]
        errors = float(self.data.weights @ wrong)
        naming = errors * math.log2(max(len(self.data.labels) - 1, 1))
        self._offer(
            float(label_bits(errors, len(wrong))) + naming + 4 * self.objective.occam * term.size, term
        )

    def _lists(self, features: Features, with_sums: bool) -> None:
        """One rule for each class in turn. The class that is easiest to tell from the rest goes first."""
        left = list(range(len(self.data.labels)))
        steps: list[tuple[int, list[Test]]] = []
        while len(left) > 1:
            rows = np.isin(self.data.y, left)
            tried = left if len(left) <= 4 or not steps else left[:1]
            remaining = features.on(rows)
            found = {k: self._tests(remaining, rows, with_sums, k) for k in tried}
            total = float(self.data.weights[rows].sum())
            baselines = {k: label_bits(self.data.weights[self.data.y == k].sum(), total) for k in found}
            ranked = sorted(found, key=lambda k: min(test.bits for test in found[k]) / baselines[k])
            steps.append((ranked[0], found[ranked[0]]))
            left = ranked[1:] + [k for k in left if k not in found]
        # For the frontier and for a limit on size: the best list whose every test is within each size.
        for size in sorted({test.term.size for _, tests in steps for test in tests if test.term}):
            term, bits, favour = label_term(self.data.labels[left[0]]), 0.0, 0.0
            for k, tests in reversed(steps):
                test = min((t for t in tests if not t.term or t.term.size <= size), key=_favoured)
                bits, favour = bits + test.bits, favour + test.favour
                if test.term:
                    term = operation("class_if", test.term, label_term(self.data.labels[k]), term)
            self._offer(bits, term, favour)

    def _tests(self, features: Features, rows: Mask, with_sums: bool, k: int) -> list[Test]:
        """Good tests of several sizes, for class k among these rows."""
        positive, weights, occam = self.data.y[rows] == k, self.data.weights[rows], self.objective.occam
        boxes = Boxes(features, positive, weights, occam, self.budget)
        tests = []
        for rule in boxes.rules() if self.space.operator("or") else boxes.rules(1):
            term = joined("or", [box_term(box, features) for box in rule.boxes]) if rule.boxes else None
            favour = _FLAWLESS_BITS * min(1, occam) * (rule.is_flawless and len(features) <= _FEW_FEATURES)
            tests.append(Test(rule.bits, term, favour))
        if not with_sums:
            return tests
        softmax = Softmax(features, positive.astype(np.int64), weights, occam, self.budget)
        columns = [column[rows] for column in self.data.columns]
        for scores in softmax.path():
            sums, wanted = softmax.sums(scores)[1], scores.chances.argmax(axis=1)
            if 0 < wanted.sum() < len(wanted):
                term = _rounded(partial(inequality, sums, features), columns, wanted)
                # Labels that are flipped at random are better told by a sharp boundary and a list of errors.
                errors = label_bits(weights[wanted != positive].sum(), weights.sum())
                sharp = errors + scores.naming_bits + occam * (len(sums) - 1) * (2 + math.log2(len(wanted)))
                tests.append(Test(min(scores.bits, float(sharp)), term))
        return tests

    def _argmax(self, softmax: Softmax, scores: Scores) -> Term:
        sums, labels = softmax.sums(scores), self.data.labels
        offset = min(sums, key=len)[-1]  # adding one number to every score changes nothing

        def written(digits: int) -> Term:
            formulas = (sum_term(s | {-1: s[-1] - offset}, softmax.features, digits) for s in sums)
            pairs = [
                operation("score", label_term(label), f) for label, f in zip(labels, formulas, strict=True)
            ]
            return operation("argmax", joined("more_scores", pairs))

        return _rounded(written, self.data.columns, np.array(labels, object)[scores.chances.argmax(axis=1)])


def _favoured(candidate: Model | Test) -> float:
    return candidate.bits - candidate.favour


def _rounded(written: Callable[[int], Term], columns: Sequence[np.ndarray], wanted: np.ndarray) -> Term:
    """With the fewest digits that leave the predictions as they were, but for one in a thousand."""
    terms: Iterator[Term] = map(written, range(3, 17))
    alike = (term for term in terms if (evaluate_floats(term, columns) != wanted).sum() <= len(wanted) / 1000)
    return next(alike, None) or written(17)


def _some_rows(y: Integers, seed: int) -> Integers:
    """At random, but with a few of every class."""
    if len(y) <= SEARCHED_ROWS:
        return np.arange(len(y))
    order = np.random.default_rng(seed).permutation(len(y))
    shuffled = y[order]
    few = [order[shuffled == k][:5] for k in range(y.max() + 1)]
    return np.union1d(order[:SEARCHED_ROWS], np.concatenate(few))


def _costs(data: Observations, objective: Objective) -> Floats:
    """For each class, the mean loss of taking it for another."""
    labels, count = np.array(data.labels, object), len(data.labels)
    table = objective.losses(np.tile(labels, count), np.repeat(labels, count)).reshape(count, count)
    costs = table.sum(axis=1) - count * table.diagonal()
    if count > 1 and not (np.isfinite(costs) & (costs > 0)).all():
        raise InputError("the loss must be finite, and larger for a wrong class than for the right one")
    return costs if count > 1 else np.ones(1)
