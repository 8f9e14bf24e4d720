"""The archive: the best candidates so far, their Pareto front, and their posterior weights."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from induct.language.terms import Term

_MOST_RIVALS = 8
_LEAST_WEIGHT = 0.001


@dataclass(frozen=True)
class Candidate:
    """A program with its description length: the bits of the program, and those of its errors."""

    term: Term
    model_bits: float
    data_bits: float
    error: float  # what the front is drawn by; 0 where it is flawless
    key: Any  # its predictions, or its normal form; of those with one key, the shortest is kept
    evidence: float = 0.0  # the bits by which it beats luck
    can_win: bool = True  # or else it is kept for the front alone, as a rule that misses an example is
    state: Any = None  # the task's own form of it

    @property
    def bits(self) -> float:
        return self.model_bits + self.data_bits


class Archive:
    def __init__(self, capacity: float = math.inf) -> None:
        """Past its capacity, it forgets the longest candidates that can win."""
        self.best: Candidate | None = None
        self.by_size: dict[int, Candidate] = {}  # the least error at each size
        self.by_key: dict[Hashable, Candidate] = {}
        self.offers = 0  # so that what is derived from it can be cached
        self._capacity = capacity

    def offer(self, candidate: Candidate | None) -> None:
        if candidate is None:
            return
        self.offers += 1
        known = self.by_size.get(size := candidate.term.size)
        if known is None or (candidate.error, candidate.bits) < (known.error, known.bits):
            self.by_size[size] = candidate
        known = self.by_key.get(candidate.key)
        if candidate.can_win and (known is None or _rank(candidate) < _rank(known)):
            self.by_key[candidate.key] = candidate
            if self.best is None or _rank(candidate) < _rank(self.best):
                self.best = candidate
            if len(self.by_key) > self._capacity:
                del self.by_key[self.ranked()[-1].key]

    def ranked(self) -> list[Candidate]:
        """The best, and then its rivals."""
        return sorted(self.by_key.values(), key=_rank)

    def weighted(self) -> list[tuple[Candidate, float]]:
        ranked = self.ranked()
        return list(zip(ranked, posterior([candidate.bits for candidate in ranked]), strict=True))

    def front(self) -> list[Candidate]:
        """Those with less error than any smaller one, smallest first."""
        kept: list[Candidate] = []
        for _, candidate in sorted(self.by_size.items()):
            if not kept or candidate.error < kept[-1].error:
                kept.append(candidate)
        return kept


def _rank(candidate: Candidate) -> tuple[float, int]:
    return candidate.bits, candidate.term.size


def rivals(weighted: Sequence[tuple[Candidate, float]]) -> list[tuple[Candidate, float]]:
    """Those after the best that are worth showing."""
    return [
        (candidate, weight) for candidate, weight in weighted[1 : 1 + _MOST_RIVALS] if weight >= _LEAST_WEIGHT
    ]


def posterior(bits: Sequence[float]) -> list[float]:
    least = min(bits, default=0.0)
    odds = [2 ** (least - length) for length in bits]
    total = sum(odds)
    return [chance / total for chance in odds]
