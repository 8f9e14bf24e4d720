"""Solves a few polynomial equations exactly, with SymPy."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from induct.errors import InputError
from induct.language.terms import Call, Term, Variable, subterms
from induct.language.types import Exact, whole_if_possible

_MOST_SYMBOLS = 12
_MOST_NODES = 40
_MOST_SOLUTIONS = 16  # by Bézout's bound; past it, SymPy may take minutes


class System(NamedTuple):
    symbols: tuple[Variable, ...]
    equations: tuple[tuple[Term, Term], ...]
    asked: tuple[Term, ...]


def solutions(system: System) -> Iterator[tuple[list[Exact | None], list[Exact | None]]]:
    """The values of the symbols and of what is asked, with None for any that is left open or is not rational."""
    import sympy

    from induct.language.notations.to_sympy import to_sympy

    def value(expression: Any) -> Exact | None:
        number = sympy.cancel(sympy.expand(expression))
        return whole_if_possible(Fraction(number.p, number.q)) if number.is_Rational else None

    sides = [*system.asked, *(side for pair in system.equations for side in pair)]
    is_small = max(len(system.symbols), len(system.equations) / 2) <= _MOST_SYMBOLS
    if not (is_small and all(len(list(subterms(side))) <= _MOST_NODES for side in sides)):
        raise InputError(
            f"equations may have at most {_MOST_SYMBOLS} symbols, and {_MOST_NODES} signs on a side"
        )
    if math.prod(max(1, *map(_degree, pair)) for pair in system.equations) > _MOST_SOLUTIONS:
        raise InputError(f"the degrees of the equations may multiply to at most {_MOST_SOLUTIONS}")
    symbols = list(map(to_sympy, system.symbols))
    zeros = [to_sympy(left) - to_sympy(right) for left, right in system.equations]
    try:
        found = sympy.solve(zeros, symbols, dict=True, cubics=False, quartics=False, simplify=False)
    except (NotImplementedError, sympy.PolynomialError):
        raise InputError("these equations have no solution that can be written down") from None
    for known in found or [{}] * (not any(zeros)):
        if all(root.is_real is not False for root in known.values()):
            yield (
                [value(s.xreplace(known)) for s in symbols],
                [value(to_sympy(t).xreplace(known)) for t in system.asked],
            )


def _degree(term: Term) -> int:
    """At most that of its numerator or denominator."""
    if not isinstance(term, Call):
        return isinstance(term, Variable)
    has_fraction = any(
        isinstance(p, Call) and p.operator.role == "quotient" and _degree(p.operands[1])
        for p in subterms(term)
    )
    return (sum if has_fraction or term.operator.role == "product" else max)(map(_degree, term.operands))
