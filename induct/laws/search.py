"""The search for a law: rounds of closed-form scans and of growth, each with a larger library."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.bank.table import warm_up
from induct.driver import loop
from induct.driver.blas import one_blas_thread
from induct.driver.budget import Budget, WarmStart
from induct.driver.stops import Reason, Stop, Stopped
from induct.driver.task import Strategy, Task
from induct.driver.tuning import Tuning
from induct.language.terms import Term
from induct.laws.fitting import Law, fit
from induct.laws.formula import ONE, Apply, Node, Product, Sum, columns_of, free, walk
from induct.laws.growth import Growth, wrapped
from induct.laws.language import LawLanguage
from induct.laws.library import Effort, Library
from induct.laws.normal_form import normal
from induct.laws.pool import Pool
from induct.laws.products import Products
from induct.laws.rewrites import loosened, relaxed, removals
from induct.laws.sample import Sample
from induct.laws.scans import plain_view, scan
from induct.laws.snapping import rounded
from induct.laws.sums import weighted_sum
from induct.laws.units import Dimensions

_EFFORTS = (
    Effort(128, 1200, 12, 60),
    Effort(256, 4000, 30, 120),
    Effort(1024, 2500, 16, 160),
    Effort(192, 20_000, 60, 120),
    Effort(512, 8000, 24, 1200),
)
_BYTES_PER_FEATURE_VALUE = 160  # over all the matrices that are made from one bank
_MOST_DERIVED = 5


class LawSearch(Task[Reason]):
    in_floats = True

    def __init__(
        self, sample: Sample, language: LawLanguage, budget: Budget, dimensions: Dimensions | None,
        starts: Sequence[Node] = (), is_form: bool = False,
    ) -> None:  # fmt: skip
        """With `is_form`, only the holes of the starting formulas may change."""
        super().__init__(language.space, Tuning())
        self.sample, self.language, self.budget, self.dimensions = sample, language, budget, dimensions
        self.starts, self.is_form = starts, is_form
        self.pool = Pool(sample, language, budget, dimensions)
        self._grown: dict[str, int] = {}
        self.round = self._improved_in = 0
        self._best_bits = np.inf
        self._hints: list[Node] = []

    def run(self, first_round: int = 0) -> Reason:
        self.round = self._improved_in = first_round
        self.pool.on_best = self._on_best
        return loop.run(self, self.budget)

    def strategies(self) -> Sequence[Strategy]:
        return [Strategy("rounds", self._propose)]

    def score(self, term: Term) -> None:
        return None

    def is_done(self) -> Reason:
        return "solved"

    def conclude(self, stop: Stop) -> Reason:
        return stop.reason

    def _propose(self, _: int) -> Sequence[Term]:
        with np.errstate(all="ignore"):
            self._begin()
            if not self.is_form or any(isinstance(node, Sum) for _, node in walk(self.starts[0])):
                any(self._is_explained() for _ in self._rounds(self.round))
        return ()

    def _rounds(self, first: int) -> Iterator[None]:
        """The first lap's rounds build on each other. Those of a later lap are units, which start alike."""
        for self.round in range(first, len(_EFFORTS)):
            self._do_round()
            yield
        for start in itertools.count(max(first, len(_EFFORTS)), len(_EFFORTS)):
            lap, rounds = self._lap(), range(start, start + len(_EFFORTS))
            if self.budget.executor.client is None:
                gains: Iterable[_Gains] = (lap.do_round(number, self.budget) for number in rounds)
            else:
                # A worker stops a little early, so that what it has found gets back in time.
                seconds = max(0.9 * (self.budget.seconds - self.budget.elapsed) - 0.1, 0.01)
                jobs = (
                    (number, seconds, self.budget.max_size, self.budget.memory, self.budget.seed)
                    for number in rounds
                )
                gains = self.budget.executor.map_remotely(
                    _do_remotely, jobs, self.budget.check, self.budget.executor.shipped(lap)
                )
            for self.round, gain in zip(rounds, gains, strict=True):
                self._take(gain.laws)
                self._grown |= gain.grown
                self._hints, self.budget.candidates = gain.hints, self.budget.candidates + gain.candidates
                if gain.stop and self.budget.executor.client is None:
                    raise Stopped(gain.stop)
                self.budget.check()
                yield

    def _do_round(self) -> None:
        library, best = self._library(), self.pool.best
        if not self.is_form:
            is_noise_left = bool(
                self.round and best and not best.misfit.is_nil and not self._has_pattern(best)
            )
            with suppress(*NUMERICAL_FAILURES):  # of the features that the scans share
                self._hints = scan(self.pool, library, self.round, is_noise_left)
        self._grow(library, 10 if self.round else 7)

    def _lap(self) -> "_Lap":
        return _Lap(
            self.sample.take(slice(None)), self.language, self.dimensions, self.is_form, self._gains(None)
        )

    def _gains(self, stop: Reason | None, candidates: int = 0) -> "_Gains":
        laws = (*filter(None, [self.pool.best]), *self.pool.front(3), *self.pool.ranked()[:40])
        return _Gains(
            list({law.formula.key: law.formula for law in laws}.values()),
            dict(self._grown),
            self._hints,
            candidates,
            stop,
        )

    def _take(self, formulas: Sequence[Node]) -> None:
        for formula in formulas:
            if law := fit(formula, self.sample, 0):
                self.pool.add(law)

    def standing(self) -> WarmStart:
        laws = filter(None, [self.pool.best, *self._leaders()] if self.pool.best else [])
        return WarmStart(tuple(filter(None, (self.language.term(law.formula) for law in laws))), self.round)

    def _begin(self) -> None:
        sample = self.sample
        for scale in sample.scales if not self.is_form else ():
            sample.scale = scale
            if law := fit(Sum([Product(free(np.median(sample.y)))]), sample):
                self.pool.add(law)
        sample.scale, sample.kept = sample.scales[0], None
        self._take([normal(start) for start in self.starts if not self.is_form])  # however short the time
        self.pool.offer_all(self.starts, keep=len(self.starts))
        if self.is_form or not sample.inputs:
            return
        library = Library(sample, self.language, sample.inputs, (), _EFFORTS[2], self.budget, None)
        for scale in reversed(sample.scales):
            sample.scale = scale
            self.pool.forget_fits()
            self.pool.offer_all(Products(plain_view(library), library).monomial())
        sample.scale = sample.scales[0]
        if len(sample.inputs) < len(sample) - 2:
            with suppress(*NUMERICAL_FAILURES):
                self.pool.offer_all([weighted_sum(plain_view(library), library, sample.inputs)])
        if self.pool.best:
            sample.assume(self.pool.best.misfit)

    def _on_best(self, law: Law) -> None:
        if law.bits < self._best_bits - 3:
            self._improved_in, self._best_bits = self.round, law.bits
        self.sample.assume(law.misfit)
        # A long sum can match any smooth curve to the last digit, so only a short law ends the search.
        is_short = law.form_bits + 15 * len(law.values) < 110 + 50 * self.round + 5 * len(self.sample.inputs)
        if law.misfit.is_nil and is_short:
            raise Stopped("solved")

    def _is_explained(self) -> bool:
        """Whether enough rounds have passed without a gain. The longer the law, the likelier a shorter."""
        best = self.pool.best
        if best is None or not self.sample.inputs:
            return not self.sample.inputs
        idle_rounds = self.round - self._improved_in
        if best.misfit.is_nil:
            return idle_rounds >= 1
        if self.budget.is_hasty and not self._has_pattern(best):
            return True
        is_monomial = best.formula.key.count("(") == 1 and "+" not in best.formula.key
        patience = (
            0
            if is_monomial and columns_of(best.formula)
            else 1 + int(best.length > 55) + int(best.length > 85)
        )
        return idle_rounds >= patience + 4 * self._has_pattern(best)

    def _has_pattern(self, law: Law) -> bool:
        """Whether rows that are close in the law's inputs, or in any one input, have like errors."""
        errors = law.misfit.scale.errors(law.tape.forward(law.values)[0])
        ranks = np.array([column.argsort().argsort() for column in self.sample.columns], np.float32)
        points = ranks[sorted(columns_of(law.formula)) or slice(None)]
        distances = (points**2).sum(axis=0) - 2 * points.T @ points + np.diag(np.full(len(errors), np.inf))
        signs = np.sign(errors - np.median(errors))
        pairs = [
            (signs, signs[distances.argmin(axis=1)]),
            *((signs[o][1:], signs[o][:-1]) for o in ranks.argsort(axis=1)),
        ]
        return any(one @ other > 4 * np.sqrt(len(signs)) for one, other in pairs)

    def _library(self) -> Library:
        lap, turn = divmod(self.round, len(_EFFORTS))
        effort = _EFFORTS[turn]
        room = self.budget.memory // _BYTES_PER_FEATURE_VALUE // min(effort.rows, len(self.sample))
        effort = effort._replace(features=max(50, min(int(effort.features * 1.6**lap), room, 200_000)))
        inputs, derived = self.sample.inputs, list(self._hints)
        if self.round:
            leaders = [law.formula for law in self._leaders()]
            used = set().union(*map(columns_of, leaders))
            if self.round % 2 and used:
                inputs = [v for v in inputs if v.column in used]
            derived = [*derived[:2], *(part for formula in leaders for part in _parts(formula))]
        if self.dimensions:
            derived = [*self.dimensions.monomials(self.sample.inputs)[1], *derived]
        derived = list(
            {node.key: node for node in derived if len(node.key) > 12 and len(node.key) < 70}.values()
        )
        return Library(
            self.sample, self.language, inputs, derived[:_MOST_DERIVED], effort, self.budget, self.dimensions
        )

    def _lengths(self) -> list[float]:
        """On clean data a long sum always fits better than a short law that is one step from exact.

        So the laws to build on are the best under each of several limits of length.
        """
        used = max((len(columns_of(law.formula)) for law in self.pool.front()[:8]), default=1)
        best = self.pool.best
        longest = best.length + 20 if best and columns_of(best.formula) else np.inf
        return [min(limit + 8 * used + 3 * self.round, longest) for limit in (45, 28, 65, 36, 95)]

    def _leaders(self) -> list[Law]:
        ranked = self.pool.ranked()
        return [
            law
            for limit in self._lengths()[::2]
            for law in [law for law in ranked if law.length <= limit][:1]
        ]

    def _grow(self, library: Library, count: int) -> None:
        for limit in itertools.islice(itertools.cycle(self._lengths()), count):
            short = [law for law in self.pool.ranked() if law.length <= limit]
            # A law that fits as one already grown did is the same idea in other words.
            grown = np.array([law.misfit.bits for law in short if law.formula.key in self._grown])
            fresh = (
                law for law in short if not (np.abs(grown - law.misfit.bits) < 1.5).any() or law is short[0]
            )
            due = (
                law
                for law in fresh
                if self._grown.get(law.formula.key, -9) < (self.round - 1 if law is short[0] else -1)
            )
            if law := next(due, None):
                self._grown[law.formula.key] = self.round
                with suppress(*NUMERICAL_FAILURES):
                    self._grow_one(law, library)

    def _grow_one(self, law: Law, library: Library) -> None:
        pool, sample = self.pool, self.sample
        loose = normal(loosened(law.formula))
        variants = [loose, rounded(law)]
        if self.language.has("power"):
            variants += [relaxed(law.formula, sample, widen) for widen in (False, True)]
        pool.offer_all(
            itertools.chain(variants, () if self.is_form else wrapped(law.formula, library)), keep=2
        )
        pool.offer_all(Growth(loose, library).proposals(4))
        if len(variants) > 2 and (widened := fit(variants[3 if len(sample.inputs) < 12 else 2], sample, 6)):
            pool.offer_all(Growth(widened.formula, library).proposals(2), keep=2)
        smaller = [
            (fitted, path)
            for formula, path in removals(loose, library.columns)
            if (fitted := self._refitted(formula))
        ]
        smaller.sort(key=lambda pair: pair[0].bits)
        pool.offer_all([fitted.formula for fitted, _ in smaller[:2]], keep=1)
        for fitted, path in smaller[:3]:
            pool.offer_all(Growth(fitted.formula, library, only=path).proposals(1), keep=1)

    def _refitted(self, formula: Node) -> Law | None:
        self.budget.check()
        return fit(formula, self.sample, 3)


