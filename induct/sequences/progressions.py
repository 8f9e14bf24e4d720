"""The rows that anyone knows at sight: constants, equal steps, equal ratios and primes."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from induct.language.library.arithmetic import POWER
from induct.language.library.number_theory import is_prime
from induct.language.sequence_programs import INDEX, Terms
from induct.language.types import Exact, whole_if_possible
from induct.sequences.rules import Guess, Phrase, applied, as_term, digits, line, minus, product

Known = Sequence[tuple[int, Exact]]  # indices, each with its term

_PRIMES = [0, *filter(is_prime, range(200))]
_FIRST_RANKS = range(1, 20)


def _ranks() -> dict[tuple[int, int, Fraction], list[tuple[int, int]]]:
    """Where three primes may start and which way they go, by their distances and the ratio of their steps."""
    ranks = defaultdict(list)
    for rank, way, (near, far) in itertools.product(_FIRST_RANKS, (1, -1), ((1, 2), (1, 3), (2, 3))):
        if rank + way * far > 0:
            first, second, third = (_PRIMES[rank + way * distance] for distance in (0, near, far))
            ranks[near, far, Fraction(third - first, second - first)].append((rank, way))
    return ranks


_RANKS = _ranks()


def known_in(row: Terms, first_index: int) -> Known:
    return [(n, value) for n, value in enumerate(row, first_index) if value is not None]


def progressions(known: Known, spare: int) -> Iterator[Guess]:
    """Those that at least `spare` of the terms confirm."""
    if len(known) <= spare:
        return
    (m, first), rest = known[0], known[1:]
    if all(value == first for _, value in rest):
        # A view that leaves nothing is the whole rule, so there is no constant to pay for.
        ledger = (("constant", 1), *digits(first)) if first else (("constants", 0),)
        yield Guess(as_term(first), ledger, fitted=1, told=Phrase(f"{{row}} are always {first}"))
        return
    if len(rest) <= spare:
        return
    (k, second), *others = rest
    if all((value - first) * (k - m) == (second - first) * (n - m) for n, value in others):
        step = whole_if_possible(Fraction(second - first, k - m))
        ledger = (("equal steps", 1), *digits(first, step))
        words = f"{{row}} {'rise' if step > 0 else 'fall'} by {abs(step)} from {first}"
        yield Guess(line(step, first - step * m), ledger, fitted=2, told=Phrase(words))
    (i, low), (j, high) = rest[:2] if k > m + 1 and others else known[:2]
    if (
        low
        and high
        and j == i + 1
        and (len(known) < 3 or known[2][0] > m + 2 or second**2 == first * known[2][1])
    ):
        ratio = Fraction(high, low)
        if all(value == low * ratio ** (n - i) for n, value in known):
            start = next((k for k in range(m) if ratio.denominator == 1 and first % ratio ** (m - k) == 0), m)
            rule = product(low * ratio ** (start - i), applied(POWER, ratio, minus(INDEX, start)))
            words = f"{{row}} are multiplied by {ratio} each time, from {first}"
            yield Guess(rule, (("equal ratios", 1), *digits(first, ratio)), fitted=2, told=Phrase(words))
    if others and type(first) is type(second) is int and first != second:
        n, third = others[0]
        for rank, way in _RANKS.get((k - m, n - m, Fraction(third - first, second - first)), ()):
            factor, remainder = divmod(second - first, _PRIMES[rank + way * (k - m)] - _PRIMES[rank])
            offset, places = first - factor * _PRIMES[rank], [rank + way * (n - m) for n, _ in known]
            fitted = 2 + (factor != 1) * bool(offset)
            if not remainder and len(known) >= fitted + spare and 0 < places[-1] < len(_PRIMES):
                if all(
                    value == factor * _PRIMES[i] + offset for i, (_, value) in zip(places, known, strict=True)
                ):
                    rule = line(factor, offset, applied("prime", line(way, rank - way * m)))
                    paid = digits(way * rank, *[factor] * (factor != 1), *[offset] * bool(offset))
                    words = f"{{row}} are {f'{factor} times ' * (factor != 1)}the primes from {_PRIMES[rank]}"
                    words += " down" * (way < 0) + f", plus {offset}" * bool(offset)
                    yield Guess(rule, (("primes", 1), *paid), fitted=fitted, told=Phrase(words))
