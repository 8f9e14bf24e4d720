"""A set of rows of codes, numbered in the order they came."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from induct.bank.kernels import ADD, FIND, STAGE, commit, probe, rehash
from induct.driver.budget import Budget
from induct.language.types import Integers, Mask

_ROOMY = 2**31  # bytes
_COPIED_AT_ONCE = 2**16  # codes or slots


class RowTable:
    """Takes and looks up blocks, which hold one candidate row in each column."""

    def __init__(self, width: int, budget: Budget) -> None:
        self.count, self._budget = 0, budget
        self._rows = np.empty((1024, width), np.int64)
        self._slots = np.zeros(4096, np.uint64)
        self._staged = self._rows[:0]

    @property
    def rows(self) -> Integers:
        return self._rows[: self.count]

    def bytes_with(self, more: int) -> int:
        """The most memory it holds while it takes that many more rows."""
        count = self.count + more
        rows = (count + more + self.count * (count > len(self._rows))) * self._rows[0].nbytes
        return int(rows + self._slots.nbytes * (5 if 2 * count > len(self._slots) else 1))

    def add(self, block: Integers, wanted: Mask | None = None) -> Integers:
        """Returns the places in the block of the rows that were new."""
        self.reserve(block.shape[1])
        places = np.empty(block.shape[1], np.int64)
        added = self._probe(block, wanted, ADD, self._rows[self.count :], 0, places)
        self.count += added
        return places[:added]

    def add_all(
        self, make: Callable[[int], tuple[Integers, Mask | None]], lengths: Sequence[int], on_threads: bool
    ) -> list[Integers]:
        """As `add` on each block that `make` gives for 0, 1 and so on; the lengths are theirs."""
        self.reserve(sum(lengths))
        numbers, budget = range(len(lengths)), self._budget
        if not (on_threads and budget.executor.has_threads):
            return [self.add(*make(number)) for number in numbers]
        ends = np.cumsum([0, *lengths]).tolist()
        if len(self._staged) < ends[-1]:
            self._staged = np.empty((ends[-1], self._rows.shape[1]), np.int64)
        staged, held = self._staged, np.empty(ends[-1], np.int64)
        budget.executor.each(lambda n: self._probe(*make(n), STAGE, staged, ends[n], held), numbers)
        parts = [slice(ends[n], ends[n + 1]) for n in numbers]
        firsts = np.cumsum([self.count, *(np.count_nonzero(held[part] >= 0) for part in parts)]).tolist()

        def settle(n: int) -> Integers:
            commit(staged[parts[n]], held[parts[n]], self._slots, self._rows, firsts[n])
            return np.flatnonzero(held[parts[n]] >= 0)

        places, self.count = budget.executor.each(settle, numbers), firsts[-1]
        return places

    def find(self, block: Integers) -> Integers:
        """The number of each row, or -1."""
        found = np.empty(block.shape[1], np.int64)
        self._probe(block, None, FIND, self._rows, 0, found)
        return found

    def _probe(
        self, block: Integers, wanted: Mask | None, mode: int, staged: Integers, first: int, found: Integers
    ) -> int:
        wanted = np.ones(block.shape[1], bool) if wanted is None else wanted
        block = np.require(block, np.int64, ["C", "W"])
        return probe(
            block,
            wanted,
            self._slots,
            _shift(self._slots),
            self._rows,
            self.count,
            mode,
            staged,
            first,
            found,
        )

    def reserve(self, more: int) -> None:
        count, width = self.count + more, self._rows.shape[1]
        if count > len(self._rows):
            # Pages that are never written cost only addresses, so generous growth is cheap.
            roomy = int(min(_ROOMY, self._budget.address_space / 128))
            capacity = max(2 * count, min(min(32 + count // 64, 256) * count, roomy // (8 * width)))
            rows = np.empty((capacity, width), np.int64)
            old, new = self.rows.reshape(-1), rows[: self.count].reshape(-1)
            self._in_pieces(lambda piece: np.copyto(new[piece], old[piece]), len(old))
            self._rows = rows
        if 2 * count > len(self._slots):
            slots = np.zeros(4 << count.bit_length(), np.uint64)
            self._in_pieces(lambda piece: rehash(self._slots[piece], slots, _shift(slots)), len(self._slots))
            self._slots = slots

    def _in_pieces(self, work: Callable[[slice], None], length: int) -> None:
        """So that threads share it, and the clock is heard."""
        pieces = [slice(start, start + _COPIED_AT_ONCE) for start in range(0, length, _COPIED_AT_ONCE)]
        for first in range(0, len(pieces), 64):
            if first:
                self._budget.check()
            self._budget.executor.each(work, pieces[first : first + 64])


def _shift(slots: np.ndarray) -> np.uint64:
    return np.uint64(65 - len(slots).bit_length())


@cache
def warm_up() -> None:
    """Compiles or loads the kernels, so that this is not taken from a search's time."""
    table = RowTable(1, Budget(threads=1))
    table.add(np.zeros((1, 4096), np.int64))
    commit(table.rows, np.empty(0, np.int64), np.empty(0, np.uint64), table.rows, 0)
