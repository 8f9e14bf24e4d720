"""The sequence task: rules from algebra and from enumeration, all ranked alike."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

from induct.algebra.recurrences import MOST_ORDER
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
    INDEX,
    SequenceProgram,
    Terms,
    completed,
    earlier,
    inputs_at,
    order_of,
)
from induct.language.terms import Term
from induct.language.types import NUMBER
from induct.objectives.description import Prior, data_bits, value_bits
from induct.problem import Example, Problem
from induct.report.result import Result
from induct.sequences.guesses import Guess, interleaved_rules, recurrent_rules
from induct.sequences.result import sequence_result
from induct.sequences.tuning import SequenceTuning

# How many earlier terms an enumerated rule may use, where its index starts, and how many terms it may skip.
_VIEWS = ((0, 1, 0), (1, 1, 0), (2, 1, 0), (0, 0, 0), (0, 1, 1), (1, 1, 1), (3, 1, 0))
_MOST_WORK = 2e12


class SequenceTask(Task[Result]):
    """A candidate's key is its answers, and its state the whole program, with the terms that it starts from."""

    tuning: SequenceTuning

    def __init__(
        self, terms: Terms, grammar: Grammar, budget: Budget, occam: float = 1.0,
        tuning: SequenceTuning = SequenceTuning(),
    ) -> None:  # fmt: skip
        super().__init__(grammar.space([INDEX, *map(earlier, range(1, 4 * MOST_ORDER + 1))], NUMBER), tuning)
        self.terms, self.budget = terms, budget
        self.prior = Prior(grammar.space([INDEX, earlier(1), earlier(2)], NUMBER), occam=occam)

    def strategies(self) -> Sequence[Strategy]:
        # Algebra has said all that it can after one round.
        algebra = {
            "recurrences": recurrent_rules(self.terms, 1, self.budget.check),
            "interleaving": interleaved_rules(self.terms, 1, self.budget.check),
        }
        return [
            *(Strategy(name, lambda _, g=guesses: map(self._scored, g)) for name, guesses in algebra.items()),  # type: ignore[misc]
            Strategy("enumeration", self._enumerate),
        ]

    def score(self, term: Term) -> Candidate | None:
        return self._scored(Guess(term))

    def resume(self, start: WarmStart) -> Iterator[Candidate | None]:
        return (self._scored(Guess(term), first_index) for term in start.terms for first_index in (1, 0))

    def is_done(self) -> Reason | None:
        # A few terms cannot make any rule certain, so more search would not settle them.
        is_short = len(self.terms) < (12 if self.position > 1 or self.budget.is_hasty else 6)
        if self._evidence() > ENOUGH_EVIDENCE or (self.archive.best and is_short):
            return "solved"
        return "size" if self._work(self.position - 1) > _MOST_WORK else None

    def conclude(self, stop: Stop) -> Result:
        return sequence_result(self.terms, self.archive, stop)

    def _work(self, round_: int) -> float:
        return self.tuning.first_work * 5 ** min(round_, 20) / (3 if self.budget.is_hasty else 1)

    def _enumerate(self, round_: int) -> Sequence[Term]:
        for order, first_index, skipped in _VIEWS:
            if self.budget.is_hasty and self._evidence() > 0 and (order or skipped):
                raise Stopped("solved")
            if self._evidence() < self.tuning.beyond_doubt or self._may_be_shorter(order, skipped):
                self._search_view(order, first_index, skipped, self._work(round_))
        return ()

    def _may_be_shorter(self, order: int, skipped: int) -> bool:
        """A formula in n alone says more than a recurrence that is sure to be right."""
        return order == skipped == 0 and bool(self.archive.best and order_of(self.archive.best.term))

    def _evidence(self) -> float:
        return self.archive.best.evidence if self.archive.best else HOPELESS

    def _search_view(self, order: int, first_index: int, skipped: int, work: float) -> None:
        rows = [
            (inputs_at(self.terms, i, first_index, order), self.terms[i])
            for i in range(order + skipped, len(self.terms))
        ]
        examples = tuple(
            Example(inputs, output, "") for inputs, output in rows if None not in (*inputs, output)
        )
        if len(examples) < 2 + 4 * skipped + 2 * (order > 2):
            return
        queries = tuple(inputs for inputs, output in rows if output is None and None not in inputs)
        problem = Problem((INDEX, *map(earlier, range(1, order + 1))), NUMBER, examples, queries)
        view = ExactTask(
            problem, self.space.grammar.space(problem.inputs, NUMBER), self.budget, most_work=work
        )
        try:
            explore(view, self.budget)
        finally:  # what it found counts even if the time ran out
            for candidate in view.archive.ranked()[:12]:
                self.archive.offer(self._scored(Guess(candidate.term), first_index))

    def _scored(self, guess: Guess, first_index: int = 1) -> Candidate | None:
        term, spare, tuning = self.space.admit(guess.rule, self.space.start), guess.spare, self.tuning
        if term is None or term.size > self.budget.max_size:
            return None
        terms, start = completed(term, self.terms, first_index)
        covered = [value for value in self.terms[start:] if value is not None]
        if not covered or start > order_of(term) + 3 or start >= len(covered) + order_of(term) + (start == 0):
            return None
        # The first terms are part of the rule, and each that it could have given but does not is a surprise.
        given = sum(1 + 1.3 * value_bits(value, NUMBER) for value in terms[:start] if value is not None)
        surprise = tuning.surprise * max(0, start - order_of(term))
        answers = tuple(value for value, known in zip(terms, self.terms, strict=True) if known is None)
        bits = (
            min(self.prior.bits(term), self.prior.occam * guess.bits)
            + given
            + surprise
            + tuning.unanswered * (None in answers)
            + (first_index != 1)
        )
        evidence = data_bits(covered, NUMBER) - self.prior.luck_bits(term) - surprise
        if spare:
            # The terms that algebra used prove nothing, however short the rule; the rest were predictions.
            steps = [b - a for a, b in itertools.pairwise(covered[-spare - 1 :])] or covered
            predicted = min(data_bits(covered[-spare:], NUMBER), data_bits(steps, NUMBER))
            evidence = max(evidence, predicted - tuning.algebra_luck - surprise)
        if all(value.denominator == 1 for value in covered) and any(
            type(value) is Fraction for value in answers
        ):
            bits, evidence = bits + tuning.fractional, min(evidence, 0)
        lists_too_many = len(covered) < start - 1 and evidence < 3 * ENOUGH_EVIDENCE
        if lists_too_many or evidence <= HOPELESS / 2:
            return None
        program = SequenceProgram(
            term, self.space, "a", first_index=first_index, initial=tuple(terms[:start])
        )
        return Candidate(term, bits, 0.0, 0.0, answers, evidence, state=program)
