"""The exact search: grows the bank, tries each strategy after each size, and knows when to stop."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from induct.engine.budget import STOPS, Budget, Reason, Standing, Stopped
from induct.engine.cases import MOST_SAMPLED, Cases
from induct.engine.catalogue import MILLISECOND, Catalogue
from induct.engine.constants import ConstantSolver, polynomials
from induct.engine.crew import Crew
from induct.engine.descent import Descent, Solver
from induct.engine.enumeration import Enumerator
from induct.engine.goals import Goal, parts_as_goals
from induct.engine.loops import LoopSolver
from induct.engine.probes import probes_for
from induct.engine.ranking import ENOUGH_EVIDENCE, Fit, Ranking
from induct.engine.reserves import reserves_for
from induct.engine.scanning import scanned
from induct.engine.shortcuts import shortcuts
from induct.engine.slices import Slices
from induct.language.codebook import is_plain
from induct.language.columns import Columns
from induct.language.grammar import Space
from induct.language.operators import WILD
from induct.language.terms import Term
from induct.language.types import BOOL, NUMBER
from induct.objectives.description import Prior
from induct.problem import Earlier, Problem

_FIRST_SAMPLE = 12
_MOST_PROBES = 5
_RIVAL_BITS = 7  # a program this much longer than the best has under 1% of its weight
_OVERWHELMING = 25.0  # bits of evidence past which no rival is expected by luck
_SHARE = 80 * MILLISECOND  # of each second of the budget, for one size


class _Refuted(Exception):
    """A program fits the sample but not these examples."""

    def __init__(self, examples: Iterable[int]) -> None:
        self.examples = list(examples)


@dataclass(frozen=True)
class Outcome:
    ranking: Ranking
    reason: Reason
    complete_size: int  # every program up to this size was tried

    @property
    def is_convincing(self) -> bool:
        """Where the search for rivals was cut short, only more examples than nodes can make up for it."""
        best, is_cut_short = self.ranking.best, self.reason in ("time", "interrupted")
        is_unconfirmed = (
            best is not None and is_cut_short and best.term.size > len(self.ranking.problem.examples)
        )
        return self.ranking.is_convincing() and not is_unconfirmed

    def pass_on_stop(self) -> None:
        """After a search that serves another, which must then stop too."""
        if self.reason in ("time", "interrupted"):
            raise Stopped(self.reason)


class ExactSearch:
    def __init__(
        self, problem: Problem, space: Space, budget: Budget, most_work: float = math.inf, occam: float = 1.0
    ) -> None:
        """`most_work` bounds a search that serves another."""
        self.problem, self.space, self.budget, self._most_work = problem, space, budget, most_work
        self.columns = Columns(problem.longest_value)
        self.prior = Prior(space, problem.is_riddle, occam)
        self.ranking = Ranking(problem, self.prior, self.columns, probes_for(problem, budget.seed))
        self.complete_size = 0
        self._searched_size = 0  # by an earlier search
        self._shortened: Fit | None = None
        self._improved_at = 0  # the work done when the best program was found
        self._solves_constants = any(space.patterns.values())
        # Where luck counts, a constant read off the examples would only memorise them.
        self._reserves = reserves_for(space, problem.examples) if problem.is_specification else {}
        numbers = [
            codes for v, codes in zip(problem.inputs, self.ranking.inputs, strict=True) if v.type == NUMBER
        ]
        numbers += [self.ranking.target] if problem.output == NUMBER else []
        self._is_huge = np.any(
            [(codes > 0) & ~is_plain(codes) for codes in (0 * self.ranking.target, *numbers)], axis=0
        )
        self.sample = self._first_sample()

    def _first_sample(self) -> list[int]:
        """Spread over the examples, and without huge numbers if enough others are left."""
        usable = (
            np.flatnonzero(~self._is_huge) if (~self._is_huge).sum() >= 8 else np.arange(len(self._is_huge))
        )
        is_cheap = all(p.operator.kernel for p in self.space.productions)
        needs_many = self.problem.output == BOOL or (self.space.conditionals and is_cheap)
        wanted = min(len(usable), MOST_SAMPLED * 3 // 4 if needs_many else _FIRST_SAMPLE)
        return usable[np.linspace(0, len(usable) - 1, wanted).round().astype(int)].tolist()

    def run(self, start: Standing = Standing(), is_settled: bool = False) -> Outcome:
        """`start` is that of a search on these examples, or on fewer; `is_settled` if its verdict was exact."""
        reason: Reason
        self._searched_size = start.position
        for term in start.terms:  # however short the time
            if term.size <= self.budget.max_size and self.space.admit(term, self.space.start):
                self.ranking.offer(term)
        try:
            if (
                is_settled
                and self.ranking.is_convincing()
                and self.ranking.weighted()[0][0].term == start.terms[0]
            ):
                # Whatever fits more examples fits fewer, and so was weighed already.
                return Outcome(self.ranking, "solved", start.position)
            if self._solves_constants:
                self._consider(polynomials(self.space, self.problem.examples), refutes=False)
            while True:
                try:
                    reason = self._search_on_sample()
                    break
                except _Refuted as refuted:
                    self.sample = [*refuted.examples, *self.sample]
        except STOPS as stop:
            if isinstance(stop, MemoryError) and self._most_work < math.inf:
                raise  # unlike a full bank, it ends the search that this one serves
            reason = self.budget.reason_for(stop)
        return Outcome(self.ranking, reason, self.complete_size)

    def _search_on_sample(self) -> Reason:
        catalogue, columns, budget = self._new_catalogue(), self.columns, self.budget
        bank, crew = catalogue.bank, Crew(catalogue.bank, columns)
        if self._most_work == math.inf:
            budget.follow(self.space, lambda: Standing(self.ranking.leaders(), self.complete_size))
        solvers: list[Solver] = [ConstantSolver(bank, columns)] if self._solves_constants else []
        if any(production.operator.cuts for production in self.space.productions):
            plain = Descent(crew, list(solvers))
            solvers.append(
                Slices(bank, columns, lambda goal, work: plain.smallest(goal, work, self._largest_wanted()))
            )
        loops = LoopSolver(bank, columns, self._search_body)
        descent = Descent(crew, [*solvers, loops] if self.space.loops else solvers)
        inputs, target = self.ranking.inputs, self.ranking.target
        root = Goal(self.space.start, target[self.sample])
        cases = [
            Cases(bank, columns, production, self.sample, inputs, target, bool(self._reserves))
            for production in self.space.conditionals
            if {production.head, *production.operands[1:]} == {self.space.start}
        ]
        # No size may take much of the time, so that the strategies above the bank get their turns.
        quota = min(min(max(budget.seconds, 1), 1e4) * _SHARE, self._most_work / 4)
        began = columns.work
        while True:
            budget.check()
            allowed = min(quota, self._patience() - columns.work)
            if allowed <= 0:
                return "solved"
            rows = sum(map(len, bank.shelves.values()))
            if catalogue.can_grow:
                catalogue.grow(allowed)
                self.complete_size = max(self.complete_size, bank.complete_size)
            is_last = not catalogue.can_grow
            if rows == sum(map(len, bank.shelves.values())) and not is_last:
                continue
            if bank.size < self._searched_size and not is_last and self.ranking.best is None:
                continue
            effort = min(columns.work - began, 2 * quota, self._patience() - columns.work)
            self._consider(descent.solve(root, effort, self._largest_wanted, 4 if self.ranking.probes else 1))
            if not self._is_proved():
                self._consider(loops(root, 3 * effort))
            for strategy in cases:
                if not self._is_proved():
                    self._try_cases(strategy, descent, effort)
            if not self._is_proved():
                self._shrink(descent, effort)
                self._note_nearest(descent, root, effort / 4)
            if self._is_proved():
                return "solved"
            if catalogue.is_full:
                self._scan(catalogue.enumerator, descent, root)
                return "solved" if self._is_proved() else "memory"
            if is_last and bank.size >= budget.max_size:
                return "size"
            if is_last and (self.ranking.best or bank.complete_size == bank.size):
                return "solved" if self.ranking.best else "exhausted"
            if is_last:
                # The bank cannot grow, so the strategies above it get more each turn, until the work is spent.
                columns.work += int(effort) + 1000
                quota = min(2 * quota, 1e13)

    def _search_body(self, problem: Problem, space: Space, work: float) -> list[Term]:
        search = ExactSearch(problem, space, self.budget, work)
        outcome = search.run()
        self.columns.work += search.columns.work + 2_000_000
        outcome.pass_on_stop()
        return [fit.term for fit, _ in outcome.ranking.weighted()[:3]]

    def _new_catalogue(self) -> Catalogue:
        probes = [
            [None if isinstance(v, Earlier) else v for v in row] for row in self.ranking.probes[:_MOST_PROBES]
        ]
        rows = [*(self.problem.examples[i].inputs for i in self.sample), *probes]
        inputs = self.columns.encode_inputs(self.problem.inputs, rows)
        needs_huge = bool(self._is_huge[self.sample].any())
        return Catalogue(
            self.space, self.columns, inputs, self.budget, len(self.sample), needs_huge, self._reserves
        )

    def _scan(self, enumerator: Enumerator, descent: Descent, root: Goal) -> None:
        self._consider(
            descent.solve(root, min(self.budget.seconds, 1e6) * 300 * MILLISECOND, self._largest_wanted)
        )
        self._consider(scanned(enumerator, descent.crew, root, lambda: self.columns.work > self._patience()))

    def _shrink(self, descent: Descent, effort: float) -> None:
        """Looks for a smaller program for each part of the best, largest part first."""
        bank = descent.bank
        stop = self.columns.work + effort / 2
        while (best := self.ranking.best) and best is not self._shortened:
            self._shortened = best
            self._consider(shortcuts(best.term, bank), refutes=False)
        while (best := self.ranking.best) and self.columns.work < stop:
            for goal, part in parts_as_goals(best.term, bank):
                if part.size > bank.complete_size and self.columns.work < stop and self.ranking.best is best:
                    self._consider(descent.solve(goal, effort / 6, lambda: best.term.size - 1))
            if self.ranking.best is best:
                return

    def _try_cases(self, cases: Cases, descent: Descent, effort: float) -> None:
        self._consider(cases.solve(lambda goal: descent.smallest(goal, effort / 6, self._largest_wanted())))
        strangers = np.setdiff1d(cases.uncovered, cases.sample)
        # Terms that cover the sample and few other examples have only memorised it.
        is_promising = len(strangers) < 0.6 * len(self.problem.examples)
        if 0 < len(strangers) == len(cases.uncovered) and is_promising and len(self.sample) < MOST_SAMPLED:
            raise _Refuted(strangers[:4].tolist())

    def _consider(self, terms: Iterable[Term], refutes: bool = True) -> None:
        for term in terms:
            self.budget.check()
            if term.size <= self.budget.max_size:
                best, missed = self.ranking.best, self.ranking.offer(term).tolist()
                if self.ranking.best is not best:
                    self._improved_at = self.columns.work
                if refutes and missed and not set(missed) & set(self.sample):
                    raise _Refuted(missed[:2])

    def _note_nearest(self, descent: Descent, root: Goal, effort: float) -> None:
        """Offers the newest row that gets most examples right, and programs that miss just one."""
        if self.problem.is_specification or self._most_work < math.inf or self.ranking.is_convincing():
            return
        bank = descent.bank
        shelf = bank.shelves[root.head]
        if rows := shelf.of_size(bank.size)[:200_000]:
            right = (shelf.rows[rows.start : rows.stop, : bank.examples] == root.codes).sum(axis=1)
            self._consider([bank.term(root.head, rows[int(np.argmax(right))])], refutes=False)
        # Each example left out needs an index of its own, which is too dear for a large bank.
        if self.ranking.best is None and 3 < bank.examples <= _FIRST_SAMPLE and 1000 < len(shelf) < 50_000:
            for left_out in np.eye(bank.examples, dtype=bool):
                goal = Goal(root.head, np.where(left_out, WILD, root.codes))
                self._consider(
                    descent.solve(goal, effort / bank.examples, lambda: 2 * bank.size), refutes=False
                )

    def _largest_wanted(self) -> int:
        best = self.ranking.best
        if best is None:
            return self.budget.max_size
        if not self.ranking.probes:
            return best.term.size - 1
        return min(self.budget.max_size, self.prior.size_for(best.bits + _RIVAL_BITS))

    def _is_proved(self) -> bool:
        """Whether every program that could beat or rival the best has been tried."""
        best = self.ranking.best
        if best is None:
            return False
        beyond_luck = best.evidence > 2 * ENOUGH_EVIDENCE and self.complete_size >= best.term.size
        return beyond_luck or self.complete_size >= self._largest_wanted()

    def _patience(self) -> float:
        return min(self._most_work, self._work_that_may_matter())

    def _work_that_may_matter(self) -> float:
        """The work after which more search is not expected to change the result."""
        best = self.ranking.best
        if best is None:
            return math.inf
        is_plain_fit = best.evidence > max(_OVERWHELMING, self.ranking.data_bits / 2)
        if self._reserves and best.evidence < 0:
            more, least = 3.0, 1500  # free constants can always list the examples, and soon do
        elif self.problem.is_specification:
            more, least = (1.5, 2) if is_plain_fit else (3, 200)
        elif self.ranking.is_convincing() or (is_plain_fit and not self.space.conditionals):
            more, least = 1.5, 35
        else:
            more, least = 3, 200
        is_short = best.term.size <= 2 * self.complete_size + 2
        if self.budget.is_hasty and is_short and (best.evidence > 0 or len(self.problem.examples) < 4):
            more, least = 1.2, 14
        elif self._searched_size and not self.budget.is_hasty:
            least *= math.ceil(
                min(self.budget.seconds, 1e6)
            )  # whoever goes on from a search wants more than it did
        return more * self._improved_at + least * MILLISECOND
