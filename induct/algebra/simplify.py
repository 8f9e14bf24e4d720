"""Rewrites a program as a person would write it.

Only expanding, cancelling and factoring are used, on expressions small enough to finish at once,
so this cannot hang as `sympy.simplify` can.
"""

import math
from collections.abc import Sequence

import sympy

from induct.language.notations.to_sympy import Expression, from_value, to_sympy
from induct.language.terms import Call, Constant, Term, Variable, subterms, value_or_none
from induct.language.types import NUMBER, Value

_MOST_TERMS = 64
_MOST_DEGREE = 16
_MOST_NODES = 80


def simplified(term: Term, inputs: Sequence[Variable], rows: Sequence[Sequence[Value]]) -> Expression | None:
    """The shortest form that agrees with the program on these rows and on edge points, if any does."""
    parts = list(subterms(term))
    if len(parts) > _MOST_NODES or any(part.type != NUMBER for part in parts):
        return None
    plain = to_sympy(term)
    forms = [plain]
    terms, degree = _expanded_bounds(term)
    if terms <= _MOST_TERMS and degree <= _MOST_DEGREE:
        masks = {
            part: sympy.Dummy() for part in plain.atoms(sympy.Function, sympy.Pow) if not _is_rational(part)
        }
        masked, unmask = plain.xreplace(masks), {dummy: part for part, dummy in masks.items()}
        forms = [form.xreplace(unmask) for form in (sympy.expand(masked), sympy.factor(masked))] + forms
    edges = [[value] * len(inputs) for value in (0, 1, -2)] + [range(3, 3 + len(inputs))]
    points = [*rows[:12], *rows[12:][-4:], *edges]
    return next((form for form in sorted(forms, key=_length) if _agrees(form, term, inputs, points)), None)


def _is_rational(part: Expression) -> bool:
    return bool(part.is_Pow and part.exp.is_Integer)


def _expanded_bounds(term: Term) -> tuple[float, float]:
    """At most how many terms, and what degree, expanding gives."""
    if not isinstance(term, Call):
        return 1, isinstance(term, Variable)
    counts, degrees = (
        zip(*map(_expanded_bounds, term.operands), strict=True) if term.operands else ((1,), (0,))
    )
    role, last = term.operator.role, term.operands[-1] if term.operands else None
    if role in ("sum", "difference", "negation"):
        return sum(counts), max(degrees)
    if role in ("product", "quotient"):
        return math.prod(counts) + (role == "quotient"), sum(degrees)
    power = term.operator.degree or 1
    if role == "power" and last and not degrees[1]:
        power = min(abs(last.value if isinstance(last, Constant) else value_or_none(last, ()) or 1), 100)
    return min(max(counts), 1000) ** power, max(degrees) * power


def _length(form: Expression) -> float:
    """Brackets count double, so x·y + x + y beats y·(x + 1) + x."""
    text = str(form)
    return float(sympy.count_ops(form)) + 0.5 * text.count("(")


def _agrees(
    form: Expression, term: Term, inputs: Sequence[Variable], rows: Sequence[Sequence[Value]]
) -> bool:
    """Where the program is defined the values must match; where it is not, the form may not invent one."""
    for row in rows:
        expected = value_or_none(term, row)
        if expected is None and any(isinstance(p, Call) and not p.operator.ratios for p in subterms(term)):
            continue  # SymPy gives meaning to more than our operators do, and could be slow about it
        point = {sympy.Symbol(v.name): from_value(row[v.index]) for v in inputs if row[v.index] is not None}
        value = form.xreplace(point)
        value = value.doit() if value.has(sympy.Mod) else value
        if value != from_value(expected) if expected is not None else value.is_Rational:
            return False
    return True
