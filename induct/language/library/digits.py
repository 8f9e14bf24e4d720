"""Operators on the decimal digits of natural numbers, as puzzles use them."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from induct.language.library.arithmetic import binary, unary
from induct.language.operators import INVALID, Function, Operator
from induct.language.types import Integers, Mask

_POWERS_OF_TEN = 10 ** np.arange(19)


def digit_sum(n: int) -> int:
    return sum(map(int, str(n)))


def digit_product(n: int) -> int:
    product = 1
    for digit in str(n):
        product *= int(digit)
    return product


def reverse_digits(n: int) -> int:
    return int(str(n)[::-1])


def first_digit(n: int) -> int:
    return int(str(n)[0])


def digit_count(n: int) -> int:
    return len(str(n))


def concat(left: int, right: int) -> int:
    return int(f"{left}{right}")


def middle_digit(n: int) -> int:
    [digit] = list(str(n))[(len(str(n)) - 1) // 2 : len(str(n)) // 2 + 1]
    return int(digit)


def read_aloud(n: int) -> int:
    return int("".join(f"{len(list(run))}{digit}" for digit, run in itertools.groupby(str(n))))


def to_base(n: int, base: int) -> int:
    """Its digits in that base, read as a decimal number. There is none if one would be a letter."""
    places = [n // base**place % base for place in range(n.bit_length() + 1)]
    return int("".join("0123456789abcdef"[digit] for digit in reversed(places)))


def from_base(n: int, base: int) -> int:
    return int(str(n), base)


def _left_part(whole: int, right: int) -> int | None:
    left = whole // 10 ** digit_count(right)
    return left if concat(left, right) == whole else None


def _right_part(whole: int, left: int) -> int | None:
    right = int(str(whole)[digit_count(left) :])
    return right if concat(left, right) == whole else None


def _digits(numbers: Integers) -> Iterator[tuple[Integers, Mask]]:
    """From the right: each place's digit, and which numbers are long enough to have it."""
    numbers = numbers.clip(0)
    present = np.ones(numbers.shape, bool)
    while present.any():
        rest = numbers // 10
        yield numbers - 10 * rest, present
        numbers, present = rest, rest > 0


def _sums(numbers: Integers) -> Integers:
    return sum((digit for digit, _ in _digits(numbers)), np.zeros_like(numbers))


def _products(numbers: Integers) -> Integers:
    products = np.ones_like(numbers)
    for digit, present in _digits(numbers):
        products = np.where(present, products * digit, products)
    return products


def _reversals(numbers: Integers) -> Integers:
    reversals = np.zeros_like(numbers)
    for digit, present in _digits(numbers):
        reversals = np.where(present, reversals * 10 + digit, reversals)
    return reversals


def _counts(numbers: Integers) -> Integers:
    return np.searchsorted(_POWERS_OF_TEN[1:-1], numbers, side="right") + 1


def _before(whole: Integers, right: Integers) -> Integers:
    left, rest = np.divmod(whole, _POWERS_OF_TEN[_counts(right)])
    return np.where(rest == right, left, INVALID)


def _after(whole: Integers, left: Integers) -> Integers:
    places = _counts(whole) - _counts(left)
    head, right = np.divmod(whole, _POWERS_OF_TEN[places.clip(0)])
    return np.where((head == left) & (_counts(right) == places), right, INVALID)


def _natural(number: Integers, other: Integers | int = 0) -> Mask:
    return (number >= 0) & (other >= 0)


def _tenfold(number: Integers) -> Integers:
    return 10 * number


def _of_digits(name: str, function: Function, spreadsheet: str, **forms: Any) -> Operator:
    return unary(name, function, domain=_natural, needs=("natural",), spreadsheet=spreadsheet, **forms)


def _in_cells(padding: str) -> str:
    """An array of the 15 digits that a spreadsheet keeps, from the left."""
    return f'VALUE(MID(TEXT({{0}},"0")&REPT("{padding}",14),{_PLACES},1))'


_PLACES = "{{" + ",".join(map(str, range(1, 16))) + "}}"

_reverse = _of_digits(
    "reverse_digits", reverse_digits, f"SUMPRODUCT({_in_cells('0')},10^({_PLACES}-1))",
    kernel=_reversals, reach=_tenfold,
)  # fmt: skip
_without_suffix = binary(
    "before", _left_part, kernel=_before, domain=_natural, reach=lambda a, b: 10 * (a + b),
)  # fmt: skip
_without_prefix = binary(
    "after", _right_part, kernel=_after, domain=_natural, reach=lambda a, b: 10 * (a + b),
)  # fmt: skip

OPERATORS = (
    *(
        binary(f.__name__, f, domain=lambda n, base: 0 <= n < 10**30 and 2 <= base <= 16, needs=("natural",) * 2)
        for f in (to_base, from_base)
    ),
    *(unary(f.__name__, f, domain=_natural, needs=("natural",)) for f in (middle_digit, read_aloud)),
    _of_digits("digit_sum", digit_sum, f"SUMPRODUCT({_in_cells('0')})", kernel=_sums),
    _of_digits("digit_product", digit_product, f"SUMPRODUCT(PRODUCT({_in_cells('1')}))", kernel=_products),
    _of_digits("digit_count", digit_count, 'LEN(TEXT({0},"0"))', kernel=_counts, reach=_tenfold),
    _of_digits(
        "first_digit", first_digit, 'VALUE(LEFT(TEXT({0},"0")))',
        kernel=lambda a: a // _POWERS_OF_TEN[_counts(a) - 1], reach=_tenfold,
    ),
    _of_digits(
        "last_digit", lambda a: a % 10, 'VALUE(RIGHT(TEXT({0},"0")))', kernel=lambda a: a % 10, python="{0} % 10"
    ),
    _reverse.undone_by(_reverse),
    binary(
        "concat", concat, kernel=lambda a, b: a * _POWERS_OF_TEN[_counts(b)] + b,
        domain=_natural, reach=lambda a, b: 10 * (a + 1) * (b + 1),
        needs=("natural", "natural"), spreadsheet='VALUE(TEXT({0},"0")&TEXT({1},"0"))',
    ).undone_by(_without_suffix, _without_prefix),
)  # fmt: skip
