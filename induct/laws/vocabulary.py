"""The terms that equations of motion and conserved quantities are sums of: low powers, and functions times those."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from induct.language.grammar import Grammar
from induct.language.terms import Variable
from induct.language.types import Floats
from induct.laws.features import Features, monomial_powers
from induct.laws.formula import ONE, Apply, Node, Number, Product, Sum, as_sum, free, monomial, scaled
from induct.laws.language import LawLanguage
from induct.laws.normal_form import normal
from induct.laws.sample import Sample
from induct.laws.stack import Stack
from induct.laws.study import Study
from induct.laws.tape import values_of
from induct.laws.tuning import LawTuning
from induct.measurements import Measurements

_MOST_MONOMIALS = 130
_MOST_PRODUCTS = 1500
_MOST_PAIRS = 15
_SPIKE = 30  # times its median, which a function reaches as it changes sign through a pole


def study_of(grammar: Grammar, inputs: Sequence[Variable], table: Floats, y: Floats, seed: int = 0) -> Study:
    """Its formulas take the columns as they stand, with no shifted origins."""
    data = Measurements(tuple(inputs), list(table), "", y, None, np.arange(len(y)), "", ())
    language = LawLanguage(grammar, data)
    del language.leaves[language.plain_leaves :]
    return Study(data, language, tuning=LawTuning(few_rows=0), seed=seed)


def as_term(node: Node) -> Product:
    """Without its coefficient."""
    terms = as_sum(normal(as_sum(node))).terms
    return Product(ONE, terms[0].factors) if len(terms) == 1 else scaled(node)


class Vocabulary:
    """The same terms on any table. They are chosen on the sample, whose rows they must suit."""

    def __init__(self, sample: Sample) -> None:
        self.sample, inputs = sample, sample.inputs
        most_degree = 5 if sample.language.has("product") else 1
        count = max(_MOST_MONOMIALS, len(inputs) * (len(inputs) + 3) // 2)
        powers = monomial_powers(len(inputs), count, False, most_degree) if inputs else np.empty((0, 0))
        self.monomials = [Product(ONE), *(monomial(inputs, row) for row in powers)]
        self.degrees = np.append(0, powers.sum(axis=1))
        self._powers = Stack(self.monomials), self.bits(self.monomials)

    def bits(self, terms: Sequence[Product]) -> Floats:
        """What each adds to a sum."""
        sums = [Sum([Product(free(1), term.factors)]) for term in terms]
        return np.array([self.sample.form_bits(total) for total in sums]) - self.sample.form_bits(Sum([]))

    def polynomials(self, table: Floats) -> Features:
        """In order of degree, from the constant on."""
        return Features(self._powers[0].each(table), self._powers[1], self.monomials.__getitem__)

    def functions(self, table: Floats) -> Features:
        """Each function times a low power, or a product of two waves or reciprocals."""
        factors, stack, pairs, bits = self._products
        values = stack.each(table)

        def node(i: int) -> Node:
            return Product(ONE, [factor for place in pairs[i] for factor in factors[place].factors])

        return Features(values[pairs[:, 0]] * values[pairs[:, 1]], bits, node)

    @cached_property
    def _products(self) -> tuple[list[Product], Stack, np.ndarray, Floats]:
        found = {term.shape: (term, is_wave) for term, is_wave in self._functions() if self._suits(term)}
        low = self.monomials[: int((self.degrees <= 2).sum())]
        own = [
            (term, is_wave) for term, is_wave in found.values() if term.shape not in {m.shape for m in low}
        ]
        factors = [*low, *(term for term, _ in own)]
        waves = [i for i, (_, is_wave) in enumerate(own, len(low)) if is_wave]
        listed = [
            *itertools.product(range(len(low)), range(len(low), len(factors))),
            *itertools.combinations(waves, 2),
        ]
        pairs, each = np.array(listed, int).reshape(-1, 2), self.bits(factors)
        bits = each[pairs].sum(axis=1) - each[0]
        cheapest = np.argsort(bits, kind="stable")[:_MOST_PRODUCTS]
        return factors, Stack(factors), pairs[cheapest], bits[cheapest]

    def _functions(self) -> Iterator[tuple[Product, bool]]:
        """Of each input, and of the differences and the distances between two; and whether it pairs with others."""
        inputs, functions = self.sample.inputs, self.sample.language.functions
        for v in inputs:
            for power in (-1, 0.5, -2):
                if self.sample.columns[v.column].min() > 0 or self.sample.columns[v.column].max() < 0:
                    yield as_term(scaled(v, exponent=Number(power))), power == -1
            for function in functions:
                applied, is_wave = Apply(function, as_sum(v)), bool(function.shape.period)
                powers = (1, -1 if function.shape.poles else 2) if is_wave else (1,)
                yield from ((as_term(scaled(applied, exponent=Number(p))), is_wave) for p in powers)
                if not function.shape.parity:
                    yield as_term(Apply(function, Sum([scaled(v, Number(-1.0))]))), is_wave
        for a, b in itertools.islice(itertools.combinations(inputs, 2), _MOST_PAIRS):
            for function in (f for f in functions if f.shape.may_be_wave):
                yield as_term(Apply(function, Sum([scaled(a), scaled(b, Number(-1.0))]))), False
            squares = Sum([scaled(v, exponent=Number(2.0)) for v in (a, b)])
            yield from ((as_term(scaled(squares, exponent=Number(p))), False) for p in (0.5, -0.5, -1.5))

    def _suits(self, term: Product) -> bool:
        """Whether the grammar has it, and it is defined all along the rows."""
        values = values_of(term, self.sample.columns)
        sizes = np.abs(values)
        has_pole = values.min() < 0 < values.max() and sizes.max() > _SPIKE * np.median(sizes)
        return bool(sizes.max() < 1e50 and not has_pole and self.sample.language.term(Sum([term])))
