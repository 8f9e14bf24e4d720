"""A set of rows of codes, numbered in the order they came."""

import numpy as np

from induct.engine.kernels import probe, rehash
from induct.language.types import Integers, Mask

_ROOMY = 2**31  # bytes


class RowTable:
    """Takes and looks up blocks, which hold one candidate row in each column."""

    def __init__(self, width: int) -> None:
        self.count = 0
        self._rows = np.empty((1024, width), np.int64)
        self._slots = np.zeros(4096, np.uint64)

    @property
    def rows(self) -> Integers:
        return self._rows[: self.count]

    def bytes_with(self, more: int) -> int:
        """The most memory it holds while it takes that many more rows."""
        count = self.count + more
        rows = (count + self.count * (count > len(self._rows))) * self._rows[0].nbytes
        return int(rows + self._slots.nbytes * (5 if 2 * count > len(self._slots) else 1))

    def add(self, block: Integers, wanted: Mask | None = None) -> Integers:
        """Returns the places in the block of the rows that were new."""
        self._reserve(self.count + block.shape[1])
        before = self.count
        self.count, places = self._probe(block, wanted, store=True)
        return places[: self.count - before]

    def find(self, block: Integers) -> Integers:
        """The number of each row, or -1."""
        return self._probe(block, None, store=False)[1]

    def _probe(self, block: Integers, wanted: Mask | None, store: bool) -> tuple[int, Integers]:
        found = np.empty(block.shape[1], np.int64)
        wanted = np.ones(len(found), bool) if wanted is None else wanted
        block = np.require(block, np.int64, ["C", "W"])
        return probe(
            block, wanted, self._slots, _shift(self._slots), self._rows, self.count, store, found
        ), found

    def _reserve(self, count: int) -> None:
        # Pages that are never written cost nothing, so generous growth is cheap.
        if count > len(self._rows):
            capacity = max(2 * count, min(32 * count, _ROOMY // self._rows[0].nbytes))
            rows = np.empty((capacity, self._rows.shape[1]), np.int64)
            rows[: self.count] = self.rows
            self._rows = rows
        if 2 * count > len(self._slots):
            slots = np.zeros(4 << count.bit_length(), np.uint64)
            rehash(self._slots, slots, _shift(slots))
            self._slots = slots


def _shift(slots: np.ndarray) -> np.uint64:
    return np.uint64(65 - len(slots).bit_length())


def warm_up() -> None:
    """Compiles or loads the kernels, so that this is not taken from a search's time."""
    RowTable(1).add(np.zeros((1, 4096), np.int64))
