"""Brings a formula to one form, with no brackets or free numbers to spare."""

import math

import numpy as np

from induct.algebra.exact_constants import recognise
from induct.language.floats import apply_floats
from induct.laws.formula import (
    ONE,
    Apply,
    Factor,
    Input,
    Node,
    Number,
    Product,
    Sum,
    as_sum,
    is_curve,
    is_positive,
    scaled,
)


def normal(node: Node) -> Node:
    """A user's form keeps its skeleton of operators, and only the sums in its holes change."""
    if isinstance(node, Apply):
        return Apply(node.operator, *map(normal, node.operands))
    return node if isinstance(node, Number | Input) else normal_sum(as_sum(node))


def normal_sum(total: Sum) -> Sum:
    terms: list[Product] = []
    for term in map(_normal_product, total.terms):
        if (
            len(term.factors) == 1
            and isinstance(inner := term.factors[0][0], Sum)
            and term.factors[0][1] == ONE
        ):
            fixed = sum(not t.coefficient.free for t in inner.terms)
            if fixed <= 1 or (not term.coefficient.free and abs(term.coefficient.value) == 1):
                terms += [
                    Product(_simple(t.coefficient.times(term.coefficient)), t.factors) for t in inner.terms
                ]
                continue
        terms.append(term)
    merged: dict[str, Product] = {}
    for i, term in enumerate(terms):
        # Free numbers hide behind one sign in a key, so terms that have any may yet differ.
        key = f"{term.shape} {i}" if term.unknowns > term.coefficient.free else term.shape
        if key in merged:
            term = Product(_simple(term.coefficient.plus(merged[key].coefficient)), term.factors)
        merged[key] = term
    return Sum(
        [term for _, term in sorted(merged.items()) if term.coefficient.free or term.coefficient.value]
    )


def _simple(number: Number) -> Number:
    """A fixed number that is no longer a simple one becomes free."""
    if number.free or number.value in (0, 1, -1) or recognise(number.value):
        return number
    return Number(number.value, True)


def _raised(number: Number, exponent: Number) -> Number:
    if number.value == 1:
        return number
    try:
        return Number(
            math.pow(number.value, exponent.value), number.free or (exponent.free and number.value != 0)
        )
    except (ValueError, OverflowError):
        return Number(math.nan, True)


def _normal_product(product: Product) -> Product:
    coefficient = product.coefficient
    if not coefficient.value and not coefficient.free:
        return Product(coefficient)
    pending = list(product.factors)
    factors: dict[str, Factor] = {}
    exponential: list[Product] = []
    exp = None
    for base, exponent in pending:
        if not exponent.value and not exponent.free:
            continue
        if isinstance(base, Apply):
            if base.operator.role == "exponential":
                exp = base.operator
                exponential += [
                    Product(t.coefficient.times(exponent), t.factors) for t in as_sum(base.operands[0]).terms
                ]
                continue
            base = _normal_apply(base, exponent)
        elif not isinstance(base, Input):
            base = normal_sum(as_sum(base))
        if isinstance(base, Sum):
            lone = base.terms[0] if len(base.terms) == 1 else None if base.terms else Product(Number(0.0))
            if lone and (
                exponent.is_whole
                or (lone.coefficient.value > 0 and all(is_positive(b) for b, _ in lone.factors))
            ):
                coefficient = coefficient.times(_raised(lone.coefficient, exponent))
                pending += [(b, e.times(exponent)) for b, e in lone.factors]
                continue
            if not base.terms:
                return Product(Number(math.nan, True))
            base, scale = _in_standard_gauge(base, exponent, coefficient)
            coefficient = coefficient.times(_raised(scale, exponent))
        key = f"{base.key} {len(factors)}" if base.unknowns else base.key
        factors[key] = (base, exponent.plus(factors[key][1]) if key in factors else exponent)
    if exp:
        terms = normal_sum(Sum(exponential)).terms
        # A moderate constant in an exponent is only a factor.
        if terms and not terms[0].factors and abs(terms[0].coefficient.value) < 200 and coefficient.free:
            coefficient, terms = coefficient.times(Number(math.exp(terms[0].coefficient.value))), terms[1:]
        if terms:
            merged = Apply(exp, Sum(terms))
            factors[merged.key] = (merged, ONE)
    return Product(_simple(coefficient), [f for _, f in sorted(factors.items()) if f[1].free or f[1].value])


def _normal_apply(node: Apply, exponent: Number) -> Node:
    if is_curve(node):
        return normal(node)
    operator, operands = node.operator, [normal_sum(as_sum(operand)) for operand in node.operands]
    if not any(term.factors for operand in operands for term in operand.terms):
        numbers = [operand.terms[0].coefficient if operand.terms else Number(0.0) for operand in operands]
        value = float(apply_floats(operator, [np.asarray(number.value) for number in numbers]))
        return Sum([Product(_simple(Number(value, any(number.free for number in numbers))))])
    if operator.role == "power" and len(operands[1].terms) == 1 and not operands[1].terms[0].factors:
        return normal_sum(Sum([scaled(operands[0], ONE, operands[1].terms[0].coefficient)]))
    if operator.role == "magnitude" and (
        is_positive(operands[0]) or (exponent.is_whole and exponent.value % 2 == 0)
    ):
        return operands[0]
    if operator.shape.parity and operands[0].terms[-1].coefficient.value < 0:
        flipped = Apply(operator, _times(operands[0], Number(-1.0)))
        if operator.shape.parity == "even":
            return flipped
        if exponent.is_whole:
            return Sum([scaled(flipped, Number(-1.0))])
    return Apply(operator, *operands)


def _in_standard_gauge(base: Sum, exponent: Number, outer: Number) -> tuple[Sum, Number]:
    """In c·(a + b·x), one of the three numbers is idle. Returns the sum without it, and its scale."""
    first = base.terms[0].coefficient
    if outer.free and first.value and all(term.coefficient.free for term in base.terms):
        scale = first.value if exponent.is_whole else abs(first.value)
        rest = _times(Sum(base.terms[1:]), Number(1 / scale)).terms
        return Sum([Product(Number(first.value / scale), base.terms[0].factors), *rest]), Number(scale, True)
    if exponent.is_whole and first.value < 0:
        negated = _times(base, Number(-1.0))
        if is_positive(negated) or exponent.value % 2 == 0:
            return negated, Number(-1.0)
    return base, ONE


def _times(total: Sum, number: Number) -> Sum:
    return Sum([Product(term.coefficient.times(number), term.factors) for term in total.terms])
