"""The sequence task: rules from a person's views, from algebra and from enumeration, all ranked alike."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from induct.driver.archive import Candidate
from induct.driver.budget import Budget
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
    SequenceProgram,
    Terms,
    completed,
    earlier,
    inputs_at,
    order_of,
)
from induct.language.terms import Call, Term, subterms, value_or_none
from induct.language.types import NUMBER, Exact, Value
from induct.objectives.description import DISTINCT_SHARE, Prior, data_bits, value_bits
from induct.problem import Example, Problem, Row
from induct.report.result import Result
from induct.sequences import generating
from induct.sequences.guesses import interleaved_rules, recurrent_rules
from induct.sequences.prices import Prices
from induct.sequences.result import Account, sequence_result
from induct.sequences.rules import Guess, Ledger, applied, substituted
from induct.sequences.series import Series
from induct.sequences.tuning import SequenceTuning
from induct.sequences.viewing import MOST_VIEWED, Viewer

Proposals = Iterator[Candidate | None]

# How many earlier terms an enumerated rule may use, where its index starts, and how many terms it may skip.
_FRAMES = ((0, 1, 0), (1, 1, 0), (2, 1, 0), (0, 0, 0), (0, 1, 1), (1, 1, 1), (3, 1, 0), (1, 0, 0))
_MOST_WORK = 2e12
_SHORT = 12  # terms
_ALLOWANCES = {0: (0, 3.5), 1: (7,), 2: (10,)}  # by round: the bits that views may cost beyond the first allowance
_RIVAL_BITS = 10  # a rule that is this much longer than the best has too little weight to be shown


class SequenceTask(Task[Result]):
    """A candidate's key is its answers, and its state an Account."""

    tuning: SequenceTuning

    def __init__(
        self, series: Series, grammar: Grammar, budget: Budget, occam: float = 1.0,
        tuning: SequenceTuning = SequenceTuning(),
    ) -> None:  # fmt: skip
        super().__init__(grammar.space([INDEX, *map(earlier, range(1, MOST_LAG + 1)), HISTORY], NUMBER), tuning)
        self.series, self.readings, self.budget, self.occam = series, series.readings(), budget, occam
        self.prior, self.prices = Prior(grammar.space([INDEX, earlier(1), earlier(2)], NUMBER)), Prices(grammar.text)
        self._plain_enough = tuning.plain_enough if len(series.terms) < _SHORT else tuning.beyond_doubt

    def strategies(self) -> Sequence[Strategy]:
        check = self.budget.check

        def of_opening(guesser: Callable[[generating.Row, generating.Check], Iterator[Guess]]) -> Callable[..., Iterable[Guess]]:
            return lambda terms: guesser(row, check) if len(row := generating.opening(terms)) >= generating.LEAST_TERMS else ()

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
        scored = (self._scored(Guess(term, first_index=i), terms) for i in (1, 0, -1) for terms in self.readings)
        return min(filter(None, scored), key=lambda candidate: candidate.bits, default=None)

    def is_done(self) -> Reason | None:
        # A few terms cannot make any rule certain, so more search would not settle them.
        is_short = len(self.series.terms) < _SHORT
        enough = (HOPELESS if self.position > 1 or self.budget.is_hasty else 0) if is_short else ENOUGH_EVIDENCE
        if self._evidence() > enough:
            return "solved"
        return "size" if self._work(self.position - 1) > _MOST_WORK else None

    def conclude(self, stop: Stop) -> Result:
        return sequence_result(self.series, self.archive, self.prices, stop)

    def _work(self, round_: int) -> float:
        return self.tuning.first_work * 5 ** min(round_, 20) / (3 if self.budget.is_hasty else 1)

    def _evidence(self) -> float:
        """Of the best rule, if it answers the question."""
        best, options = self.archive.best, self.series.options
        is_answer = best and None not in best.state.filled and (not options or best.key[0] in options)
        return best.evidence if best and is_answer else HOPELESS

    def _view(self, round_: int) -> Proposals:
        viewer, first = Viewer(self.prices, self.budget.check), self.tuning.first_allowance
        for most in (first + more for more in _ALLOWANCES.get(round_, ())):
            if written := self.series.as_written:
                terms = self.readings[0]
                yield from self._all_scored(viewer.as_written(terms[:MOST_VIEWED], written, most), terms)
            for shown, terms in self._shown():
                # A row with an option in it has one more term to fit, and so needs as many fewer bits to fit by luck.
                allowance = most - (shown is not terms) * round_ * _ALLOWANCES[0][1]
                # Terms after a gap can confirm a rule that the rows, in which the gap spreads, do not.
                spare = None not in shown[1:-1] or self.series.has_wrong_term
                yield from self._all_scored(viewer.outermost(shown[:MOST_VIEWED], allowance, spare), terms)
                if len(shown) > 5 and not self.series.has_wrong_term:
                    late = viewer.rules((None, *shown[1:MOST_VIEWED]), 1, allowance - self.prices.of["surprise"])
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
        if not round_ and (self._evidence() < 2 * self.tuning.beyond_doubt):
            for shown, terms in self._shown():
                yield from (self._scored(guess, terms) for guess in guesser(shown))

    def _all_scored(self, guesses: Iterable[Guess], terms: Terms) -> Proposals:
        for bits, _, guess in sorted((self.occam * self.prices.bits(g.ledger), i, g) for i, g in enumerate(guesses)):
            if self.archive.best and bits > self.archive.best.bits + _RIVAL_BITS:
                return
            yield self._scored(guess, terms)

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
                self._search_frame(row, terms, order, first_index, skipped, self._work(round_) / len(shown) ** (row is not terms or len(self.readings) > 1))
        if len(terms := self.readings[0]) >= _SHORT and self._evidence() < self.tuning.beyond_doubt:
            # A triangle that is read by rows: the row and the place in it stand in for two inputs.
            places = [applied(name, INDEX) for name in ("triangle_row", "triangle_place")]
            rows = [(tuple(value_or_none(place, [n]) for place in places), term) for n, term in enumerate(terms)]
            self._search(rows, lambda rule: Guess(substituted(rule, lambda v: places[v.index]), first_index=0), terms, self._work(round_))
        return ()

    def _search_frame(self, row: Terms, terms: Terms, order: int, first_index: int, skipped: int, work: float) -> None:
        rows = [(inputs_at(row, i, first_index, order), row[i]) for i in range(order + skipped, len(row))]
        if sum(None not in (*inputs, output) for inputs, output in rows) >= 2 + 4 * skipped + 2 * (order > 2):
            self._search(rows, partial(Guess, first_index=first_index), terms, work)

    def _search(self, rows: Sequence[tuple[Row, Value]], guess: Callable[[Term], Guess], terms: Terms, work: float) -> None:
        examples = tuple(Example(inputs, output, "") for inputs, output in rows if None not in (*inputs, output))
        queries = tuple(inputs for inputs, output in rows if output is None and None not in inputs)
        problem = Problem((INDEX, *map(earlier, range(1, len(rows[0][0])))), NUMBER, examples, queries)
        frame = ExactTask(problem, self.space.grammar.space(problem.inputs, NUMBER), self.budget, most_work=work)
        try:
            explore(frame, self.budget)
        finally:  # what it found counts even if the time ran out
            for candidate in frame.archive.ranked()[:12]:
                self.archive.offer(self._scored(guess(candidate.term), terms))

    def _scored(self, guess: Guess, terms: Terms) -> Candidate | None:
        """On one reading of the terms."""
        filled, given = completed(guess.rule, terms, guess.first_index)
        known, order = [place for place, value in enumerate(terms) if value is not None], order_of(guess.rule)
        # The first terms are part of the rule, and each that it could have given but does not is a surprise.
        start = max((place + 1 for place in known if given[place] not in (None, terms[place])), default=0)
        listed = [place for place in range(known[-1] + 1) if place < start or given[place] is None]
        leading = next((i for i, place in enumerate(listed) if i != place), len(listed))
        covered: list[Value] = [terms[place] for place in known if place not in listed]
        surprises, answers = max(0, leading - order), self.series.answers(terms, filled)
        is_option = answers[0] in self.series.options
        spare = len(covered) - guess.fitted - sum(terms[place] is None for place in listed) + is_option
        if all(filled[place] is None for place, value in enumerate(terms) if value is None):
            return None
        if spare < 1 or not covered or surprises > 3 or leading >= len(covered) + order + (leading == 0):
            return None
        is_fractional = all(v.denominator == 1 for v in covered) and Fraction in map(type, filled) and not is_option
        facts: Ledger = (
            ("first term", leading), ("free terms", len(listed) - leading), ("surprise", surprises),
            ("first digits", sum(value_bits(filled[place] or 0, NUMBER) for place in listed)),
            ("index from 0", guess.first_index != 1), ("one term to spare", spare == 1),
            ("no term to spare", len(covered) <= sum(count for name, count in guess.ledger if name == "constants")),
            ("fraction for whole numbers", is_fractional), ("no answer", None in filled),
            ("ignoring how fractions are typed", self.series.is_unreduced and not self.series.as_typed(guess.rule, filled, guess.first_index)),
            ("fitted to an option", is_option and spare == 1),
            ("not an option", bool(self.series.options) and not is_option),
        )  # fmt: skip
        if self.series.has_wrong_term and surprises:
            return None
        if self.series.has_wrong_term and answers[0] is not None:
            if (right := filled[terms.index(None)]) in (None, answers[0]) or is_fractional:
                return None
            facts += (("slip", 1), ("digits", value_bits(right - answers[0], NUMBER)))
        if (term := self.space.admit(guess.rule, self.space.start)) is None or term.size > self.budget.max_size:
            return None
        own = min(filter(None, [guess.ledger, () if guess.fitted else self._spelling(term)]), key=self.prices.bits)
        evidence = self._beyond_luck(guess, term, covered) - self.prices.of["surprise"] * surprises
        if is_option:
            evidence += max(0.0, value_bits(answers[0], NUMBER) / 2 - math.log2(len(self.series.options)))
        evidence -= math.log2(len(self.readings))
        lists_too_many = len(covered) < leading - 1 and evidence < 3 * ENOUGH_EVIDENCE
        if lists_too_many or evidence <= HOPELESS / 2:
            return None
        initial = tuple(filled[: listed[-1] + 1] if listed else ())
        program = SequenceProgram(term, self.space, "a", first_index=guess.first_index, initial=initial)
        ledger = (*((name, self.occam * amount) for name, amount in own), *facts)
        return Candidate(
            term, self.prices.bits(ledger), 0.0, 0.0, answers, min(evidence, 0) if is_fractional else evidence,
            state=Account(program, guess, ledger, terms, filled),
        )  # fmt: skip

    def _spelling(self, term: Term) -> Ledger:
        operators = dict.fromkeys(part.operator.name for part in subterms(term) if isinstance(part, Call))
        return ("enumerated", 1), ("spelling", self.prior.bits(term)), *((name, 1) for name in operators)

    def _beyond_luck(self, guess: Guess, term: Term, covered: Sequence[Exact]) -> float:
        luck = self.prior.luck_bits(term)
        if guess.fitted:
            constants = sum(amount for name, amount in guess.ledger if name == "digits")
            luck = DISTINCT_SHARE * self.prices.bits(tuple(p for p in guess.ledger if p[0] != "digits")) + constants
        evidence = _listing_bits(covered) - self.occam * luck
        if spare := guess.spare:
            # The terms that algebra used prove nothing, however short the rule; the rest were predictions.
            predicted = _listing_bits(covered[-spare - 1 :]) - value_bits(covered[-spare - 1 :][0], NUMBER)
            shortened = _listing_bits(covered) - DISTINCT_SHARE * self.prices.bits(guess.ledger)
            evidence = max(evidence, min(predicted - self.tuning.algebra_luck, shortened))
        return evidence


def _listing_bits(terms: Sequence[Exact]) -> float:
    """Without a rule, they would be listed; or their steps would, if those are shorter."""
    # Decimals share their denominator, which is then told once.
    if (unit := math.lcm(*(term.denominator for term in terms))) > 1 and 1000 % unit == 0:
        terms = [int(term * unit) for term in terms]
    steps = [b - a for a, b in itertools.pairwise(terms)]
    by_steps = value_bits(terms[0], NUMBER) + data_bits(steps, NUMBER) if len(set(steps)) > 1 else math.inf
    return min(data_bits(terms, NUMBER), by_steps)
