"""Checks each program that the search proposes, and weighs those that fit against each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from induct.language.columns import Columns
from induct.language.terms import Call, Term, value_or_none
from induct.language.types import TEXT, Integers, Value
from induct.objectives.description import Prior, data_bits
from induct.problem import Example, Problem, Row

_CHECKED_PLAINLY = 48
ENOUGH_EVIDENCE = 5.0  # bits: odds of 32 to 1 against luck
ENOUGH_WEIGHT = 0.9
HOPELESS = -12.0  # a program this much longer than the outputs only memorises them


@dataclass(frozen=True)
class Fit:
    term: Term
    bits: float
    evidence: float  # the bits by which it beats luck
    predictions: tuple[Value, ...]  # on the queries, or on probes where there are none


@dataclass(frozen=True)
class Miss:
    term: Term
    bits: float
    evidence: float
    missed: tuple[int, ...]


class Ranking:
    def __init__(self, problem: Problem, prior: Prior, columns: Columns, probes: Sequence[Row]) -> None:
        self.problem, self.prior, self.columns, self.probes = problem, prior, columns, probes
        self.inputs = columns.encode_inputs(problem.inputs, [example.inputs for example in problem.examples])
        self.target = columns.book(problem.output).encode(example.output for example in problem.examples)
        typed = [v.index for v in problem.inputs if not v.implied]
        distinct = {tuple(e.inputs[i] for i in typed) or e.inputs: e.output for e in problem.examples}
        self._distinct = len(distinct)
        self.data_bits = data_bits(list(distinct.values()), problem.output)
        # Rearranging a text takes a long program, and even one example says a lot about which.
        self._least_evidence = (
            -math.inf if problem.is_specification else HOPELESS * (4 if problem.output == TEXT else 1)
        )
        self.best: Fit | None = None
        self.frontier: dict[int, Miss] = {}  # by size, the program that misses fewest
        self._fits: dict[tuple[Value, ...], Fit] = {}
        self._offered: set[Term] = set()
        self._is_convincing: bool | None = None

    def missed_by(self, term: Term) -> Integers:
        examples = self.problem.examples
        if len(examples) > _CHECKED_PLAINLY:
            columns = self.columns.fork()
            columns.keeps_huge = True
            missed = np.flatnonzero(columns.evaluate(term, self.inputs) != self.target)
            self.columns.join(columns)
            if len(missed):
                return missed
        self.columns.work += 1500 * term.size * min(len(examples), _CHECKED_PLAINLY)
        plainly = enumerate(examples[:_CHECKED_PLAINLY])
        return np.array([i for i, e in plainly if value_or_none(term, e.inputs) != e.output], np.int64)

    def offer(self, term: Term) -> Integers:
        """Returns the examples that it misses."""
        if term in self._offered:
            return np.empty(0, np.int64)
        self._offered.add(term)
        bits, predictions = self.prior.bits(term), self.problem.answers(term, self.probes)
        if None in predictions and self.problem.queries:
            bits += 8  # whoever asks expects an answer
        self.columns.work += 8000 * term.size
        if predictions in self._fits and self._fits[predictions].bits <= bits:
            return np.empty(0, np.int64)
        missed = self.missed_by(term)
        share = len(missed) / len(self.target)
        evidence = (
            self.data_bits * (1 - share)
            - self.prior.luck_bits(term)
            - len(missed) * math.log2(len(self.target))
        )
        if len(missed) or evidence > self._least_evidence:
            self._is_convincing = None
            known = self.frontier.get(term.size)
            if known is None or (len(missed), bits) < (len(known.missed), known.bits):
                self.frontier[term.size] = Miss(term, bits, evidence, tuple(missed.tolist()))
            if not len(missed):
                fit = self._fits[predictions] = Fit(term, bits, evidence, predictions)
                if self.best is None or bits < self.best.bits:
                    self.best = fit
        return missed

    def weighted(self) -> list[tuple[Fit, float]]:
        """The best program for each way of predicting, with its posterior weight; the heaviest first."""
        fits = sorted(self._fits.values(), key=lambda fit: fit.bits)
        return list(zip(fits, posterior([fit.bits for fit in fits]), strict=True))

    def leaders(self) -> tuple[Term, ...]:
        nearest = self.nearest()
        return (*(fit.term for fit, _ in self.weighted()[:8]), *([nearest.term] if nearest else []))

    def nearest(self) -> Miss | None:
        """The rule with exceptions that explains most."""
        misses = [miss for miss in self.frontier.values() if 0 < len(miss.missed) <= len(self.target) / 2]
        return max(misses, key=lambda miss: miss.evidence, default=None)

    def _is_branching_confirmed(self, term: Term, examples: Sequence[Example]) -> bool:
        """However long the outputs, a test shows only which examples go which way, and that may be luck."""
        if not isinstance(term, Call) or not term.operator.chooses:
            return True
        test, *branches = term.operands
        sides: tuple[list[Example], list[Example]] = ([], [])
        for example in examples:
            sides[term.operator.function(value_or_none(test, example.inputs), 0, 1)].append(example)
        bits = math.log2(math.comb(len(examples), len(sides[0])))
        is_confirmed = min(map(len, sides)) > 1 and bits > self.prior.luck_bits(test) + 2
        return is_confirmed and all(map(self._is_branching_confirmed, branches, sides))

    def is_convincing(self) -> bool:
        if self._is_convincing is None:
            self._is_convincing = self._convinces()
        return self._is_convincing

    def _convinces(self) -> bool:
        if self.best is None or self.best.evidence < ENOUGH_EVIDENCE or self._distinct < 2:
            return self.best is not None and self.problem.is_whole_truth_table
        # That it fails on inputs like the examples' shows a case which they leave open.
        if not self.problem.queries and self.best.predictions.count(None) > max(2, len(self.probes) / 4):
            return False
        if not self._is_branching_confirmed(self.best.term, self.problem.examples[:200]):
            return False
        nearest = self.nearest()
        return self.weighted()[0][1] >= ENOUGH_WEIGHT and not (
            nearest and nearest.evidence > self.best.evidence
        )


def posterior(bits: Sequence[float]) -> list[float]:
    least = min(bits, default=0.0)
    odds = [2 ** (least - length) for length in bits]
    total = sum(odds)
    return [chance / total for chance in odds]
