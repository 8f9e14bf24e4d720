"""Exact arithmetic on integers and fractions."""

import math
import operator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from induct.language.operators import ANYTHING, INVALID, WILD, Function, Operator, swapped
from induct.language.shapes import Shape
from induct.language.types import MOST_BITS, NUMBER, Exact, Integers


def unary(name: str, function: Function, **forms: Any) -> Operator:
    return Operator(name, (NUMBER,), NUMBER, function, **forms)


def binary(name: str, function: Function, **forms: Any) -> Operator:
    return Operator(name, (NUMBER, NUMBER), NUMBER, function, **forms)


def _everywhere(function: Function) -> dict[str, Any]:
    """For a function that takes plain numbers and arrays alike."""
    return {"function": function, "kernel": function, "floats": function}


def _keeps_naturals(*bounds: float) -> float:
    return 0 if min(bounds) >= 0 else -math.inf


def any_whole(*_: float) -> float:
    return -math.inf


def _power(base: Exact, exponent: Exact) -> Exact:
    height = max(abs(base.numerator), base.denominator)
    if exponent.denominator != 1 or exponent < 0 or math.log2(height) * exponent > MOST_BITS:
        raise ValueError("the exponent is not a natural number, or the power has too many digits")
    power: Exact = base ** int(exponent)
    return power


def _whole_roots(numbers: Integers, degree: int = 2) -> Integers:
    roots = np.rint(np.sqrt(numbers.clip(0)) if degree == 2 else np.cbrt(numbers)).astype(np.int64)
    return np.where(roots**degree == numbers, roots, INVALID)


def exact_sqrt(number: Exact) -> Exact:
    root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
    if root * root != number:
        raise ValueError("not a square")
    return root


def _cofactor(product: Exact, factor: Exact) -> Any:
    if product == factor == 0:
        return ANYTHING
    quotient = Fraction(product, factor)
    return None if product.denominator == factor.denominator == 1 != quotient.denominator else quotient


def _cofactors(products: Integers, factors: Integers) -> Integers:
    quotients = products // np.where(factors == 0, 1, factors)
    found = np.where(quotients * factors == products, quotients, INVALID)
    return found if products.all() else np.where((products == 0) & (factors == 0), WILD, found)


_FACTORIALS = np.array([math.factorial(n) for n in range(21)])

_add = binary(
    "add", **_everywhere(operator.add), role="sum", commutes=True, reach=operator.add,
    ratios=lambda a, b: (a[0] * b[1] + b[0] * a[1], a[1] * b[1]),
    least=operator.add,
    python="{0} + {1}", sympy=lambda _, a, b: a + b, smtlib="+",
    slopes=lambda _, a, b: (1, 1), spreadsheet="{0}+{1}",
)  # fmt: skip
_sub = binary(
    "sub", **_everywhere(operator.sub), role="difference", reach=operator.add,
    ratios=lambda a, b: (a[0] * b[1] - b[0] * a[1], a[1] * b[1]),
    least=any_whole,
    python="{0} - {1}", sympy=lambda _, a, b: a - b, smtlib="-",
    slopes=lambda _, a, b: (1, -1), spreadsheet="{0}-{1}",
)  # fmt: skip
_mul = binary(
    "mul", **_everywhere(operator.mul), role="product", commutes=True, reach=operator.mul,
    ratios=lambda a, b: (a[0] * b[0], a[1] * b[1]),
    least=_keeps_naturals,
    python="{0} * {1}", sympy=lambda _, a, b: a * b, smtlib="*",
    slopes=lambda _, a, b: (b, a), spreadsheet="{0}*{1}",
)  # fmt: skip
_div = binary(
    "div", Fraction, role="quotient", floats=operator.truediv, ratios=lambda a, b: (a[0] * b[1], a[1] * b[0]),
    python="Fraction({0}) / {1}", sympy=lambda _, a, b: a / b, smtlib="/",
    slopes=lambda v, _, b: (1 / b, -v / b), numpy="{0} / {1}", spreadsheet="{0}/{1}",
)  # fmt: skip
_neg = unary(
    "neg", **_everywhere(operator.neg), role="negation", ratios=lambda a: (-a[0], a[1]),
    least=any_whole,
    python="-{0}", sympy=lambda _, a: -a, smtlib="-", slopes=lambda _, a: (-1,), spreadsheet="-{0}",
)  # fmt: skip
_square = unary(
    "square", **_everywhere(lambda a: a * a), reach=lambda a: a * a, ratios=lambda a: (a[0] ** 2, a[1] ** 2),
    least=_keeps_naturals, degree=2,
    python="{0} ** 2", sympy=lambda _, a: a**2, smtlib="(* {0} {0})",
    slopes=lambda _, a: (2 * a,), spreadsheet="{0}^2", exponent=2.0,
)  # fmt: skip
_cube = unary(
    "cube", **_everywhere(lambda a: a * a * a), reach=lambda a: a * a * a,
    least=_keeps_naturals, degree=3,
    python="{0} ** 3", sympy=lambda _, a: a**3, smtlib="(* {0} {0} {0})",
    slopes=lambda _, a: (3 * a * a,), spreadsheet="{0}^3", exponent=3.0,
)  # fmt: skip
_sqrt = unary(
    "exact_sqrt", exact_sqrt, kernel=_whole_roots, sympy=lambda s, a: s.sqrt(a),
    spreadsheet="IF(AND({0}=INT({0}),MOD(SQRT({0}),1)>0),NA(),SQRT({0}))",
)  # fmt: skip

