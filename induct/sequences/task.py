"""The sequence task: rules from a person's views, from algebra and from enumeration, all ranked alike."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from induct.driver.archive import Candidate
from induct.driver.budget import Budget, WarmStart
from induct.driver.loop import explore
from induct.driver.stops import Reason, Stop, Stopped
from induct.driver.task import Strategy, Task
from induct.driver.verdicts import ENOUGH_EVIDENCE
from induct.exact.ranking import HOPELESS
from induct.exact.task import ExactTask
from induct.language.grammar import Grammar
from induct.language.sequence_programs import (
    HISTORY,
    INDEX,
    MOST_LAG,
    Terms,
    earlier,
    inputs_at,
)
from induct.language.terms import Term, value_or_none
from induct.language.types import NUMBER, Value
from induct.problem import Example, Problem, Row
from induct.report.result import Result
from induct.sequences import generating
from induct.sequences.guesses import interleaved_rules, recurrent_rules
from induct.sequences.ranking import Ranking
from induct.sequences.result import sequence_result
from induct.sequences.rules import Guess, applied, substituted
from induct.sequences.series import Series
from induct.sequences.tuning import SequenceTuning
from induct.sequences.viewing import MOST_VIEWED, Viewer

Proposals = Iterator[Candidate | None]

# How many earlier terms an enumerated rule may use, where its index starts, and how many terms it may skip.
_FRAMES = ((0, 1, 0), (1, 1, 0), (2, 1, 0), (0, 0, 0), (0, 1, 1), (1, 1, 1), (3, 1, 0), (1, 0, 0))
_MOST_WORK = 2e12
_SHORT = 12  # terms
# By round: the bits that views may cost beyond the first allowance.
_ALLOWANCES = {0: (0, 3.5), 1: (7,), 2: (10,)}
_RIVAL_BITS = 10  # a rule that is this much longer than the best has too little weight to be shown


class SequenceTask(Task[Result]):
    tuning: SequenceTuning

    def __init__(
        self, series: Series, grammar: Grammar, budget: Budget, occam: float = 1.0,
        tuning: SequenceTuning = SequenceTuning(),
    ) -> None:  # fmt: skip
        super().__init__(
            grammar.space([INDEX, *map(earlier, range(1, MOST_LAG + 1)), HISTORY], NUMBER), tuning
        )
        self.series, self.readings, self.budget = series, series.readings(), budget
        self.ranking = Ranking(series, self.space, occam, tuning)
        self._plain_enough = tuning.plain_enough if len(series.terms) < _SHORT else tuning.beyond_doubt
        self._first_round = 0

    def strategies(self) -> Sequence[Strategy]:
        check = self.budget.check

        def of_opening(
            guesser: Callable[[generating.Row, generating.Check], Iterator[Guess]],
        ) -> Callable[..., Iterable[Guess]]:
            return lambda terms: (
                guesser(row, check) if len(row := generating.opening(terms)) >= generating.LEAST_TERMS else ()
            )

        algebra = {
            "recurrences": lambda terms: recurrent_rules(terms, 1, check),
            "interleaving": lambda terms: interleaved_rules(terms, 1, check),
            "nonlinear": of_opening(generating.nonlinear_rules),
            "halving": of_opening(generating.halving_rules),
            "algebraic": of_opening(generating.algebraic_rules),
            "transforms": of_opening(generating.transformed_rules),
            "periodic growth": of_opening(generating.periodic_growth),
            "Beatty": of_opening(generating.beatty_rules),
        }
        return [
            Strategy("views", self._view),
            *(Strategy(name, partial(self._solve, guesser)) for name, guesser in algebra.items()),
            Strategy("enumeration", self._enumerate),
        ]

    def score(self, term: Term) -> Candidate | None:
        scored = (
            self.ranking.score(Guess(term, first_index=i), terms)
            for i in (1, 0, -1)
            for terms in self.readings
        )
        return min(filter(None, scored), key=lambda candidate: candidate.bits, default=None)

    def resume(self, start: WarmStart) -> Iterable[Term]:
        """Only the enumeration goes on from there. Views and algebra start again, since they explain their rules."""
        self._first_round = start.position
        return start.terms

    def is_done(self) -> Reason | None:
        # A few terms cannot make any rule certain, so more search would not settle them.
        is_short = len(self.series.terms) < _SHORT
        enough = (
            (HOPELESS if self.position > 1 or self.budget.is_hasty else 0) if is_short else ENOUGH_EVIDENCE
        )
        if self._evidence() > enough:
            return "solved"
        return "size" if self._work(self.position - 1) > _MOST_WORK else None

    def conclude(self, stop: Stop) -> Result:
        return sequence_result(self.ranking, self.archive, stop)

    def _work(self, round_: int) -> float:
        return self.tuning.first_work * 5 ** min(round_, 20) / (3 if self.budget.is_hasty else 1)

    def _evidence(self) -> float:
        """Of the best rule, if it answers the question."""
        best, options = self.archive.best, self.series.options
        is_answer = best and None not in best.state.filled and (not options or best.key[0] in options)
        return best.evidence if best and is_answer else HOPELESS

    def _view(self, round_: int) -> Proposals:
        viewer, first = Viewer(self.ranking.prices, self.budget.check), self.tuning.first_allowance
        round_ -= self._first_round
        for most in (first + more for more in _ALLOWANCES.get(round_, ())):
            if written := self.series.as_written:
                terms = self.readings[0]
                yield from self._all_scored(viewer.as_written(terms[:MOST_VIEWED], written, most), terms)
            for shown, terms in self._shown():
                # Each option is one more chance to fit by luck, so its row gets no deeper views in later rounds.
                allowance = most - (shown is not terms) * round_ * _ALLOWANCES[0][1]
                # Terms after a gap can confirm a rule that the rows, in which the gap spreads, do not.
                spare = None not in shown[1:-1] or self.series.has_wrong_term
                yield from self._all_scored(viewer.outermost(shown[:MOST_VIEWED], allowance, spare), terms)
                if len(shown) > 5 and not self.series.has_wrong_term:
                    late = viewer.rules(
                        (None, *shown[1:MOST_VIEWED]), 1, allowance - self.ranking.prices.of["surprise"]
                    )
                    yield from self._all_scored(late, terms)
            self.budget.candidates, viewer.rows_seen = self.budget.candidates + viewer.rows_seen, 0
            if self._evidence() >= self._plain_enough:
                return

    def _shown(self) -> Iterator[tuple[Terms, Terms]]:
        """The rows to find rules in, each with the reading that they are for."""
        yield from ((terms, terms) for terms in self.readings)
        if self._evidence() < self._plain_enough:
            yield from ((hint, self.readings[0]) for hint in self.series.hints())

    def _solve(self, guesser: Callable[[Terms], Iterable[Guess]], round_: int) -> Proposals:
        """Algebra has said all that it can after one round."""
        if round_ == self._first_round and self._evidence() < 2 * self.tuning.beyond_doubt:
            for shown, terms in self._shown():
                yield from (self.ranking.score(guess, terms) for guess in guesser(shown))

    def _all_scored(self, guesses: Iterable[Guess], terms: Terms) -> Proposals:
        for bits, _, guess in sorted(
            (self.ranking.occam * self.ranking.prices.bits(g.ledger), i, g) for i, g in enumerate(guesses)
        ):
            if self.archive.best and bits > self.archive.best.bits + _RIVAL_BITS:
                return
            yield self.ranking.score(guess, terms)

    def _enumerate(self, round_: int) -> Sequence[Term]:
        shown = [pair for pair in self._shown() if round_ or pair[0] is pair[1]]
        for (order, first_index, skipped), (row, terms) in itertools.product(_FRAMES, shown):
            best = self.archive.best
            if self.budget.is_hasty and self._evidence() > 0 and (order or skipped):
                raise Stopped("solved")
            enough = self._plain_enough if best and best.state.guess.fitted else self.tuning.beyond_doubt
            # A formula in n alone says more than a recurrence of algebra's that is sure to be right.
            may_be_shorter = order == skipped == 0 and best and best.state.guess.spare and len(shown) == 1
            if self._evidence() < enough or may_be_shorter:
                share = 1 if row is terms and len(self.readings) == 1 else 1 / len(shown)
                self._search_frame(row, terms, order, first_index, skipped, share * self._work(round_))
        if len(terms := self.readings[0]) >= _SHORT and self._evidence() < self.tuning.beyond_doubt:
            # A triangle that is read by rows: the row and the place in it stand in for two inputs.
            places = [applied(name, INDEX) for name in ("triangle_row", "triangle_place")]
            rows = [
                (tuple(value_or_none(place, [n]) for place in places), term) for n, term in enumerate(terms)
            ]
            self._search(
                rows,
                lambda rule: Guess(substituted(rule, lambda v: places[v.index]), first_index=0),
                terms,
                self._work(round_),
            )
        return ()

    def _search_frame(
        self, row: Terms, terms: Terms, order: int, first_index: int, skipped: int, work: float
    ) -> None:
        rows = [(inputs_at(row, i, first_index, order), row[i]) for i in range(order + skipped, len(row))]
        if sum(None not in (*inputs, output) for inputs, output in rows) >= 2 + 4 * skipped + 2 * (order > 2):
            self._search(rows, partial(Guess, first_index=first_index), terms, work)

    def _search(
        self, rows: Sequence[tuple[Row, Value]], guess: Callable[[Term], Guess], terms: Terms, work: float
    ) -> None:
        examples = tuple(
            Example(inputs, output, "") for inputs, output in rows if None not in (*inputs, output)
        )
        queries = tuple(inputs for inputs, output in rows if output is None and None not in inputs)
        problem = Problem((INDEX, *map(earlier, range(1, len(rows[0][0])))), NUMBER, examples, queries)
        frame = ExactTask(
            problem, self.space.grammar.space(problem.inputs, NUMBER), self.budget, most_work=work
        )
        try:
            explore(frame, self.budget)
        finally:  # what it found counts even if the time ran out
            for candidate in frame.archive.ranked()[:12]:
                scored = self.ranking.score(guess(candidate.term), terms)
                self.archive.offer(scored if scored and scored.term.size <= self.budget.max_size else None)
