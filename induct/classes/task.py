"""The class task: decision lists and sets of scores compete by description length."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from induct.classes.boxes import Boxes, Shape, Side
from induct.classes.description import Classes, Description
from induct.classes.features import Features, cost_bits, plain_features, with_expressions
from induct.classes.reading import operands_as
from induct.classes.result import class_result, predicted_places
from induct.classes.scores import Softmax
from induct.classes.tuning import ClassTuning
from induct.classes.writing import Writer, label_term
from induct.driver.archive import Candidate
from induct.driver.budget import Budget, WarmStart
from induct.driver.stops import Reason, Stop
from induct.driver.task import Strategy, Task
from induct.errors import GrammarError, InputError, excerpt
from induct.language.floats import evaluate_floats
from induct.language.grammar import Space
from induct.language.operators import Role
from induct.language.terms import Constant, Term
from induct.language.types import NUMBER, TEXT, Floats, Integers, Mask
from induct.measurements import Observations
from induct.objectives.losses import Objective, cross_entropy, zero_one
from induct.report.result import Result

Proposals = Iterator[Term]
TestFinder = Callable[
    [Features, int, Classes], list[Term]
]  # for telling one class from the others that are left

_SECONDS_PER_ROW = 2e-6  # for trying the result on every row
_FEW_CLASSES = 4  # of more, only the first step tries each


class ClassTask(Task[Result]):
    """A candidate's key is its predictions, and its error the share of the searched rows that it gets wrong."""

    in_floats = True
    tuning: ClassTuning

    def __init__(
        self, data: Observations, space: Space, objective: Objective, budget: Budget,
        tuning: ClassTuning = ClassTuning(),
    ) -> None:  # fmt: skip
        super().__init__(space, tuning)
        self.writer = Writer(space)
        _refuse_unsuited(self.writer, data)
        self.all_data, self.objective, self.budget = data, objective, budget
        self.seconds_to_conclude = min(budget.seconds / 2, _SECONDS_PER_ROW * len(data.y))
        self.data = data.take(_some_rows(data.y, tuning.rows, budget.seed))
        if objective.is_users:
            weights = self.data.weights * _costs(data, objective)[self.data.y]
            self.data = replace(self.data, weights=weights / weights.mean())
        self.plain = plain_features(self.data, space)
        self.description = Description(self.data, len(self.plain), objective, tuning)
        self.constant = label_term(data.labels[int(np.bincount(self.data.y, self.data.weights).argmax())])
        self._baseline = self.description.of(self.constant, self.data.y).bits
        self._box_tests = cache(self._find_boxes)

    def strategies(self) -> Sequence[Strategy]:
        models = self._models(self.plain)
        # Expressions are of use only to one of the others.
        needs = min((model.needs for model in models), key=lambda needs: len(needs - self.space.roles))
        return [*models, Strategy("expressions", self._expressions, needs)]

    @np.errstate(all="ignore")
    def score(self, term: Term) -> Candidate | None:
        if (admitted := self.space.admit(term, self.space.start)) is None:
            return None
        predicted = predicted_places(self.program(admitted), self.data)
        length, loss = self.description.of(admitted, predicted), self.objective.loss
        is_asked_for = loss is not (zero_one if operands_as(term, "argmax") else cross_entropy)
        return Candidate(
            admitted, length.model - length.favour, length.data, float(np.mean(predicted != self.data.y)),
            predicted.astype(np.int16).tobytes(), self._baseline - length.model - length.data - self.tuning.luck,
            can_win=isinstance(term, Constant) or (is_asked_for and length.bits < math.inf),
        )  # fmt: skip

    def resume(self, start: WarmStart) -> Iterable[Term]:
        return self.constant, *start.terms

    def is_done(self) -> Reason:
        return "solved"

    def conclude(self, stop: Stop) -> Result:
        result = Result.from_archive(self.archive, self.program, stop)
        return class_result(result, self.all_data, self.program(self.constant))

    def _models(self, features: Features) -> list[Strategy]:
        """Those that the loss asks for. Scores improve step by step, so they go first."""
        types = {v.type for v in self.space.inputs}
        has_only_words = TEXT in types and not (NUMBER in types and "comparison" in self.space.roles)
        test: Role = "equality" if has_only_words else "comparison"

        def strategy(name: str, propose: Callable[[Features], Proposals], *needs: Role) -> Strategy:
            is_open = len(self.data.labels) > 1 and len(features)
            return Strategy(name, lambda _: propose(features) if is_open else (), frozenset(needs))

        scores = strategy("scores", self._scores, "argmax", "sum", "product")
        boxes = strategy("boxes", self._boxes, "choice", test)
        sums = strategy("sums", self._sums, "choice", "comparison", "sum", "product")
        if self.objective.is_for_classes:
            return [boxes if self.objective.loss is zero_one else scores]
        # Two scores say no more than one sum against a threshold.
        return [boxes, sums] if len(self.data.labels) == 2 and self._can_use(sums) else [scores, boxes, sums]

    def _can_use(self, strategy: Strategy) -> bool:
        return strategy.name not in self.tuning.without and strategy.needs <= self.space.roles

    def _expressions(self, round_: int) -> Iterator[Term | Candidate | None]:
        """The other strategies again, with the small expressions of the inputs as further features."""
        if len(self.data.labels) > 1 and (richer := with_expressions(self.plain, self.space, self.budget)):
            for strategy in filter(self._can_use, self._models(richer)):
                yield from strategy.propose(round_)

    def _scores(self, features: Features) -> Proposals:
        data = self.data
        softmax = Softmax(features, data.y, data.weights, self.objective.occam, self.budget, self.tuning)
        for scores in softmax.path():
            written = partial(self.writer.argmax, softmax.sums(scores), data.labels, features)
            yield from _rounded(
                written, data.columns, np.array(data.labels, object)[scores.chances.argmax(axis=1)]
            )

    def _boxes(self, features: Features) -> Proposals:
        if features is self.plain and not any(signs.any() for signs in self._shape(features).signs.values()):
            if not any(s.name == "scores" and self._can_use(s) for s in self._models(features)):
                raise GrammarError(
                    f"the grammar {self.space.grammar.name} cannot choose a class by comparing an input with a "
                    "fitted constant; it needs a pattern for constants, and not only a list of them"
                )
        return self._lists(features, [self._box_tests])

    def _sums(self, features: Features) -> Proposals:
        """Lists in which a test may be a weighted sum against a threshold, or else boxes."""
        return self._lists(
            features, [self._box_tests] * ("boxes" not in self.tuning.without) + [self._find_sums]
        )

    def _lists(self, features: Features, finders: Sequence[TestFinder]) -> Proposals:
        """One test for each class in turn. The class that is easiest to tell from the rest goes first."""
        order, steps = list(range(len(self.data.labels))), list[tuple[int, dict[Term | None, float]]]()
        while len(left := frozenset(order)) > 1:
            tried = order if len(order) <= _FEW_CLASSES or not steps else order[:1]
            found = {k: self._tests(features, finders, k, left) for k in tried}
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

    @np.errstate(all="ignore")
    def _tests(
        self, features: Features, finders: Sequence[TestFinder], k: int, left: Classes
    ) -> dict[Term | None, float]:
        """With their bits. None is for never predicting the class."""
        tests = (test for find in finders for test in find(features, k, left))
        return {None: self.description.of_test(None, k, left).bits} | {
            test: self.description.of_test(test, k, left).bits + self.objective.occam * cost_bits(test)
            for test in tests
        }

    def _find_boxes(self, features: Features, k: int, left: Classes) -> list[Term]:
        rows, writer = self._rows(left), self.writer
        positive, weights = self.data.y[rows] == k, self.data.weights[rows]
        boxes = Boxes(
            features.on(rows),
            positive,
            weights,
            self.objective.occam,
            self.budget,
            self.tuning,
            self._shape(features),
        )
        tests = (
            writer.joined("disjunction", [writer.box(box, features) for box in rule.boxes])
            for rule in boxes.rules()
        )
        return list(filter(None, tests))

    def _find_sums(self, features: Features, k: int, left: Classes) -> list[Term]:
        rows, tests = self._rows(left), list[Term]()
        y, weights = (self.data.y[rows] == k).astype(np.int64), self.data.weights[rows]
        softmax = Softmax(features.on(rows), y, weights, self.objective.occam, self.budget, self.tuning)
        for scores in softmax.path():
            if 0 < (wanted := scores.chances.argmax(axis=1)).sum() < len(y):
                written = partial(self.writer.inequality, softmax.sums(scores)[1], features)
                tests += _rounded(written, [column[rows] for column in self.data.columns], wanted)
        return tests

    def _rows(self, classes: Classes) -> Mask:
        return np.isin(self.data.y, list(classes))

    def _shape(self, features: Features) -> Shape:
        """What the grammar can write, as tried on a number and on a category."""

        def can_write(feature: int, sign: int) -> bool:
            # No list of constants is likely to have this threshold.
            test = self.writer.side(Side(feature, sign, 37 * sign - 1, 37 * sign + 1, 0), features)
            return bool(self.writer.call("choice", test, self.constant, self.constant))

        _, first, kinds = np.unique(features.is_test, return_index=True, return_inverse=True)
        signs = {sign: np.array([can_write(i, sign) for i in first])[kinds] for sign in (1, -1)}
        return Shape(signs, "conjunction" in self.space.roles, "disjunction" in self.space.roles)


