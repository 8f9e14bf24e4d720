"""The search for a law: rounds of closed-form scans and of growth, each with a larger library."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from induct.engine.budget import Budget, Reason, Standing, Stopped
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
from induct.laws.snapping import rounded
from induct.laws.sums import pair_products, ratios, sparse_sums, weighted_sum
from induct.laws.units import Dimensions
from induct.laws.views import View, outer_views

_EFFORTS = (
    Effort(128, 1200, 12, 60),
    Effort(256, 4000, 30, 120),
    Effort(1024, 2500, 16, 160),
    Effort(192, 20_000, 60, 120),
    Effort(512, 8000, 24, 1200),
)
_BYTES_PER_FEATURE_VALUE = 160  # over all the matrices that are made from one bank
_MOST_DERIVED = 5


class LawSearch:
    def __init__(
        self, sample: Sample, language: LawLanguage, budget: Budget, dimensions: Dimensions | None,
        starts: Sequence[Node] = (), is_form: bool = False,
    ) -> None:  # fmt: skip
        """With `is_form`, only the holes of the starting formulas may change."""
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
        self.budget.follow(self.language.space, self._standing, in_floats=True)
        try:
            with np.errstate(all="ignore"):
                self._begin()
                if self.is_form and not any(isinstance(node, Sum) for _, node in walk(self.starts[0])):
                    return "solved"
                for self.round in itertools.count(first_round):
                    library = self._library()
                    if not self.is_form:
                        self._scan(library)
                    self._grow(library, 10 if self.round else 7)
                    if self._is_explained():
                        break
        except Stopped as stop:
            return stop.reason
        except KeyboardInterrupt:
            return "interrupted"
        return "solved"

    def _standing(self) -> Standing:
        laws = filter(None, [self.pool.best, *self._leaders()] if self.pool.best else [])
        return Standing(tuple(filter(None, (self.language.term(law.formula) for law in laws))), self.round)

    def _begin(self) -> None:
        sample = self.sample
        for scale in sample.scales if not self.is_form else ():
            sample.scale = scale
            if law := fit(Sum([Product(free(np.median(sample.y)))]), sample):
                self.pool.add(law)
        sample.scale, sample.kept = sample.scales[0], None
        self.pool.offer_all(self.starts, keep=len(self.starts))
        if self.is_form or not sample.inputs:
            return
        library = Library(sample, self.language, sample.inputs, (), _EFFORTS[2], self.budget, None)
        for scale in reversed(sample.scales):
            sample.scale = scale
            self.pool.forget_fits()
            self.pool.offer_all(Products(self._view(library), library).monomial())
        sample.scale = sample.scales[0]
        if len(sample.inputs) < len(sample) - 2:
            self.pool.offer_all([weighted_sum(self._view(library), library, sample.inputs)])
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

    def _view(self, library: Library) -> View:
        return View(self.sample.y[: library.rows], self.sample.weights[: library.rows], lambda node: node)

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

    def _scan(self, library: Library) -> None:
        offer, language = self.pool.offer_all, self.language
        firsts, depth = (32, 28) if self.round == 0 else (64, 36)
        if (
            self.round
            and self.pool.best
            and not self.pool.best.misfit.is_nil
            and not self._has_pattern(self.pool.best)
        ):
            depth = 7  # what is left is noise, which no number of terms will explain
        products = Products(self._view(library), library)
        factors, self._hints = products.divisors()
        if self.dimensions:
            factors = self.dimensions.monomials(self.sample.inputs)[0] + factors
        if self.round == 0:
            library.derived = [*library.derived, *(hint for hint in self._hints[:4] if len(hint.key) > 12)]
        offer(products.with_factors(firsts))
        offer(sparse_sums(self._view(library), library, library.terms, firsts, depth))
        offer(Products(self._view(library), library).with_exponential(library.terms, firsts))
        offer(Products(self._view(library), library).with_tuned_factor(5))
        offer(pair_products(self._view(library), library), keep=2)
        powers = [
            p for p, needs in ((1, "add"), (-1, "div"), (2, "sqrt"), (-2, "sqrt")) if language.has(needs)
        ]
        for factor in [None, *factors[: 1 + (self.round > 0)]]:
            plain = self._view(library)
            plain = plain.over(factor, library.values(factor)) if factor else plain
            for power in powers[factor is None :]:
                if (view := plain if power == 1 else plain.raised(power)).is_usable:
                    offer(sparse_sums(view, library, library.terms, firsts // 2, depth), keep=1)
            if language.has("div") and self.round in (0, 2) and plain.is_usable:
                offer(ratios(plain, library, 60), keep=2)
        offer(
            Products(self._view(library), library).with_exponential(
                library.low_monomials, firsts, with_powers=False
            ),
            keep=1,
        )
        for features in library.dictionaries():
            offer(sparse_sums(self._view(library), library, features, 64, 4))
            offer(Products(self._view(library), library).with_exponential(features, firsts), keep=1)
        for view in (
            outer_views(self._view(library), language) if self.round in (0, 1) or self.round % 5 == 3 else ()
        ):
            inner = Products(view, library)
            offer(itertools.chain(inner.monomial(), inner.with_factors(firsts // 2)), keep=1)
            if self.round == 0:
                offer(inner.with_exponential(library.low_monomials, firsts, with_powers=False), keep=2)
            if self.round == 1:
                offer(inner.with_exponential(library.terms, firsts // 2), keep=1)
                offer(sparse_sums(view, library, library.terms, firsts // 2, 6), keep=1)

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


def _parts(formula: Node) -> Iterator[Node]:
    """The brackets, functions and functions' operands in a formula, without their outer scale."""
    for path, node in walk(formula):
        if isinstance(node, Sum) and path:
            yield Sum([Product(ONE, node.terms[0].factors)]) if len(node.terms) == 1 else node
        elif isinstance(node, Apply) and "#" not in node.key:
            yield node
