"""The rows that anyone knows at sight: constants, equal steps, equal ratios and primes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from induct.language.library.arithmetic import POWER
from induct.language.sequence_programs import INDEX, Terms
from induct.language.types import Exact, whole_if_possible
from induct.sequences.rules import Guess, applied, as_term, digits, line, minus, product

Known = Sequence[tuple[int, Exact]]  # indices, each with its term

_RANKS = {int(p): rank for rank, p in enumerate(np.setdiff1d(range(2, 200), np.outer(*[range(2, 100)] * 2)), 1)}


def known_in(row: Terms, first_index: int) -> Known:
    return [(n, value) for n, value in enumerate(row, first_index) if value is not None]


def progressions(known: Known, first_index: int, spare: int) -> Iterator[Guess]:
    """Those that at least `spare` of the terms confirm."""
    if len(known) <= spare:
        return
    (m, first), rest = known[0], known[1:]
    if all(value == first for _, value in rest):
        yield Guess(as_term(first), (("constant", 1), *digits(first)), fitted=1, words=f"always {first}")
        return
    if len(rest) <= spare:
        return
    (k, second), *others = rest
    if all((value - first) * (k - m) == (second - first) * (n - m) for n, value in others):
        step = whole_if_possible(Fraction(second - first, k - m))
        ledger = (("equal steps", 1), *digits(first, step))
        words = f"{'rising' if step > 0 else 'falling'} by {abs(step)} from {first}"
        yield Guess(line(step, first - step * m), ledger, fitted=2, words=words)
    (i, low), (j, high) = rest[:2] if k > m + 1 and others else known[:2]
    if low and high and j == i + 1 and (len(known) < 3 or known[2][0] > m + 2 or second**2 == first * known[2][1]):
        ratio = Fraction(high, low)
        if all(value == low * ratio ** (n - i) for n, value in known):
            start = m if ratio.denominator > 1 else max(first_index, m - 1 if first % ratio == 0 else m)
            rule = product(low * ratio ** (start - i), applied(POWER, ratio, minus(INDEX, start)))
            words = f"multiplied by {ratio} each time, from {first}"
            yield Guess(rule, (("equal ratios", 1), *digits(first, ratio)), fitted=2, words=words)
    if others and first in _RANKS:
        for way in (1, -1):
            if all(_RANKS.get(value) == _RANKS[first] + way * (n - m) for n, value in rest):  # type: ignore[arg-type]
                rule = applied("prime", line(way, _RANKS[first] - way * m))
                ledger = (("primes", 1), *digits(way * _RANKS[first]))
                yield Guess(rule, ledger, fitted=2, words=f"the primes from {first}{' down' * (way < 0)}")
