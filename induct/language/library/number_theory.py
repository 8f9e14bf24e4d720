"""The functions of whole numbers that sequences are built from."""

import math
from functools import cache

import numpy as np

from induct.language.library.arithmetic import binary, unary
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


def _small(function: Function, largest: int = 2000) -> Operator:
    """These are written to be read, so they are remembered and kept to small numbers."""
    return unary(function.__name__, cache(function), domain=lambda n: 0 < n <= largest)


OPERATORS = (
    Operator("is_prime", (NUMBER,), BOOL, cache(is_prime), domain=lambda n: n < 10**9),
    _small(prime, 120),
    *map(_small, (divisor_count, divisor_sum, totient, least_factor, greatest_factor)),
    unary(
        "isqrt",
        math.isqrt,
        domain=lambda n: n >= 0,
        python="math.isqrt(int({0}))",
        sympy=lambda s, a: s.floor(s.sqrt(a)),
    ),
    unary(
        "bit_count",
        int.bit_count,
        kernel=lambda a: np.bitwise_count(a).astype(np.int64),
        domain=lambda n: n >= 0,
        python="int({0}).bit_count()",
    ),
    unary("bit_length", int.bit_length, domain=lambda n: n >= 0, python="int({0}).bit_length()"),
    binary(
        "binomial",
        math.comb,
        domain=lambda n, k: 0 <= n <= 400 and k >= 0,
        python="math.comb(int({0}), int({1}))",
        sympy=lambda s, n, k: s.binomial(n, k),
    ),
)