# Whole numbers are only split into whole factors, which keeps this inverse fast and selective.
COFACTOR = binary("cofactor", _cofactor, kernel=_cofactors, ratios=_div.ratios)
_root_inverse = replace(_square, domain=lambda a: a >= 0, ratios=None)
_cube_root = unary("cube_root", lambda _: None, kernel=lambda a: _whole_roots(a, 3))

ADD = _add.undone_by(_sub, _sub)
SUB = _sub.undone_by(_add, swapped(_sub))
MUL = _mul.undone_by(COFACTOR, COFACTOR)
DIV = _div.undone_by(_mul, swapped(COFACTOR))
NEG = _neg.undone_by(_neg)
SQUARE = _square.undone_by(_sqrt)
CUBE = _cube.undone_by(_cube_root)
POWER = binary(
    "power", _power, role="power", kernel=lambda a, b: np.where(b < 0, INVALID, a ** b.clip(0)), reach=np.power,
    least=_keeps_naturals,
    python="{0} ** {1}", sympy=lambda _, a, b: a**b, spreadsheet="{0}^{1}", needs=(None, "natural"),
    floats=np.power, slopes=lambda v, a, b: (b * v / a, v * np.log(np.abs(a))),
)  # fmt: skip
ABS = unary(
    "abs", **_everywhere(abs), ratios=lambda a: (abs(a[0]), a[1]),
    least=lambda _: 0, degree=1,
    python="abs({0})", sympy=lambda s, a: s.Abs(a), smtlib="abs",
    slopes=lambda _, a: (np.sign(a),), spreadsheet="ABS({0})",
    role="magnitude", shape=Shape("even", is_positive=True, keeps_units=True),
)  # fmt: skip
FLOOR_DIV = binary(
    "floor_div", operator.floordiv, kernel=operator.floordiv, domain=lambda _, b: b != 0,
    least=any_whole,
    python="{0} // {1}", sympy=lambda s, a, b: s.floor(a / b), spreadsheet="INT({0}/{1})", needs=("whole", "whole"),
    smtlib="(ite (< {1} 0) (div (- {0}) (- {1})) (div {0} {1}))",
)  # fmt: skip
MOD = binary(
    "mod", operator.mod, kernel=operator.mod, domain=lambda _, b: b > 0,
    python="{0} % {1}", sympy=lambda s, a, b: s.Mod(a, b, evaluate=a.is_Number), smtlib="mod",
    spreadsheet="MOD({0},{1})", needs=("whole", "positive"), role="remainder",
)  # fmt: skip

OPERATORS = (
    ADD, SUB, MUL, DIV, NEG, SQUARE, CUBE, POWER, ABS, FLOOR_DIV, MOD, _sqrt.undone_by(_root_inverse),
    binary(
        "max", max, kernel=np.maximum, floats=np.maximum, commutes=True, shape=Shape(keeps_units=True),
        numpy="np.maximum({0}, {1})", spreadsheet="MAX({0},{1})", slopes=lambda _, a, b: (a >= b, a < b),
        least=max,
        python="max({0}, {1})", sympy=lambda s, a, b: s.Max(a, b), smtlib="(ite (< {0} {1}) {1} {0})",
    ),
    binary(
        "min", min, kernel=np.minimum, floats=np.minimum, commutes=True, shape=Shape(keeps_units=True),
        numpy="np.minimum({0}, {1})", spreadsheet="MIN({0},{1})", slopes=lambda _, a, b: (a <= b, a > b),
        least=min,
        python="min({0}, {1})", sympy=lambda s, a, b: s.Min(a, b), smtlib="(ite (< {0} {1}) {0} {1})",
    ),
    binary(
        "gcd", math.gcd, kernel=np.gcd, domain=lambda a, b: (a > 0) & (b > 0), commutes=True,
        python="math.gcd({0}, {1})", spreadsheet="GCD({0},{1})", needs=("positive", "positive"),
    ),
    binary(
        "lcm", math.lcm, kernel=np.lcm, domain=lambda a, b: (a > 0) & (b > 0), reach=operator.mul,
        commutes=True, python="math.lcm({0}, {1})", spreadsheet="LCM({0},{1})", needs=("positive", "positive"),
    ),
    unary(
        "factorial", math.factorial, kernel=lambda a: _FACTORIALS[a.clip(0, 20)],
        domain=lambda a: (a >= 0) & (a <= 1000), reach=lambda a: np.where(a < 20, 2.0**57, np.inf),
        python="math.factorial({0})", sympy=lambda s, a: s.factorial(a), spreadsheet="FACT({0})", needs=("natural",),
    ),
)  # fmt: skip
