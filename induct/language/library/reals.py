"""The functions of measured laws, which work in floats."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from induct.language.library.logic import EQUAL
from induct.language.operators import Function, Operator
from induct.language.shapes import Shape
from induct.language.types import NUMBER, TEXT


def _function(name: str, on_arrays: Any, slopes: Function | None, shape: Shape, **more: Any) -> Operator:
    """One that Python's `math`, spreadsheets and SymPy know by this name, unless `more` says otherwise."""
    forms: dict[str, Any] = {
        "floats": on_arrays, "numpy": f"np.{on_arrays.__name__}({{0}})", "python": f"math.{name}({{0}})",
        "spreadsheet": f"{name.upper()}({{0}})", "sympy": lambda s, a: getattr(s, name)(a),
    }  # fmt: skip
    return Operator(
        name,
        (NUMBER,),
        NUMBER,
        getattr(math, name),
        is_exact=False,
        slopes=slopes,
        shape=shape,
        **forms | more,
    )


def _special(name: str, slopes: Function | None, shape: Shape) -> Operator:
    """One that NumPy lacks."""

    def or_nan(x: float) -> float:
        try:
            return getattr(math, name)(x)
        except (ValueError, OverflowError):
            return math.nan

    on_arrays = np.errstate(all="ignore")(np.vectorize(or_nan, [float]))
    return _function(name, on_arrays, slopes, shape, numpy=f"each(math.{name}, {{0}})", calls_by_row=True)


def _inverse_pair(one: Operator, other: Operator) -> tuple[Operator, Operator]:
    return one.undone_by(other), other.undone_by(one)


_POSITIVE, _UNIT, _TURN = (0, math.inf), (-1, 1), 2 * math.pi

SQRT = _function(
    "sqrt", np.sqrt, lambda v, _: (0.5 / v,), Shape(is_positive=True, domain=_POSITIVE), exponent=0.5
)
EXP, LOG = _inverse_pair(
    _function("exp", np.exp, lambda v, _: (v,), Shape(saturates=True, is_positive=True), role="exponential"),
    _function(
        "log", np.log, lambda _, a: (1 / a,), Shape(domain=_POSITIVE), spreadsheet="LN({0})", role="logarithm"
    ),
)
LOG10 = _function(
    "log10", np.log10, lambda _, a: (1 / (a * math.log(10)),), Shape(domain=_POSITIVE),
    sympy=lambda s, a: s.log(a, 10), role="logarithm", cost=2,
)  # fmt: skip
SIN, ASIN = _inverse_pair(
    _function("sin", np.sin, lambda _, a: (np.cos(a),), Shape("odd", _TURN)),
    _function("asin", np.arcsin, lambda v, _: (1 / np.cos(v),), Shape("odd", domain=_UNIT)),
)
COS, ACOS = _inverse_pair(
    _function("cos", np.cos, lambda _, a: (-np.sin(a),), Shape("even", _TURN)),
    _function("acos", np.arccos, lambda v, _: (-1 / np.sin(v),), Shape(is_positive=True, domain=_UNIT)),
)
TAN, ATAN = _inverse_pair(
    _function("tan", np.tan, lambda v, _: (1 + v * v,), Shape("odd", math.pi, poles=COS)),
    _function("atan", np.arctan, lambda _, a: (1 / (1 + a * a),), Shape("odd", saturates=True)),
)
TANH = _function("tanh", np.tanh, lambda v, _: (1 - v * v,), Shape("odd", saturates=True)).undone_by(
    _function("atanh", np.arctanh, lambda _, a: (1 / (1 - a * a),), Shape("odd", domain=_UNIT))
)
SINH = _function("sinh", np.sinh, lambda _, a: (np.cosh(a),), Shape("odd"))
COSH = _function("cosh", np.cosh, lambda _, a: (np.sinh(a),), Shape("even", is_positive=True))
ERF = _special("erf", lambda _, a: (2 / math.sqrt(math.pi) * np.exp(-a * a),), Shape("odd", saturates=True))
GAMMA = _special("gamma", None, Shape(domain=_POSITIVE))
STEP = Operator(
    "step", (NUMBER,), NUMBER, lambda a: 0.5 if a == 0 else float(a > 0), is_exact=False,
    floats=lambda a: (np.sign(a) + 1) / 2, slopes=lambda v, _: (0 * v,),
    shape=Shape(saturates=True, is_positive=True, ignores_scale=True),
    python="np.heaviside({0}, 0.5)", spreadsheet="(SIGN({0})+1)/2", sympy=lambda s, a: s.Heaviside(a),
)  # fmt: skip
INDICATOR = Operator(
    "indicator", (TEXT, TEXT), NUMBER, lambda a, b: int(a == b), floats=EQUAL.floats, role="indicator",
    python="1.0 * ({0} == {1})", spreadsheet="IF(EXACT({0},{1}),1,0)",
    sympy=lambda s, a, b: s.Piecewise((1, s.Eq(a, b)), (0, True)),
)  # fmt: skip
IS_CODE = replace(
    INDICATOR,
    name="is_code",
    takes=(NUMBER, NUMBER),
    spreadsheet="IF({0}={1},1,0)",
    numpy="np.where(np.isnan({0} + {1}), np.nan, {0} == {1})",
)
PI = Operator(
    "pi", (), NUMBER, lambda: math.pi, is_exact=False, role="pi", floats=lambda: np.float64(math.pi),
    python="np.pi", spreadsheet="PI()", sympy=lambda s: s.pi,
)  # fmt: skip

OPERATORS = (
    SQRT, EXP, LOG, LOG10, SIN, COS, TAN, ASIN, ACOS, ATAN, TANH, SINH, COSH, ERF, GAMMA, STEP, INDICATOR, IS_CODE, PI,
)  # fmt: skip