def _refuse_unsuited(writer: Writer, data: Observations) -> None:
    name = writer.space.grammar.name
    if unwritten := [label for label in data.labels if not writer.admitted(label_term(label))]:
        raise GrammarError(f"the grammar {name} cannot write the class {excerpt(unwritten[0])}")
    if data.inputs and not any(map(writer.admitted, data.inputs)):
        raise GrammarError(f"the grammar {name} takes none of the inputs {', '.join(data.names)}")


def _rounded(
    written: Callable[[int], Term | None], columns: Sequence[np.ndarray], wanted: np.ndarray
) -> Proposals:
    """With the fewest digits that leave the predictions as they were, but for one in a thousand."""
    for digits in range(3, 18):
        if (term := written(digits)) is None:
            return
        if digits == 17 or (evaluate_floats(term, columns) != wanted).sum() <= len(wanted) / 1000:
            yield term
            return


def _some_rows(y: Integers, count: int, seed: int) -> Integers:
    """At random, but with a few of every class."""
    if len(y) <= count:
        return np.arange(len(y))
    order = np.random.default_rng(seed).permutation(len(y))
    shuffled = y[order]
    few = [order[shuffled == k][:5] for k in range(y.max() + 1)]
    return np.union1d(order[:count], np.concatenate(few))


def _costs(data: Observations, objective: Objective) -> Floats:
    """For each class, the mean loss of taking it for another."""
    labels, count = np.array(data.labels, object), len(data.labels)
    table = objective.losses(np.tile(labels, count), np.repeat(labels, count)).reshape(count, count)
    costs = table.sum(axis=1) - count * table.diagonal()
    if count > 1 and not (np.isfinite(costs) & (costs > 0)).all():
        raise InputError("the loss must be finite, and larger for a wrong class than for the right one")
    return costs if count > 1 else np.ones(1)
