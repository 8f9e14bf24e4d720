"""Gathers rules for a sequence from algebra and from enumeration, and ranks them all alike."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction

from induct.algebra.recurrences import MOST_ORDER
from induct.engine.budget import STOPS, Budget, Reason, Standing
from induct.engine.exact import ExactSearch
from induct.engine.ranking import ENOUGH_EVIDENCE, HOPELESS
from induct.language.grammar import Grammar
from induct.language.terms import Term
from induct.language.types import NUMBER, Exact
from induct.objectives.description import Prior, data_bits, value_bits
from induct.problem import Example, Problem
from induct.sequences.guesses import Guess, guesses
from induct.sequences.rules import INDEX, Terms, completed, earlier, inputs_at, order_of

# How many earlier terms an enumerated rule may use, where its index starts, and how many terms it may skip.
_SEARCHES = ((0, 1, 0), (1, 1, 0), (2, 1, 0), (0, 0, 0), (0, 1, 1), (1, 1, 1), (3, 1, 0))
_FIRST_WORK = 2.5e7
_BEYOND_DOUBT = 20.0  # bits of evidence


@dataclass(frozen=True)
class Rule:
    term: Term
    first_index: int
    terms: list[Exact | None]  # with the gaps filled
    start: int  # the place from which the rule holds
    bits: float
    evidence: float


class SequenceSearch:
    def __init__(self, terms: Terms, grammar: Grammar, budget: Budget, occam: float = 1.0) -> None:
        self.terms, self.grammar, self.budget = terms, grammar, budget
        self.space = grammar.space([INDEX, *map(earlier, range(1, 4 * MOST_ORDER + 1))], NUMBER)
        self.prior = Prior(grammar.space([INDEX, earlier(1), earlier(2)], NUMBER), occam=occam)
        self.round = 0
        self.rules: dict[tuple[Exact | None, ...], Rule] = {}

    def ranked(self) -> list[Rule]:
        return sorted(self.rules.values(), key=lambda rule: rule.bits)

    def run(self, start: Standing = Standing()) -> Reason:
        self.budget.follow(
            self.space, lambda: Standing(tuple(rule.term for rule in self.ranked()[:8]), self.round)
        )
        self.round = start.position
        try:
            for term, first_index in itertools.product(start.terms, (1, 0)):
                self._offer(Guess(term, 0, math.inf), first_index)
            for guess in guesses(self.terms, 1, self.budget.check):
                self._offer(guess, 1)
            while True:
                work = _FIRST_WORK * 5**self.round / (3 if self.budget.is_hasty else 1)
                for order, first_index, skipped in _SEARCHES:
                    if self.budget.is_hasty and self._evidence() > 0 and (order or skipped):
                        return "solved"
                    if self._evidence() < _BEYOND_DOUBT or self._may_be_shorter(order, skipped):
                        self._enumerate(order, first_index, skipped, work)
                # A few terms cannot make any rule certain, so more search would not settle them.
                is_short = len(self.terms) < (12 if self.round or self.budget.is_hasty else 6)
                self.round += 1
                if self._evidence() > ENOUGH_EVIDENCE or (self.rules and is_short):
                    return "solved"
                if work > 2e12:
                    return "size"
        except STOPS as stop:
            return self.budget.reason_for(stop)

    def _may_be_shorter(self, order: int, skipped: int) -> bool:
        """A formula in n alone says more than a recurrence that is sure to be right."""
        return order == skipped == 0 and order_of(self.ranked()[0].term) > 0

    def _evidence(self) -> float:
        return self.ranked()[0].evidence if self.rules else HOPELESS

    def _enumerate(self, order: int, first_index: int, skipped: int, work: float) -> None:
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
        outcome = ExactSearch(problem, self.grammar.space(problem.inputs, NUMBER), self.budget, work).run()
        for fit, _ in outcome.ranking.weighted()[:12]:
            self._offer(Guess(fit.term, 0, math.inf), first_index)
        outcome.pass_on_stop()

    def _offer(self, guess: Guess, first_index: int) -> None:
        term, spare = self.space.admit(guess.rule, self.space.start), guess.spare
        if term is None or term.size > self.budget.max_size:
            return
        terms, start = completed(term, self.terms, first_index)
        covered = [value for value in self.terms[start:] if value is not None]
        if not covered or start > order_of(term) + 3 or start >= len(covered) + order_of(term) + (start == 0):
            return
        # The first terms are part of the rule, and each that it could have given but does not is a surprise.
        given = sum(1 + 1.3 * value_bits(value, NUMBER) for value in terms[:start] if value is not None)
        surprise = 4 * max(0, start - order_of(term))
        answers = tuple(value for value, known in zip(terms, self.terms, strict=True) if known is None)
        bits = (
            min(self.prior.bits(term), self.prior.occam * guess.bits)
            + given
            + surprise
            + 20 * (None in answers)
            + (first_index != 1)
        )
        evidence = data_bits(covered, NUMBER) - self.prior.luck_bits(term) - surprise
        if spare:
            # The terms that algebra used prove nothing, however short the rule; the rest were predictions.
            steps = [b - a for a, b in itertools.pairwise(covered[-spare - 1 :])] or covered
            evidence = max(
                evidence, min(data_bits(covered[-spare:], NUMBER), data_bits(steps, NUMBER)) - 8 - surprise
            )
        if all(value.denominator == 1 for value in covered) and any(
            type(value) is Fraction for value in answers
        ):
            bits, evidence = bits + 8, min(evidence, 0)
        if len(covered) < start - 1 and evidence < 3 * ENOUGH_EVIDENCE:
            return  # it lists more terms than it explains
        if evidence > HOPELESS / 2 and (answers not in self.rules or bits < self.rules[answers].bits):
            self.rules[answers] = Rule(term, first_index, terms, start, bits, evidence)
