"""The Occam prior over laws: the bits it takes to write one down, short of its free numbers' digits."""

import math
from functools import lru_cache

from induct.algebra.exact_constants import recognise
from induct.laws.formula import ONE, Apply, Input, Node, Number, Product, Sum

FREE_COEFFICIENT_BITS = 3.0
FREE_EXPONENT_BITS = 6.5
_TERM_BITS = 2.5  # that there is another, and its sign
_FACTOR_BITS = 1.0
_BRACKET_BITS = 1.5
_FUNCTION_BITS = 4.0
BITS_PER_COST = 1.5  # of an operator, an input or a constant in the grammar
_ACCIDENT_BITS = 4.0

# The exponents that laws are written with.
EXPONENTS = sorted(
    {top / bottom for bottom in (1, 2, 3, 4, 5) for top in range(-12, 13) if bottom < 3 or abs(top) < 8}
)


def formula_bits(node: Node, columns: int) -> float:
    input_bits = 0.7 + math.log2(max(columns, 1))

    def bits(node: Node) -> float:
        if isinstance(node, Input):
            return input_bits
        if isinstance(node, Product):
            factors = sum([_FACTOR_BITS + bits(base) + exponent_bits(e) for base, e in node.factors])
            return _TERM_BITS + coefficient_bits(node.coefficient) + factors
        if isinstance(node, Sum):
            return _BRACKET_BITS + sum(map(bits, node.terms))
        if isinstance(node, Apply):
            # A function's operand needs no brackets of its own, and mostly no sign or coefficient.
            operands = sum([bits(o) - (_BRACKET_BITS + 2) * isinstance(o, Sum) for o in node.operands])
            return _FUNCTION_BITS + BITS_PER_COST * node.operator.cost + operands
        return 0.0

    if isinstance(node, Sum) and all(map(_is_linear, node.terms)):
        # Nobody had to search for the line, so it pays only for saying which inputs it has.
        used = sum(bool(term.factors) for term in node.terms)
        return min(bits(node), 5 + math.log2(math.comb(max(columns, used), used)) + 3 * bool(used))
    # Beside a term with an arbitrary constant, one whose constant is a simple number is mostly an accident.
    fixed = [not term.coefficient.free for term in node.terms] if isinstance(node, Sum) else []
    return bits(node) + (0 if all(fixed) else _ACCIDENT_BITS * sum(fixed))


def _is_linear(term: Product) -> bool:
    return (
        term.coefficient.free
        and len(term.factors) <= 1
        and all(isinstance(b, Input) and e == ONE for b, e in term.factors)
    )


def coefficient_bits(number: Number) -> float:
    simple = None if number.free else recognise(number.value)
    return simple.bits - 0.5 if simple else FREE_COEFFICIENT_BITS


@lru_cache(maxsize=256)
def _fixed_exponent_bits(value: float) -> float:
    bottom = next((b for b in (1, 2, 3, 4, 5) if abs(value * b - round(value * b)) < 1e-9), 16)
    top = max(1, abs(round(value * bottom)))
    return 0.7 + 0.6 * (value < 0) + 1.6 * math.log2(top) + {1: 0, 2: 2.3, 3: 5}.get(bottom, 6.5)


def exponent_bits(number: Number) -> float:
    return FREE_EXPONENT_BITS if number.free else _fixed_exponent_bits(number.value)
