"""The numbers that laws are written with: integers, fractions, roots and multiples of π."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from induct.language.types import Floats

_SAME = 1e-12
_VAGUE = 0.005  # a share of itself: a number that is known less well is near some simple one anyway


class Simple(NamedTuple):
    """top/bottom · π**pi, or the square root of that."""

    top: int
    bottom: int
    pi: int
    root: bool
    bits: float

    @property
    def value(self) -> float:
        value = self.top / self.bottom * math.pi**self.pi
        return math.sqrt(value) if self.root else value


def _whole_bits(n: int) -> float:
    # Laws favour products of small primes, such as 4, 8 and 12.
    rough = n // math.gcd(n, 2**6 * 3**2 * 5**2)
    return 0 if n == 1 else 0.5 + 1.3 * math.log2(n) + 0.6 * math.log2(rough)


@cache
def _table() -> tuple[Floats, Floats, list[Simple]]:
    wholes = [*range(1, 13), 15, 16, 18, 20, 24, 27, 32, 36, 48, 64, 100, 128, 1000]
    entries = [Simple(n, 1, 0, False, 1 + _whole_bits(n)) for n in range(13, 101)]
    for top in wholes:
        for bottom in wholes:
            if math.gcd(top, bottom) == 1:
                bits = (
                    1
                    + _whole_bits(top)
                    + _whole_bits(bottom)
                    + 0.5 * (bottom > 1)
                    + 1.5 * (min(top, bottom) > 1)
                )
                for pi, extra in ((0, 0), (1, 2.5), (-1, 2.5), (2, 5), (-2, 5), (3, 8), (-3, 8)):
                    entries.append(Simple(top, bottom, pi, False, bits + extra))
                    if abs(pi) < 2 and top * bottom < 25:
                        entries.append(Simple(top, bottom, pi, True, bits + extra + 4))
    cheapest = {f"{entry.value:.11e}": entry for entry in sorted(entries, key=lambda entry: -entry.bits)}
    entries = sorted(cheapest.values(), key=lambda entry: entry.value)
    return np.array([e.value for e in entries]), np.array([e.bits for e in entries]), entries


@lru_cache(maxsize=4096)
def recognise(value: float) -> Simple | None:
    """The simple number that a magnitude is, to rounding error."""
    values, _, entries = _table()
    place = int(values.searchsorted(abs(value) * (1 - _SAME)))
    return entries[place] if place < len(values) and values[place] <= abs(value) * (1 + _SAME) else None


def nearest_simple(value: float, deviation: float) -> float | None:
    """The likeliest simple number for a measured one, if it is much likelier than the rest together."""
    if deviation > _VAGUE * abs(value):
        return None
    values, bits, _ = _table()
    low, high = values.searchsorted([abs(value) - 4 * deviation, abs(value) + 4 * deviation])
    if low == high:
        return None
    odds = np.exp2(-bits[low:high]) * np.exp(-0.5 * ((values[low:high] - abs(value)) / deviation) ** 2)
    # A constant of nature may be anything, and its density stands against the simple numbers' mass.
    anything = 2.0 * deviation / max(abs(value), deviation)
    best = int(np.argmax(odds))
    if odds[best] < 3 * (odds.sum() - odds[best]) + anything:
        return None
    return math.copysign(values[low + best], value)
