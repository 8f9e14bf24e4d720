"""The law task: scans and growth propose formulas, which are fitted and ranked by description length."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from induct.driver.archive import Candidate
from induct.driver.budget import Budget, WarmStart
from induct.driver.stops import Reason, Stop, Stopped
from induct.driver.task import Strategy, Task
from induct.errors import InputError, excerpt
from induct.language.terms import Term
from induct.laws import strategies
from induct.laws.fitting import Law, fit
from induct.laws.forms import as_guess, read_form, started
from induct.laws.formula import Input, Node, Product, Sum, as_sum, calls_by_row, free, is_monomial, walk
from induct.laws.language import LawLanguage
from induct.laws.laps import Snapshot, later_rounds
from induct.laws.normal_form import normal
from induct.laws.population import Population
from induct.laws.result import law_result
from induct.laws.rewrites import loosened
from induct.laws.rounds import EFFORTS, Round
from induct.laws.sample import Sample
from induct.laws.selection import FITTED_ROWS, SEARCHED_ROWS, Split, choose
from induct.laws.snapping import tidied
from induct.laws.tuning import LawTuning
from induct.measurements import Measurements
from induct.names import stem
from induct.objectives.losses import Objective
from induct.report.result import Result

_MOST_ON_FRONTIER = 24


class LawTask(Task[Result]):
    """A candidate's key is that of its normal form, and its state the fitted `Law`."""

    in_floats = True
    tuning: LawTuning

    def __init__(
        self, data: Measurements, language: LawLanguage, budget: Budget, objective: Objective = Objective(),
        tuning: LawTuning = LawTuning(), guess: str | None = None, form: str | None = None,
    ) -> None:  # fmt: skip
        """Any part of a guess may change, but only the constants and the holes of a form."""
        super().__init__(language.space, tuning)
        self.data, self.language, self.budget, self.form = data, language, budget, form
        self.notes: list[str] = []
        self.inputs = [Input(i, bool(column.min() >= 0)) for i, column in enumerate(data.columns)]
        inputs = self.inputs if language.dimensions else self._informative()
        self.whole = Sample(data.columns, data.y, data.trust, inputs, language, objective, tuning)
        self.split = Split.of(len(data.y), budget.seed)
        self.sample = self.whole.take(self.split.seen[:SEARCHED_ROWS])
        self.population = Population(self.sample, budget, self.archive, is_form=form is not None)
        self.seconds_to_conclude = min(budget.seconds / 2, 0.05 + 1.2 * min(1, len(data.y) / FITTED_ROWS))
        text = guess if form is None else form
        self._given = [] if text is None else self._fits_of(text)
        self._round: Round | None = None
        self._later_rounds: Iterator[Snapshot] | None = None

    def strategies(self) -> Sequence[Strategy]:
        # These have said all that they can after one turn.
        once = {"monomial": strategies.monomial(self.population), "line": strategies.line(self.population)}
        each_round = strategies.needs(self.population.is_form)
        return [
            *(Strategy(name, lambda _, p=laws: p) for name, laws in once.items() if self.form is None),  # type: ignore[misc]
            *(Strategy(name, partial(self._turn, name), roles) for name, roles in each_round.items()),
            Strategy("laps", self._later_round),
        ]

    def score(self, term: Term) -> Candidate | None:
        """With its constants as they stand."""
        with np.errstate(all="ignore"):
            return self.population.candidate(fit(normal(self._formula(term)), self.sample, 0))

    def resume(self, start: WarmStart) -> Iterator[Candidate]:
        population, sample = self.population, self.sample
        population.round = population.improved_in = self.position
        if self.form is not None:
            for law in self._given:
                yield from population.add(tidied(fit(normal(law.formula), sample, 8) or law, sample))
            if not any(isinstance(node, Sum) for _, node in walk(self._given[0].formula)):
                raise Stopped("solved")  # it has no hole
            return
        if len(self.whole) < 3 or not np.ptp(self.data.y):
            self.notes.append(
                "The target never changes." if len(self.whole) > 2 else "A law needs at least three rows."
            )
            raise Stopped("solved")
        for model in sample.noise_models:
            sample.noise_model = model
            yield from population.add(fit(Sum([Product(free(np.median(sample.y)))]), sample))
        sample.noise_model, sample.kept = sample.noise_models[0], None
        starts = as_guess(self._given[0].formula, self.language, self.inputs) if self._given else []
        yield from population.take(map(normal, starts))
        for term in start.terms:
            yield from population.promote(self.score(term))
        starts += [f for formula in map(self._formula, start.terms) for f in (formula, loosened(formula))]
        yield from population.offer(starts, keep=len(starts))
        if not sample.inputs:
            raise Stopped("solved")

    def is_done(self) -> Reason | None:
        """Once enough rounds have passed without a gain. The longer the law, the likelier a shorter."""
        if (best := self.population.best) is None:
            return None
        if best.is_exact:
            patience = 1
        elif not (has_pattern := self.population.has_pattern(best)) and self.budget.is_hasty:
            patience = 0
        else:
            patience = 0 if is_monomial(best.formula) else 1 + (best.length > 55) + (best.length > 85)
            patience += self.tuning.pattern_patience * has_pattern
        return "solved" if self.position > self.population.improved_in + patience else None

    def release(self) -> None:
        self._round = self._later_rounds = None

    def conclude(self, stop: Stop) -> Result:
        # Only now are the others worth the search for poles.
        for law in filter(self._has_time_for, self.population.survivors()):
            self.archive.offer(self.population.candidate(law))
        if self.form is not None and self.archive.best is None:
            raise InputError(
                f"the form {excerpt(self.form)} breaks the units or the size limit, or has too many constants"
            )
        choice = choose(self.population, self.whole, self.split, is_rushed=stop.reason == "interrupted")
        front = [candidate.state for candidate in self.archive.front() if self.form is None]
        shown = filter(self._has_time_for, front[:: len(front) // _MOST_ON_FRONTIER + 1])
        stop = replace(stop, seconds=self.budget.elapsed)
        return law_result(self.data, self.language, choice, shown, stop, self.notes)

    def _has_time_for(self, law: Law) -> bool:
        return self.budget.elapsed < self.budget.seconds or not calls_by_row(law.formula)

    def _is_unit(self, number: int) -> bool:
        return number >= len(EFFORTS) and "laps" not in self.tuning.without

    def _turn(self, name: str, number: int) -> Iterator[Candidate]:
        if self._is_unit(number):
            return
        if self._round is None or self._round.number != number:
            self._round, self.population.round = None, number  # the last library goes before the next is made
            if best := self.population.best:
                self.sample.assume(best.noise)
            self._round = Round(self.population, number)
        yield from strategies.turn(name, self._round)

    def _later_round(self, number: int) -> Sequence[Term]:
        if self._is_unit(number):
            self._round, self.population.round = None, number
            self._later_rounds = self._later_rounds or later_rounds(self.population, number)
            next(self._later_rounds).merge_into(self.population)
            self.budget.check()  # a round that the clock cut short is not done
        return ()

    def _formula(self, term: Term) -> Node:
        return as_sum(self.language.formula(term, self.inputs))

    def _informative(self) -> list[Input]:
        """Without the columns that never change, or that repeat another."""
        kept: dict[bytes, list[Input]] = {}
        for v, name, column in zip(self.inputs, self.data.names, self.data.columns, strict=True):
            alike = kept.setdefault(column[:: len(column) // 64 + 1].tobytes(), [])
            twin = next(
                (other for other in alike if np.array_equal(self.data.columns[other.column], column)), None
            )
            if twin:
                self.notes.append(
                    f"Left out {excerpt(name)}, which repeats {excerpt(self.data.names[twin.column])}."
                )
            elif column.min() < column.max():
                alike.append(v)
            elif len(column) > 1:
                self.notes.append(f"Left out {excerpt(name)}, which never changes.")
        return sorted(v for alike in kept.values() for v in alike)

    def _fits_of(self, text: str) -> list[Law]:
        names = {
            read(name): v
            for read in (stem, str)
            for name, v in zip(self.data.names, self.inputs, strict=True)
        }
        form = read_form(text, self.language, names)
        if self.language.term(form) is None:
            raise InputError(f"{excerpt(text)} uses an operator that is not allowed")
        if laws := started(form, self.sample, self.budget):
            return laws
        raise InputError(
            f"{excerpt(text)} is undefined on some rows, for every value of its constants that was tried"
        )
