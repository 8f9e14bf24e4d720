"""The laws found so far, ranked by description length."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.driver.budget import Budget
from induct.laws.fitting import Law, fit
from induct.laws.formula import Apply, Node
from induct.laws.language import LawLanguage
from induct.laws.normal_form import normal
from induct.laws.poles import PoleFinder
from induct.laws.rewrites import loosened
from induct.laws.sample import Sample
from induct.laws.snapping import tidied
from induct.laws.units import Dimensions

_BITS_PER_UNIT = 8  # for each constant that has to carry units


class Pool:
    def __init__(
        self, sample: Sample, language: LawLanguage, budget: Budget, dimensions: Dimensions | None
    ) -> None:
        self.sample, self.language, self.budget, self.dimensions = sample, language, budget, dimensions
        self.laws: dict[str, Law] = {}
        self.best: Law | None = None  # of those that may be shown
        self.on_best: Callable[[Law], None] = lambda _: None
        self._poles = PoleFinder(sample, budget.seed)
        self._most_numbers = 10 + min(len(sample.inputs), 30)
        self._fitted: dict[str, int] = {}
        self._front: list[Law] = []

    def ranked(self) -> list[Law]:
        return sorted(self.laws.values(), key=lambda law: law.bits)

    def front(self, depth: int = 1) -> list[Law]:
        """The laws that fewer than `depth` shorter ones fit better than, shortest first."""
        kept: list[Law] = []
        leading: list[float] = []
        for law in sorted(self.laws.values(), key=lambda law: (law.length, law.misfit.bits)):
            # A law that a shorter one matches is the same idea with something idle added.
            is_new = all(abs(law.misfit.bits - other) > 2 for other in leading)
            if is_new and (len(leading) < depth or law.misfit.bits < leading[-1]):
                kept.append(law)
                leading = sorted([*leading, law.misfit.bits])[:depth]
        return kept

    def offer_all(self, formulas: Iterable[Node], keep: int = 3) -> None:
        """Fits them all, and tidies the few that come nearest to the front."""
        laws = []
        with suppress(*NUMERICAL_FAILURES):  # of the scan that is making them
            for formula in formulas:
                if law := self.fitted(formula):
                    laws.append(law)
                    if law.misfit.is_nil:
                        self.add(tidied(laws.pop(), self.sample, self.budget.check))
        for rank, law in enumerate(sorted(laws, key=self._lag)):
            promising = rank < keep and self._lag(law) < 0.03 * len(self.sample) + 2
            self.add(tidied(law, self.sample, self.budget.check) if promising else law)

    def _lag(self, law: Law) -> float:
        """How much worse it fits than the best law of the length that tidying might bring it to."""
        hoped = law.length - 0.35 * law.length * min(1, len(law.values) / 4)
        idle = int((law.digit_bits < 2.5).sum())
        rivals = (other.misfit.bits for other in self._front if other.length <= hoped - 8 * idle)
        return law.misfit.bits - min(rivals, default=math.inf)

    def fitted(self, formula: Node) -> Law | None:
        """None for a formula that was fitted already, unless a new start might end elsewhere."""
        self.budget.check()
        formula = normal(formula)
        self._fitted[formula.key] = times = self._fitted.get(formula.key, 0) + 1
        if times > (3 if "#" in formula.key[2:] else 1) or formula.key.count("#") > self._most_numbers + 8:
            return None
        law = fit(formula, self.sample, 8)
        if law and not law.has_converged and self._lag(law) < 0.5 * len(self.sample):
            law = fit(law.formula, self.sample, 60 if len(law.values) < 7 else 15) or law
        return law

    def add(self, law: Law) -> None:
        known = self.laws.get(law.formula.key)
        if len(law.values) > self._most_numbers or (known and known.misfit.bits < law.misfit.bits + 0.01):
            return
        if self.dimensions and (units := self.dimensions.of_constants(law.formula)):
            law = replace(law, form_bits=law.form_bits + _BITS_PER_UNIT * sum(unit.any() for unit in units))
        self.laws[law.formula.key] = law
        if not any(
            other.length <= law.length and other.misfit.bits <= law.misfit.bits for other in self._front
        ):
            self._front = self.front()
        if (self.best is None or law.bits < self.best.bits) and (shown := self.presentable(law)):
            if self.best is None or shown.bits < self.best.bits:
                self.best = self.laws[shown.formula.key] = shown
                self.on_best(shown)

    def presentable(self, law: Law) -> Law | None:
        """The law, if the grammar can write it and it keeps to the size, the units and the range of the data."""
        if len(law.values) >= max(2, len(self.sample) - 1):
            return None
        if self.dimensions and self.dimensions.of_constants(law.formula) is None:
            # A constant that happens to be near a simple number may yet be the one that carries units.
            loose = fit(loosened(law.formula), self.sample)
            if loose is None or (units := self.dimensions.of_constants(loose.formula)) is None:
                return None
            law = replace(
                loose, form_bits=loose.form_bits + _BITS_PER_UNIT * sum(unit.any() for unit in units)
            )
        term = self.language.term(law.formula)
        is_users = isinstance(law.formula, Apply)  # whose poles are the user's own choice
        return (
            law
            if term and term.size <= self.budget.max_size and (is_users or self._poles.is_safe(law))
            else None
        )

    def forget_fits(self) -> None:
        self._fitted.clear()
