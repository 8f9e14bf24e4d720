"""How well a classifier fits its table, and its report: the rule first, then its errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from induct.classes.boundaries import Boundaries
from induct.classes.plot import draw_classes
from induct.classes.reading import scores_of, steps_of
from induct.classes.writing import label_term
from induct.driver.verdicts import ENOUGH_EVIDENCE
from induct.language.program import Program
from induct.language.types import NUMBER, Floats, Value
from induct.measurements import Observations, listed
from induct.objectives.losses import softmax
from induct.report import usual
from induct.report.plots import Panel
from induct.report.result import Result
from induct.sections.data import named
from induct.sections.kinds import Formula, Row, Section, Table

_WIDEST = 100
_SHOWN_BOXES = 3
_WHY = {
    "exact": "it gets every row right, and luck is unlikely",
    "tentative": "it gets every row right, but with so few that could be luck",
    "approximate": "a rule with exceptions",
    "none": "nothing found beats naming the commonest class",
}


@dataclass(frozen=True)
class Classified:
    """How well a classifier fits the rows of its `target`.

    `confusion` counts the rows by their actual class and then by the predicted one, in the order of `labels`.
    `mistakes` are the numbers of the rows that it gets wrong. Two classes may have `boundaries`.

    >>> classified = induct.classify(range(12), ["low"] * 5 + ["high"] * 7).classified
    >>> classified.labels, classified.confusion, classified.accuracy
    (['high', 'low'], [[7, 0], [0, 5]], 1.0)
    """

    target: str
    labels: list[Value]
    confusion: list[list[int]]
    mistakes: list[int]
    place_word: str
    boundaries: Boundaries | None
    data: Observations | None = None  # it is not saved

    @property
    def rows(self) -> int:
        return sum(map(sum, self.confusion))

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion)) / self.rows

    def probabilities(self, program: Program, inputs: Sequence[Any]) -> Floats:
        """The softmax of its scores; or for rules, how the rows that got the same answer were labelled.

        Where it is undefined, they are the shares of the classes among all rows.
        """
        columns, confusion = [np.atleast_1d(column) for column in inputs], np.array(self.confusion)
        predicted = program(*columns)
        chances = np.tile(confusion.sum(axis=1) / confusion.sum(), (len(predicted), 1))
        sums = scores_of(program.term, self.labels)
        scores = np.array([replace(program, term=term)(*columns) for term in sums]).T
        for place, label in enumerate(self.labels):
            counts, rows = confusion[:, place] + 0.5, predicted == label
            counts[place] = max(counts[place], np.delete(counts, place).max(initial=0) + 0.5)
            chances[rows] = softmax(scores[rows]) if sums else counts / counts.sum()
        return chances if np.ndim(inputs[0]) else chances[0]

    def report(self, result: Result) -> Iterator[Section]:
        assert result.best
        name, why = "No rule found. " * (result.verdict == "none") + self.target, _WHY[result.verdict]
        if result.verdict == "tentative" and result.alternatives and result.evidence >= ENOUGH_EVIDENCE:
            why = f"it gets every row right, but rivals nearly do (its weight is {result.weight:.0%})"
        yield Formula("", result.best, name, self._spelled(result.best))
        yield Row("Verdict", f"{result.verdict}: {why}")
        yield Row("Accuracy", f"{self.accuracy:.1%} of {self.rows:,} rows; size {result.best.size}")
        if self.mistakes and result.verdict != "none":
            yield Row("Misses", listed(self.place_word, np.array(self.mistakes)))
        counts = ([label, *row] for label, row in zip(self.labels, self.confusion, strict=True))
        yield Table("Confusion", ["actual, predicted", *self.labels], counts, lines=())
        if boxes := self.boundaries:
            more = len(boxes.general) - _SHOWN_BOXES
            rest = [f"and {'' if boxes.has_all_general else 'over '}{more} more"] * (more > 0)
            yield Row("Specific", f"{boxes.specific}   (the smallest box of {boxes.label})")
            yield Row("General", [*boxes.general[:_SHOWN_BOXES], *rest])
        yield from (usual.rivals(result), usual.frontier(result, widest=_WIDEST))

    def summary(self, best: Program) -> dict[str, Any]:
        boxes = self.boundaries and named(self.boundaries, "label specific general")
        return named(self, "target labels rows accuracy confusion mistakes") | {"boundaries": boxes}

    def panels(self, result: Result) -> Sequence[Panel]:
        best = result.best
        assert best
        has_axes = any(v.type == NUMBER for v in best.space.inputs)
        return [partial(draw_classes, best, self.data, self.boundaries)] if self.data and has_axes else ()

    def _spelled(self, program: Program) -> str:
        """A long one has a line for each class."""
        spell, (steps, last) = program.space.grammar.syntax.spell, steps_of(program.term)
        if len(text := str(program)) <= _WIDEST:
            return text
        pairs = zip(self.labels, scores_of(program.term, self.labels), strict=False)
        scores = [f"{spell(label_term(label))}: {spell(score)}" for label, score in pairs]
        tests = [f"{spell(label)} if {spell(test)} else" for test, label in steps]
        if not (scores or tests) or not all(line in text for line in scores + tests):
            return text  # its grammar has a syntax of its own
        lines = [f"{score}," for score in scores] or [*tests, spell(last)]
        return "\n    ".join(["argmax(" if scores else "(", *lines]).removesuffix(",") + ")"
