"""What a class may depend on: the inputs, the bank's expressions in them, and the categories."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from induct.bank.bank import Bank
from induct.bank.enumeration import WORK_PER_CODE, Enumerator
from induct.driver.budget import Budget
from induct.language.floats import RoundedFloats, evaluate_floats
from induct.language.grammar import Space
from induct.language.library.logic import EQUAL
from induct.language.terms import Call, Constant, Term, Variable, subterms
from induct.language.types import NUMBER, TEXT, Floats, Integers, Mask
from induct.measurements import Observations

_LARGEST = 5
_MOST_VALUES = 1_000_000
_MOST_FEATURES = 4000
_BITS_PER_NODE = 0.5


@dataclass(frozen=True)
class Features:
    values: Floats  # a row for each; 0 or 1 for a category's test
    bits: Floats
    is_test: Mask
    term: Callable[[int], Term]

    def __len__(self) -> int:
        return len(self.values)

    def on(self, rows: Integers | Mask) -> "Features":
        return Features(np.ascontiguousarray(self.values[:, rows]), self.bits, self.is_test, self.term)


def plain_features(data: Observations, space: Space) -> Features:
    terms: list[Term] = [v for v in space.inputs if v.type == NUMBER]
    for v in space.inputs if space.operator(EQUAL.name) else ():
        words = sorted(set(data.columns[v.index])) if v.type == TEXT else []
        terms += [Call(EQUAL, (v, Constant(word, TEXT))) for word in words[len(words) == 2 :]]
    values = np.array([evaluate_floats(term, data.columns) for term in terms]).reshape(
        len(terms), len(data.y)
    )
    bits = np.full(len(terms), 0.5 + math.log2(len(terms) or 1))
    return Features(values, bits, np.array([term.type != NUMBER for term in terms], bool), terms.__getitem__)


def with_expressions(plain: Features, space: Space, budget: Budget) -> Features | None:
    """The smallest expressions of the inputs too; None where the grammar has none."""
    places = np.flatnonzero(~plain.is_test)
    numbers = [v for v in space.inputs if v.type == NUMBER]
    inner, arithmetic, rows = space.grammar.space(numbers, NUMBER), RoundedFloats(), plain.values.shape[1]
    count = min(_MOST_FEATURES, _MOST_VALUES // rows, 100 * len(numbers) ** 2)
    if not inner.productions or not 0 < 2 * len(numbers) ** 2 <= count:
        return None
    for leaves in inner.leaves.values():
        leaves[:] = [leaf for leaf in leaves if isinstance(leaf, Variable)]
    # A weighted sum is the scores' job, and a plain one would add inputs of different units.
    inner.productions = [p for p in inner.productions if p.operator.name != "add"]
    inputs = [np.zeros(rows, np.int64)] * len(space.inputs)
    for v, place in zip(numbers, places, strict=True):
        inputs[v.index] = arithmetic.encode(plain.values[place])
    bank = Bank(inner, arithmetic, inputs, rows, budget)
    enumerator, shelf = Enumerator(bank), bank.shelves[inner.start]
    while bank.size < _LARGEST and enumerator.next_work() < 3 * count * rows * WORK_PER_CODE:
        enumerator.grow()

    def is_safe(row: int) -> bool:
        """A divisor that changes sign has a pole among the data."""
        parts = (
            p
            for p in subterms(bank.term(inner.start, row))
            if isinstance(p, Call) and p.operator.name == "div"
        )
        divisors = (arithmetic.evaluate(part.operands[1], inputs).view(float) for part in parts)
        return all(divisor.min() > 0 or divisor.max() < 0 for divisor in divisors)

    made = np.array([row for row in range(shelf.up_to(1), min(len(shelf), count)) if is_safe(row)], np.int64)
    sizes = shelf.sizes(made)
    bits = np.log2(np.bincount(sizes, minlength=1)[sizes]) + _BITS_PER_NODE * sizes
    return Features(
        np.vstack([plain.values, shelf.rows[made].view(float)]),
        np.concatenate([plain.bits, bits]),
        np.concatenate([plain.is_test, np.zeros(len(made), bool)]),
        lambda i: plain.term(i) if i < len(plain) else bank.term(inner.start, int(made[i - len(plain)])),
    )
