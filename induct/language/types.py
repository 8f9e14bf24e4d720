"""The types of values that programs handle, and exact numbers."""

import math
from collections.abc import Hashable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from induct.errors import InputError, excerpt

Value = Any
Exact = int | Fraction
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# Below the 4,300 digits that Python is willing to print.
MOST_DIGITS = 4000
MOST_BITS = int(MOST_DIGITS * math.log2(10))


class Type(NamedTuple):
    name: str
    width: int = 0  # of a machine word; 0 for any other type

    def __str__(self) -> str:
        return self.name


NUMBER = Type("number")
BOOL = Type("truth value")
TEXT = Type("text")
LIST = Type("list")
DICT = Type("dict")
SET = Type("frozenset")
FLAGS = Type("list of truth values")
LABEL = Type("class")  # a text, a whole number or a truth value that names a class
ANY = Type("any")  # in an operator's signature: one type, settled by the grammar


class FrozenDict(dict[Value, Value]):
    """A dict as the engine holds it, which nothing changes."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


_TYPES = {
    bool: BOOL,
    int: NUMBER,
    Fraction: NUMBER,
    float: NUMBER,
    str: TEXT,
    tuple: LIST,
    FrozenDict: DICT,
    dict: DICT,
}


def word(width: int) -> Type:
    return Type(f"{width}-bit word", width)


def type_of(value: Value) -> Type:
    return _TYPES.get(type(value)) or Type(type(value).__name__)


def whole_if_possible(number: Exact) -> Exact:
    return number.numerator if number.denominator == 1 else number


def exact(number: float | Decimal | Exact) -> Exact:
    """The number that was meant: 0.1 is 1/10, and so is 0.3 - 0.2."""
    if isinstance(number, int | Fraction):
        return whole_if_possible(number)
    if not math.isfinite(number):
        raise InputError(f"{number} is not a finite number")
    if isinstance(number, Decimal) or number.is_integer():
        return read_number(str(number))
    simple = Fraction(number).limit_denominator(1000)
    if math.isclose(simple, number, rel_tol=1e-15):
        return whole_if_possible(simple)
    return whole_if_possible(Fraction(f"{number:.15g}"))


def read_number(text: str) -> Exact:
    """Reads 12, -0.5, 3/4 or 1e6."""
    exponent = text.lower().partition("e")[2].lstrip("+-")
    if len(text) > MOST_DIGITS or (exponent.isdecimal() and int(exponent) + len(text) > MOST_DIGITS):
        raise InputError(f"the number {excerpt(text)} has more than {MOST_DIGITS:,} digits")
    try:
        return whole_if_possible(Fraction(text))
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{excerpt(text)} is not a number") from None


def write_number(number: Exact | float) -> str:
    """A decimal where one is exact, and otherwise a fraction."""
    if isinstance(number, Fraction):
        for places in range(1, 16):
            if 10**places % number.denominator == 0:
                whole, part = divmod(int(abs(number) * 10**places), 10**places)
                return f"{'-' * (number < 0)}{whole}.{part:0{places}}"
    if isinstance(number, float):
        plain = repr(number).removesuffix(".0")
        return (
            np.format_float_scientific(number, trim="-", exp_digits=1).replace("+", "")
            if abs(number) >= 1e6 or "e" in plain
            else plain
        )
    return str(number)


def frozen(value: Value) -> Value:
    """A user's value as the engine holds it: exact and hashable."""
    if type(value) in (int, str, bool):
        return value
    if isinstance(value, np.generic | np.ndarray):
        return frozen(value.tolist())
    if type(value) in (list, tuple, range):
        return tuple(map(frozen, value))
    if isinstance(value, set):
        return frozenset(value)
    if isinstance(value, Mapping):
        return FrozenDict({key: frozen(item) for key, item in value.items()})
    if isinstance(value, float | Decimal | Fraction):
        return exact(value)
    if not isinstance(value, Hashable):
        raise InputError(f"{excerpt(value)} is not a list, a dict or anything hashable")
    return value


def thawed(value: Value) -> Value:
    """An engine's value as the user gets it."""
    if type(value) is tuple:
        return list(map(thawed, value))
    if type(value) is FrozenDict:
        return {key: thawed(item) for key, item in value.items()}
    return whole_if_possible(value) if isinstance(value, Fraction) else value
