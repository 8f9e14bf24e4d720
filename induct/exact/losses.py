"""The task of exact examples under a loss, where a program may miss some."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from induct.bank.bottom_up import BottomUp
from induct.bank.local_search import LocalSearch, LocalTuning
from induct.bank.selection import smallest
from induct.driver.stops import Stop
from induct.driver.verdicts import verdict
from induct.errors import InputError
from induct.exact.result import answers_of, formula_of
from induct.exact.task import ExactTask
from induct.language.operators import INVALID
from induct.language.program import Program
from induct.language.terms import Term, variables
from induct.language.types import NUMBER, Floats, Integers, thawed
from induct.objectives.losses import Objective, cross_entropy, zero_one
from induct.report.record import front_of
from induct.report.result import Result

_SAMPLED = 32
_MOST_SCORED = 100_000  # rows of each size
_SHORTLIST = 30


class LossTask(LocalSearch[Result]):
    def __init__(self, exact: ExactTask, objective: Objective, tuning: LocalTuning) -> None:
        self.ranking, self.columns, self.objective = exact.ranking, exact.columns, objective
        self.outputs = [example.output for example in exact.problem.examples]
        self._book = self.columns.book(exact.problem.output)
        self._sample = np.unique(np.linspace(0, len(self.outputs) - 1, _SAMPLED).astype(int))
        inputs = [codes[self._sample] for codes in self.ranking.inputs]
        super().__init__(BottomUp(exact.space, self.columns, inputs, exact.budget, len(self._sample)), tuning)
        commonest = Counter(self.ranking.target.tolist()).most_common(20)
        self.baseline = min(self._mean(np.full(len(self.outputs), code)) for code, _ in commonest)

    def error(self, term: Term) -> float:
        return self._mean(self.columns.evaluate(term, self.ranking.inputs))

    def bits(self, term: Term, error: float) -> tuple[float, float]:
        return self.ranking.prior.bits(term), self._loss_bits(error)

    def conclude(self, stop: Stop) -> Result:
        problem, best = self.ranking.problem, self.archive.best
        program = partial(Program, space=self.space, name=problem.name, gives_tuples=problem.gives_tuples)
        result = Result(
            None, "none", stop, [None] * len(problem.queries), frontier=front_of(self.archive, program),
            questions=list(problem.questions), problem=problem,
        )  # fmt: skip
        if best is None or not variables(best.term):
            return result
        if (
            gain := self._loss_bits(self.baseline) - best.data_bits - self.ranking.prior.luck_bits(best.term)
        ) <= 0:
            return result
        # Its rivals were not weighed.
        word = verdict(not len(self.ranking.missed_by(best.term)), gain, is_open=True)
        return replace(
            result, best=program(best.term), verdict=word, answers=answers_of(problem, best.term), loss=best.error,
            evidence=gain, weight=1.0, notes=list(problem.notes), simplify=partial(formula_of, problem),
        )  # fmt: skip

    def _loss_bits(self, error: float) -> float:
        """From none for no loss, to those of the plain list of outputs for the loss of a constant."""
        count, whole = len(self.outputs), self.ranking.data_bits
        share = max(error, 0) / self.baseline if self.baseline > 0 else float(error > 0)
        if self.objective.loss is zero_one:
            return whole * share + error * count * math.log2(count) / 2
        return count / 2 * math.log2(1 + share * (4 ** min(whole / count, 200) - 1))

    def _mean(self, codes: Integers) -> float:
        return float(self._losses(codes, self.ranking.target).mean())

    def _losses(self, predicted: Integers, actual: Integers) -> Floats:
        if self.objective.loss is zero_one:
            return (predicted != actual).astype(float)
        losses, valid = np.full(len(predicted), np.inf), predicted != INVALID
        if self._book.type == NUMBER:
            pair = [self._book.approximate(codes[valid]) for codes in (predicted, actual)]
        else:
            pair = [
                np.fromiter(map(thawed, self._book.decode(codes[valid])), object)
                for codes in (predicted, actual)
            ]
        with np.errstate(all="ignore"):
            losses[valid] = self.objective.losses(*pair)
        return np.where(losses == losses, losses, np.inf)

    def shortlist(self, rows: range) -> Iterable[int]:
        rows = rows[: _MOST_SCORED // (30 if self.objective.is_users else 1)]
        totals = np.zeros(len(rows))
        for column, example in enumerate(self._sample):
            self.budget.check()
            codes, places = np.unique(
                self.bottom_up.shelf.rows[rows.start : rows.stop, column], return_inverse=True
            )
            totals += self._losses(codes, np.full(len(codes), self.ranking.target[example]))[places]
        return (rows.start + smallest(totals, _SHORTLIST)).tolist()


def refuse_unsuited(objective: Objective, is_numeric: bool) -> None:
    if objective.loss is cross_entropy:
        raise InputError("cross-entropy needs a score for each class; give the examples to classify")
    if objective.loss and not (is_numeric or objective.is_users or objective.loss is zero_one):
        raise InputError(f"the {objective.loss.__name__} loss needs outputs that are numbers")
