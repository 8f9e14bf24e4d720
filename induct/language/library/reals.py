"""The functions of measured laws, which work in floats."""

import math
from dataclasses import replace

import numpy as np

from induct.language.operators import Function, Operator
from induct.language.types import NUMBER


def _function(name: str, on_arrays: np.ufunc, slope: Function, cell: str | None = None) -> Operator:
    """`slope` takes the function's value, then its operand."""
    return Operator(
        name, (NUMBER,), NUMBER, getattr(math, name), is_exact=False,
        floats=on_arrays, slopes=lambda value, a: (slope(value, a),),
        python=f"math.{name}({{0}})", numpy=f"np.{on_arrays.__name__}({{0}})",
        spreadsheet=f"{cell or name.upper()}({{0}})", sympy=lambda s, a: getattr(s, name)(a),
    )  # fmt: skip


def _inverse_pair(one: Operator, other: Operator) -> tuple[Operator, Operator]:
    return one.undone_by(other), other.undone_by(one)


SQRT = _function("sqrt", np.sqrt, lambda v, _: 0.5 / v)
EXP, LOG = _inverse_pair(
    _function("exp", np.exp, lambda v, _: v), _function("log", np.log, lambda _, a: 1 / a, "LN")
)
LOG = replace(LOG, has_pole=True)
SIN, ASIN = _inverse_pair(
    _function("sin", np.sin, lambda _, a: np.cos(a)), _function("asin", np.arcsin, lambda v, _: 1 / np.cos(v))
)
COS, ACOS = _inverse_pair(
    _function("cos", np.cos, lambda _, a: -np.sin(a)),
    _function("acos", np.arccos, lambda v, _: -1 / np.sin(v)),
)
TAN, ATAN = _inverse_pair(
    _function("tan", np.tan, lambda v, _: 1 + v * v),
    _function("atan", np.arctan, lambda _, a: 1 / (1 + a * a)),
)
TANH = _function("tanh", np.tanh, lambda v, _: 1 - v * v).undone_by(
    _function("atanh", np.arctanh, lambda _, a: 1 / (1 - a * a))
)
SINH = _function("sinh", np.sinh, lambda _, a: np.cosh(a))
COSH = _function("cosh", np.cosh, lambda _, a: np.sinh(a))
PI = Operator(
    "pi", (), NUMBER, lambda: math.pi, is_exact=False, floats=lambda: np.float64(math.pi),
    python="np.pi", spreadsheet="PI()", sympy=lambda s: s.pi,
)  # fmt: skip

OPERATORS = (SQRT, EXP, LOG, SIN, COS, TAN, ASIN, ACOS, ATAN, TANH, SINH, COSH, PI)
