"""The functions of whole numbers that sequences are built from."""

import math
from functools import cache
from typing import Any

import numpy as np

from induct.language.library.arithmetic import binary, unary
from induct.language.library.scripted import scripted
from induct.language.operators import Function, Operator
from induct.language.types import BOOL, NUMBER


def is_prime(n: int) -> bool:
    return n > 1 and all(n % d for d in range(2, math.isqrt(n) + 1))


def prime(n: int) -> int:
    found = [2]
    while len(found) < n:
        found.append(next(k for k in range(found[-1] + 1, 2 * found[-1]) if all(k % p for p in found)))
    return found[-1]


def divisor_count(n: int) -> int:
    return sum(n % d == 0 for d in range(1, n + 1))


def divisor_sum(n: int) -> int:
    return sum(d for d in range(1, n + 1) if n % d == 0)


def totient(n: int) -> int:
    return sum(math.gcd(n, k) == 1 for k in range(1, n + 1))


def least_factor(n: int) -> int:
    return next((d for d in range(2, n + 1) if n % d == 0), 1)


def greatest_factor(n: int) -> int:
    d = 2
    while d * d <= n:
        n, d = (n // d, d) if n % d == 0 else (n, d + 1)
    return n


def prime_factor_count(n: int) -> int:
    count, d = 0, 2
    while n > 1:
        count, n, d = (count + 1, n // d, d) if n % d == 0 else (count, n, d + 1)
    return count


def prime_divisor_count(n: int) -> int:
    return sum(n % p == 0 and all(p % d for d in range(2, p)) for p in range(2, n + 1))


def is_square(n: int) -> bool:
    return math.isqrt(n) ** 2 == n


def is_triangular(n: int) -> bool:
    return math.isqrt(8 * n + 1) ** 2 == 8 * n + 1


def is_cube(n: int) -> bool:
    return round(n ** (1 / 3)) ** 3 == n


def is_power(n: int, base: int) -> bool:
    return base ** round(math.log(n, base)) == n


def _small(function: Function, largest: int = 2000, spreadsheet: str | None = None) -> Operator:
    """These are written to be read, so they are remembered and kept to small numbers."""
    return unary(
        function.__name__, cache(function), domain=lambda n: 0 < n <= largest,
        needs=("positive",), spreadsheet=spreadsheet,
    )  # fmt: skip


def _of_naturals(name: str, function: Function, **forms: Any) -> Operator:
    return unary(name, function, domain=lambda n: n >= 0, needs=("natural",), **forms)


_UP_TO_IT = 'ROW(INDIRECT("1:"&{0}))'
_SHIFTED = 'INT({0}/2^(ROW(INDIRECT("1:50"))-1))'  # by each of the bits that 15 digits have

OPERATORS = (
    Operator(
        "is_prime", (NUMBER,), BOOL, cache(is_prime), domain=lambda n: n < 10**9, needs=("whole",),
        spreadsheet='IF({0}<4,{0}>1,SUMPRODUCT(--(MOD({0},ROW(INDIRECT("2:"&INT(SQRT({0})))))=0))=0)',
    ),
    _small(prime, 120),
    _small(divisor_count, spreadsheet=f"SUMPRODUCT(--(MOD({{0}},{_UP_TO_IT})=0))"),
    _small(divisor_sum, spreadsheet=f"SUMPRODUCT((MOD({{0}},{_UP_TO_IT})=0)*{_UP_TO_IT})"),
    *map(_small, (totient, least_factor, greatest_factor, prime_factor_count, prime_divisor_count)),
    *(
        Operator(test.__name__, (NUMBER,), BOOL, test, domain=lambda n: 0 <= n < 10**30, needs=("natural",))
        for test in (is_square, is_cube, is_triangular)
    ),
    scripted("is_even", (NUMBER,), BOOL, "{0} % 2 == 0"),
    scripted("is_odd", (NUMBER,), BOOL, "{0} % 2 == 1"),
    scripted("is_multiple", (NUMBER, NUMBER), BOOL, "{0} % {1} == 0", "{1} > 1"),
    Operator(
        "is_power", (NUMBER, NUMBER), BOOL, is_power, domain=lambda n, base: n > 0 and base > 1,
        needs=("positive", "positive"),
    ),
    _of_naturals(
        "isqrt", math.isqrt, python="math.isqrt({0})", sympy=lambda s, a: s.floor(s.sqrt(a)),
        spreadsheet="INT(SQRT({0}))",
    ),
    _of_naturals(
        "bit_count", int.bit_count, kernel=lambda a: np.bitwise_count(a).astype(np.int64),
        python="{0}.bit_count()", spreadsheet=f"SUMPRODUCT({_SHIFTED}-2*INT({_SHIFTED}/2))",
    ),
    _of_naturals("bit_length", int.bit_length, python="{0}.bit_length()", spreadsheet=f"SUMPRODUCT(SIGN({_SHIFTED}))"),
    binary(
        "binomial", math.comb, domain=lambda n, k: 0 <= n <= 400 and k >= 0, needs=("natural", "natural"),
        python="math.comb({0}, {1})", sympy=lambda s, n, k: s.binomial(n, k),
        spreadsheet="IF({1}>{0},0,ROUND(COMBIN({0},{1}),0))",
    ),
)  # fmt: skip
