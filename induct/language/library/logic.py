"""Comparisons, truth values and the conditional."""

import operator
from dataclasses import replace
from typing import Any

import numpy as np

from induct.language.operators import ANYTHING, INVALID, WILD, Function, Operator
from induct.language.types import ANY, BOOL, NUMBER


def _in_floats(compare: Function) -> Function:
    """Among floats a truth value is 0 or 1, or NaN where it is undefined."""
    return lambda a, b: np.where((a != a) | (b != b), np.nan, compare(a, b))


def _comparison(name: str, compare: Function, sign: str) -> Operator:
    return Operator(
        name, (NUMBER, NUMBER), BOOL, compare, kernel=compare, floats=_in_floats(compare), role="comparison",
        spreadsheet=f"{{0}}{sign}{{1}}",
        python=f"{{0}} {sign} {{1}}", sympy=lambda _, a, b: compare(a, b), smtlib=sign,
    )  # fmt: skip


def _between(low: Any, value: Any, high: Any) -> Any:
    return (low <= value) & (value <= high)


def _connective(name: str, function: Function, **forms: Any) -> Operator:
    return Operator(name, (BOOL, BOOL), BOOL, function, kernel=function, **forms)


def _unless_absorbed(absorbing: bool) -> Operator:
    """The inverse of `and` (False absorbs) or `or` (True absorbs)."""
    return Operator(
        "other_operand", (BOOL, BOOL), BOOL,
        lambda result, known: result if known != absorbing else ANYTHING if result == absorbing else None,
        kernel=lambda result, known: np.where(known != absorbing, result, np.where(result == absorbing, WILD, INVALID)),
    )  # fmt: skip


_at_most = _in_floats(operator.le)
_not = Operator(
    "not", (BOOL,), BOOL, operator.not_, kernel=lambda a: 1 - a, floats=lambda a: 1 - a, spreadsheet="NOT({0})",
    python="not {0}", numpy="np.logical_not({0})", sympy=lambda s, a: s.Not(a), smtlib="not",
)  # fmt: skip
_xor = _connective(
    "xor", operator.xor, commutes=True, python="{0} != {1}", sympy=lambda s, a, b: s.Xor(a, b), smtlib="xor",
    floats=_in_floats(operator.ne), spreadsheet="NOT({0})<>NOT({1})",
)  # fmt: skip

EQUAL = Operator(
    "equal", (ANY, ANY), BOOL, operator.eq, kernel=operator.eq, floats=_in_floats(operator.eq), commutes=True,
    python="{0} == {1}", sympy=lambda s, a, b: s.Eq(a, b), smtlib="=", spreadsheet="{0}={1}", role="equality",
)  # fmt: skip
IF_THEN_ELSE = Operator(
    "if_then_else", (BOOL, ANY, ANY), ANY, lambda test, a, b: a if test else b, kernel=np.where, role="choice",
    floats=lambda test, a, b: np.where(test != test, np.nan, np.where(test, a, b)), spreadsheet="IF({0},{1},{2})",
    python="{1} if {0} else {2}", sympy=lambda s, test, a, b: s.Piecewise((a, test), (b, True)), smtlib="ite",
    numpy="np.where({0}, {1}, {2})",
)  # fmt: skip
IF_ELSE = replace(IF_THEN_ELSE, name="if_else", written_order=(1, 0, 2))  # as Python writes it

OPERATORS = (
    EQUAL, IF_THEN_ELSE, IF_ELSE, _not.undone_by(_not), _xor.undone_by(_xor, _xor),
    Operator(
        "unequal", (ANY, ANY), BOOL, operator.ne, kernel=operator.ne, floats=_in_floats(operator.ne), commutes=True,
        python="{0} != {1}", sympy=lambda s, a, b: s.Ne(a, b), smtlib="distinct", spreadsheet="{0}<>{1}",
        role="inequality",
    ),
    _comparison("less", operator.lt, "<"),
    _comparison("at_most", operator.le, "<="),
    _comparison("greater", operator.gt, ">"),
    _comparison("at_least", operator.ge, ">="),
    Operator(
        "between", (NUMBER,) * 3, BOOL, _between, kernel=_between, role="interval",
        floats=lambda low, a, high: np.minimum(_at_most(low, a), _at_most(a, high)),
        python="{0} <= {1} <= {2}", sympy=lambda s, low, a, high: s.And(low <= a, a <= high), smtlib="<=",
        spreadsheet="AND({0}<={1},{1}<={2})", numpy="({0} <= {1}) & ({1} <= {2})",
    ),
    _connective(
        "and", operator.and_, commutes=True, python="{0} and {1}", sympy=lambda s, a, b: s.And(a, b), smtlib="and",
        floats=np.minimum, spreadsheet="AND({0},{1})", numpy="{0} & {1}", role="conjunction",
    ).undone_by(*[_unless_absorbed(False)] * 2),
    _connective(
        "or", operator.or_, commutes=True, python="{0} or {1}", sympy=lambda s, a, b: s.Or(a, b), smtlib="or",
        floats=np.maximum, spreadsheet="OR({0},{1})", numpy="{0} | {1}", role="disjunction",
    ).undone_by(*[_unless_absorbed(True)] * 2),
    _connective(
        "implies", operator.le, python="not {0} or {1}", sympy=lambda s, a, b: s.Implies(a, b), smtlib="=>",
        floats=_at_most, spreadsheet="OR(NOT({0}),{1})", numpy="np.logical_not({0}) | {1}",
    ),
)  # fmt: skip
