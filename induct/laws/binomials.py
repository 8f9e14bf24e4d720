"""A monomial times a simple power of 1 ± a monomial, or of a function of one, as in m/√(1 - v²/c²).

In noise, a factor with a free exponent has many lookalikes that fit as well. These have no number to fit but their
scale, so they are ranked as they would be written, and on all the rows.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from induct.bank.selection import smallest
from induct.language.floats import apply_floats
from induct.laws.features import Features, monomial_powers
from induct.laws.fitting import Law
from induct.laws.formula import ONE, Apply, Factor, Node, Number, Product, Sum, free, monomial
from induct.laws.library import Library
from induct.laws.prior import BITS_PER_COST, exponent_bits
from induct.laws.regression import orthonormal, solve

_EXPONENTS = np.array([1, -1, 0.5, -0.5, 2, -2])
_MONOMIALS = 700
_MOST_COST = 2  # of a function
_SMALL = 0.1
_KEPT = 8


def binomials(law: Law, library: Library) -> Iterator[Node]:
    """The target's logarithm is taken about the law's values, which are free of its noise."""
    sample, inputs = library.sample, library.power_inputs
    logs = np.log(np.abs(table := sample.columns[[v.column for v in inputs]]))
    weights = np.nan_to_num(sample.weights * np.abs(law.predicted))
    target = np.nan_to_num(np.log(np.abs(law.predicted)) + sample.y / law.predicted - 1, posinf=0, neginf=0)
    if not inputs or not weights.any():
        return
    design = np.vstack([logs, np.ones(len(sample))]) * (weights := weights / weights.max())
    factors, basis = _factors(library, table), orthonormal(design)
    library.budget.candidates += len(factors) * len(_EXPONENTS)
    values = factors.values * weights.astype(np.float32)
    outside = values - (values @ basis.T.astype(np.float32)) @ basis.astype(np.float32)
    norms = np.einsum("fr,fr->f", outside, outside)[:, None]
    costs = factors.bits[:, None] + [exponent_bits(Number(exponent)) for exponent in _EXPONENTS]

    def best(left: np.ndarray, count: int) -> Iterator[tuple[int, float]]:
        left = left - (basis @ left) @ basis
        squares = (
            left @ left
            - 2 * (outside @ left.astype(np.float32))[:, None] * _EXPONENTS
            + norms * _EXPONENTS**2
        )
        bits = len(sample) / 2 * np.log2(np.maximum(squares, 1e-6 * left @ left)) + costs
        return (
            (i // len(_EXPONENTS), _EXPONENTS[i % len(_EXPONENTS)])
            for i in smallest(bits.ravel(), count).tolist()
        )

    def assembled(*chosen: tuple[int, float]) -> Node:
        powers = solve(design, target * weights - sum(e * values[i] for i, e in chosen))[:-1]
        parts: list[Factor] = [(factors.node(i), Number(float(exponent))) for i, exponent in chosen]
        return Sum(
            [Product(free(1), [*monomial(inputs, (2 * np.nan_to_num(powers)).round() / 2).factors, *parts])]
        )

    for rank, first in enumerate(best(target * weights, _KEPT)):
        yield assembled(first)
        if rank < _KEPT // 2:
            yield from (
                assembled(first, second) for second in best(target * weights - first[1] * values[first[0]], 2)
            )


def _factors(library: Library, table: np.ndarray) -> Features:
    """The logarithms of their sizes."""
    language, inputs = library.language, library.power_inputs
    powers = monomial_powers(len(inputs), _MONOMIALS, language.has("quotient"), 4)
    signs = 1 - 2 * (powers % 2 @ (table < 0) % 2)
    values = (signs * np.exp(powers @ np.log(np.abs(table)))).astype(np.float32)
    functions = [f for f in language.functions if f.cost <= _MOST_COST and not f.calls_by_row]
    functions = [f for f in functions if f.role not in ("magnitude", "exponential")]
    kinds: list[tuple[Any, Any]] = list(product([1.0, -1.0, *functions], powers))

    def node(i: int) -> Node:
        kind, inner = kinds[i][0], monomial(inputs, kinds[i][1])
        return (
            Sum([Product(ONE), Product(Number(kind), inner.factors)])
            if isinstance(kind, float)
            else Apply(kind, Sum([inner]))
        )

    # Of a small enough argument, any function is only the first terms of its series.
    bent = np.where(np.abs(values).max(axis=1, keepdims=True) > _SMALL, values, np.float32(1))
    matrix: Any = np.concatenate(
        [1 + values, 1 - values, *(apply_floats(f, [bent]) for f in functions)], dtype=np.float32
    )
    bits = np.add.outer(
        [0, 0, *(BITS_PER_COST * f.cost for f in functions)], 1.7 * np.log2(np.arange(len(powers)) + 2)
    )
    return Features(matrix, bits.ravel(), node).logarithms()