class _Gains(NamedTuple):
    """The state of a search, as far as another needs it."""

    laws: list[Node]
    grown: dict[str, int]
    hints: list[Node]
    candidates: int
    stop: Reason | None


class _Lap(NamedTuple):
    sample: Sample
    language: LawLanguage
    dimensions: Dimensions | None
    is_form: bool
    start: _Gains

    def do_round(self, number: int, budget: Budget) -> _Gains:
        search = LawSearch(
            self.sample.take(slice(None)), self.language, budget, self.dimensions, is_form=self.is_form
        )
        search.round, search._grown, search._hints = number, dict(self.start.grown), self.start.hints
        search.pool.on_best = search._on_best
        before, stop = budget.candidates, None
        try:
            search._take(self.start.laws)
            search._do_round()
        except Stopped as stopped:
            stop = stopped.reason if stopped.reason != "solved" else None
        candidates, budget.candidates = budget.candidates - before, before
        return search._gains(stop, candidates)


def _do_remotely(lap: _Lap, job: tuple[int, float, int, int, int]) -> _Gains:
    number, seconds, max_size, memory, seed = job
    warm_up()
    with one_blas_thread(), np.errstate(all="ignore"):
        return lap.do_round(number, Budget(seconds, 1, max_size, memory, seed))


def _parts(formula: Node) -> Iterator[Node]:
    """The brackets, functions and functions' operands in a formula, without their outer scale."""
    for path, node in walk(formula):
        if isinstance(node, Sum) and path:
            yield Sum([Product(ONE, node.terms[0].factors)]) if len(node.terms) == 1 else node
        elif isinstance(node, Apply) and "#" not in node.key:
            yield node
