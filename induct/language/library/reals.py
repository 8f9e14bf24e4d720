"""The functions of measured laws, which work in floats."""

import math
from typing import Any

import numpy as np

from induct.language.operators import Function, Operator
from induct.language.shapes import Shape
from induct.language.types import NUMBER


def _function(
    name: str, on_arrays: np.ufunc, slope: Function, shape: Shape, cell: str = "", **more: Any
) -> Operator:
    """`slope` takes the function's value, then its operand."""
    return Operator(
        name, (NUMBER,), NUMBER, getattr(math, name), is_exact=False,
        floats=on_arrays, slopes=lambda value, a: (slope(value, a),), shape=shape, **more,
        python=f"math.{name}({{0}})", numpy=f"np.{on_arrays.__name__}({{0}})",
        spreadsheet=f"{cell or name.upper()}({{0}})", sympy=lambda s, a: getattr(s, name)(a),
    )  # fmt: skip


def _inverse_pair(one: Operator, other: Operator) -> tuple[Operator, Operator]:
    return one.undone_by(other), other.undone_by(one)


_POSITIVE, _UNIT, _TURN = (0, math.inf), (-1, 1), 2 * math.pi

SQRT = _function(
    "sqrt", np.sqrt, lambda v, _: 0.5 / v, Shape(is_positive=True, domain=_POSITIVE), exponent=0.5
)
EXP, LOG = _inverse_pair(
    _function("exp", np.exp, lambda v, _: v, Shape(saturates=True, is_positive=True), role="exponential"),
    _function("log", np.log, lambda _, a: 1 / a, Shape(domain=_POSITIVE), "LN", role="logarithm"),
)
SIN, ASIN = _inverse_pair(
    _function("sin", np.sin, lambda _, a: np.cos(a), Shape("odd", _TURN)),
    _function("asin", np.arcsin, lambda v, _: 1 / np.cos(v), Shape("odd", domain=_UNIT)),
)
COS, ACOS = _inverse_pair(
    _function("cos", np.cos, lambda _, a: -np.sin(a), Shape("even", _TURN)),
    _function("acos", np.arccos, lambda v, _: -1 / np.sin(v), Shape(is_positive=True, domain=_UNIT)),
)
TAN, ATAN = _inverse_pair(
    _function("tan", np.tan, lambda v, _: 1 + v * v, Shape("odd", math.pi, poles=COS)),
    _function("atan", np.arctan, lambda _, a: 1 / (1 + a * a), Shape("odd", saturates=True)),
)
TANH = _function("tanh", np.tanh, lambda v, _: 1 - v * v, Shape("odd", saturates=True)).undone_by(
    _function("atanh", np.arctanh, lambda _, a: 1 / (1 - a * a), Shape("odd", domain=_UNIT))
)
SINH = _function("sinh", np.sinh, lambda _, a: np.cosh(a), Shape("odd"))
COSH = _function("cosh", np.cosh, lambda _, a: np.sinh(a), Shape("even", is_positive=True))
PI = Operator(
    "pi", (), NUMBER, lambda: math.pi, is_exact=False, role="pi", floats=lambda: np.float64(math.pi),
    python="np.pi", spreadsheet="PI()", sympy=lambda s: s.pi,
)  # fmt: skip

OPERATORS = (SQRT, EXP, LOG, SIN, COS, TAN, ASIN, ACOS, ATAN, TANH, SINH, COSH, PI)
