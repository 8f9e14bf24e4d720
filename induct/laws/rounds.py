"""A round of the search for a law: the library that its strategies share, and the laws that they build on."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.laws.formula import ONE, Apply, Node, Product, Sum, columns_of, node_count, walk
from induct.laws.library import Effort, Library
from induct.laws.population import Population
from induct.laws.products import Products
from induct.laws.views import View

# A lap of rounds. Each spends its work in another way, and each further lap has more features.
EFFORTS = (
    Effort(128, 1200, 12, 60),
    Effort(256, 4000, 30, 120),
    Effort(1024, 2500, 16, 160),
    Effort(192, 20_000, 60, 120),
    Effort(512, 8000, 24, 1200),
)
_BYTES_PER_FEATURE_VALUE = 160  # over all the matrices that are made from one bank
_NODES_OF_A_POWER = 3  # of one input, which every library has anyway


class Round:
    def __init__(self, population: Population, number: int) -> None:
        self.population, self.number, self.offer = population, number, population.offer
        self.sample, self.tuning, best = population.sample, population.sample.tuning, population.best
        self.library = library = self._library()
        # How many features a regression tries as the first of a pair, and how many terms it may reach.
        self.firsts, self.depth = (64, 36) if number else (32, 28)
        if number and best and not best.is_exact and not population.has_pattern(best):
            self.depth = self.tuning.noise_depth
        self.divisors: list[Node] = []  # monomials that may be a factor of the law
        if not population.is_form and "hints" not in self.tuning.without:
            with suppress(*NUMERICAL_FAILURES):
                self.divisors, population.hints = self.products.divisors()
        if library.dimensions:
            self.divisors[:0] = library.dimensions.monomials(self.sample.inputs)[0]
        if not number:
            library.derived = [*library.derived, *filter(self._is_variable, population.hints[:4])]

    @property
    def view(self) -> View:
        return plain_view(self.library)

    @property
    def products(self) -> Products:
        return Products(self.view, self.library)

    def lengths(self) -> list[float]:
        """On clean data a long sum always fits better than a short law that is one step from exact.

        So the laws to build on are the best under each of several limits of length.
        """
        used = max((len(columns_of(law.formula)) for law in self.population.front(1, False)[:8]), default=1)
        best = next(iter(self.population.ranked(with_curves=False)), None)
        longest = best.length + 20 if best and columns_of(best.formula) else np.inf
        return [min(limit + 8 * used + 3 * self.number, longest) for limit in (45, 28, 65, 36, 95)]

    def _library(self) -> Library:
        sample, budget = self.sample, self.population.budget
        lap, turn = divmod(self.number, len(EFFORTS))
        effort = EFFORTS[turn]
        room = budget.memory // _BYTES_PER_FEATURE_VALUE // min(effort.rows, len(sample))
        effort = effort._replace(
            features=max(50, min(int(effort.features * 1.6 ** min(lap, 20)), room, 200_000))
        )
        inputs, derived = sample.inputs, self.population.hints
        if self.number:
            ranked = self.population.ranked(with_curves=False)
            shorter = (
                [law.formula for law in ranked if law.length <= limit] for limit in self.lengths()[::2]
            )
            leaders = [formulas[0] for formulas in shorter if formulas]
            used = set().union(*map(columns_of, leaders))
            if self.number % 2 and used and "narrowing" not in self.tuning.without:
                inputs = [v for v in inputs if v.column in used]
            derived = [*derived[:2], *(part for formula in leaders for part in parts_of(formula))]
        if dimensions := sample.language.dimensions:
            derived = [*dimensions.monomials(sample.inputs)[1], *derived]
        derived = list({node.key: node for node in derived if self._is_variable(node)}.values())
        return Library(sample, inputs, derived[: self.tuning.derived], effort, budget)

    def _is_variable(self, node: Node) -> bool:
        return _NODES_OF_A_POWER < node_count(node) <= self.tuning.largest_derived


def plain_view(library: Library) -> View:
    """Made anew for each scan, since a better law changes what is assumed of the noise."""
    sample = library.sample
    return View(sample.y[: library.rows], sample.weights[: library.rows], lambda node: node)


def parts_of(formula: Node) -> Iterator[Node]:
    """The brackets, functions and functions' operands in a formula, without their outer scale."""
    for path, node in walk(formula):
        if isinstance(node, Sum) and path:
            yield Sum([Product(ONE, node.terms[0].factors)]) if len(node.terms) == 1 else node
        elif isinstance(node, Apply) and not node.unknowns:
            yield node
