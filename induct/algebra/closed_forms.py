"""Solves a linear recurrence with constant coefficients, where its roots are rational."""

from collections.abc import Sequence

import sympy
from sympy.polys.matrices import DomainMatrix

from induct.language.notations.to_sympy import Expression, from_value
from induct.language.types import Exact

_MOST_ORDER = 6


def closed_form(
    rule: Expression, lags: Sequence[sympy.Symbol], terms: Sequence[Exact], first: int
) -> Expression | None:
    """`terms` obey the rule, and start at the index `first`. `sympy.rsolve` is not used, as it can take minutes."""
    n, z = sympy.Symbol("n"), sympy.Dummy()
    weights = [rule.diff(lag) for lag in lags]
    forcing = rule.xreplace(dict.fromkeys(lags, sympy.S.Zero))
    powers = [power for power in forcing.atoms(sympy.Pow) if power.exp.has(n)]
    growths = [power.subs(n, n + 1).expand() / power.expand() for power in powers]
    forcing = forcing.xreplace(dict.fromkeys(powers, sympy.S.Zero))
    if not all(number.is_Rational for number in (*weights, *growths)) or not forcing.is_polynomial(n):
        return None
    growths += [1] * (sympy.degree(forcing, n) + 1 if forcing else 0)
    if not 0 < len(lags) + len(growths) <= _MOST_ORDER:
        return None
    characteristic = sympy.Poly([1, *(-weight for weight in weights)], z) * sympy.Poly(
        sympy.prod(z - g for g in growths), z
    )
    factors = characteristic.factor_list()[1]
    if any(factor.degree() > 1 for factor, _ in factors):
        return None
    basis = [
        n**k * root**n
        for factor, count in factors
        for root in sympy.roots(factor)
        if root
        for k in range(count)
    ]
    table = [
        [part.subs(n, first + i).expand() for part in basis] + [from_value(term)]
        for i, term in enumerate(terms[: len(basis) + 2])
    ]
    solved, pivots = DomainMatrix.from_list_sympy(len(table), len(basis) + 1, table).to_field().rref()
    if pivots != tuple(range(len(basis))):
        return None
    return sympy.Add(*(weight * part for weight, part in zip(solved.to_Matrix()[:, -1], basis, strict=False)))
