"""The operators of SMT-LIB, by their names there and with the meaning it gives them."""

from collections.abc import Sequence

from induct.language.library import arithmetic, logic, smt_strings
from induct.language.library.arithmetic import binary
from induct.language.library.smt_widths import width_operator
from induct.language.library.words import word_operators
from induct.language.operators import Operator
from induct.language.types import ANY, Integers, Type


def _euclidean_div(a: Integers, b: Integers) -> Integers:
    return a // abs(b) * (2 * (b > 0) - 1)


def _euclidean_mod(a: Integers, b: Integers) -> Integers:
    return a % abs(b)


# SMT-LIB leaves division by zero open, so no answer may depend on it.
_INTEGERS = (
    arithmetic.ADD, arithmetic.SUB, arithmetic.MUL, arithmetic.NEG, arithmetic.ABS,
    binary(
        "euclidean_div", _euclidean_div, kernel=_euclidean_div, domain=lambda _, b: b != 0, smtlib="div",
        python="{0} // abs({1}) * (1 if {1} > 0 else -1)", sympy=lambda s, a, b: s.floor(a / abs(b)) * s.sign(b),
        spreadsheet="INT({0}/ABS({1}))*SIGN({1})", needs=("whole", "whole"), least=arithmetic.any_whole,
    ),
    binary(
        "euclidean_mod", _euclidean_mod, kernel=_euclidean_mod, domain=lambda _, b: b != 0, smtlib="mod",
        python="{0} % abs({1})", sympy=lambda s, a, b: s.Mod(a, abs(b)), role="remainder",
        spreadsheet="MOD({0},ABS({1}))", needs=("whole", "whole"),
    ),
)  # fmt: skip
_CORE = tuple(operator for operator in logic.OPERATORS if operator is not logic.IF_ELSE)

_OPERATORS = (*_CORE, *_INTEGERS, *smt_strings.OPERATORS)
OWN_NAMES = {operator.name for operator in _OPERATORS}  # induct's, such as add for +


def smt_operator(name: str, takes: Sequence[Type]) -> Operator | None:
    words = word_operators(takes[0].width).values() if takes[0].width else ()
    for operator in (*words, *_OPERATORS):
        if operator.smtlib == name and len(operator.takes) == len(takes):
            if ANY in operator.takes:
                operator = operator.on(takes[operator.takes.index(ANY)])
            if operator.takes == tuple(takes):
                return operator
    return width_operator(name, takes)
