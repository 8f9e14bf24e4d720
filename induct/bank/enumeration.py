"""Fills a bank one size at a time."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from induct.bank.bank import BATCH, BLOCK_CODES, Arithmetic, Bank, Block
from induct.driver.stops import Stopped
from induct.language.columns import WORK_PER_CALL
from induct.language.grammar import Production
from induct.language.terms import Call, Term
from induct.language.types import Integers, Mask

WORK_PER_CODE = 5
_WORK_PER_BATCH = 8e7

# A production, and the rows of one size of each of its operands.
Split = tuple[Production, tuple[range, ...]]

# Leaves that join the bank late, as if they were that large: by size, and then by nonterminal.
Reserves = Mapping[int, Mapping[str, Sequence[Term]]]


class Enumerator:
    def __init__(self, bank: Bank, reserves: Reserves | None = None) -> None:
        self.bank, self.budget, self._reserves = bank, bank.budget, reserves or {}
        self._work_per_candidate: dict[Production, float] = {}

    def grow(self, quota: float = math.inf, extra: Callable[[int], bool] = lambda _: True) -> None:
        """Adds the next size. Where that is more work than the quota, the dearest splits are left out.

        `extra` may add rows of that size, and says whether it added all that it could.
        """
        bank, size = self.bank, self.bank.size + 1
        splits = list(self.splits(size))
        affordable = self._affordable(splits, quota)
        self._add_leaves(size)
        for split in affordable:
            self._add_split(split)
        is_complete = extra(size) and len(affordable) == len(splits)
        for shelf in bank.shelves.values():
            shelf.ends.append(len(shelf))
        bank.size = size
        if is_complete and bank.complete_size == size - 1:
            bank.complete_size = size

    def next_work(self) -> float:
        return sum(map(self._work, self.splits(self.bank.size + 1)))

    def is_exhausted(self) -> bool:
        """Whether even the largest rows, combined, would be no larger than what has been tried."""
        bank = self.bank
        largest = {name: shelf.ends.index(len(shelf)) for name, shelf in bank.shelves.items()}
        sizes = [p.operator.cost + sum(largest[o] for o in p.operands) for p in bank.space.productions]
        sizes += [leaf.size for leaves in bank.space.leaves.values() for leaf in leaves]
        return bank.size >= max([*sizes, *self._reserves], default=0)

    def splits(self, size: int) -> Iterator[Split]:
        for production in self.bank.space.productions:
            shelves = [self.bank.shelves[name] for name in production.operands]
            if not shelves:
                continue
            for sizes in _compositions(size - production.operator.cost, len(shelves), self.bank.size):
                if not (production.is_symmetric and sizes[0] < sizes[1]):
                    ranges = tuple(shelf.of_size(s) for shelf, s in zip(shelves, sizes, strict=True))
                    if all(ranges):
                        yield production, ranges

    def _add_leaves(self, size: int) -> None:
        bank = self.bank
        for head, shelf in bank.shelves.items():
            leaves: list[Term] = [leaf for leaf in bank.space.leaves[head] if leaf.size == size]
            productions = bank.space.productions_of(head)
            leaves += [
                Call(p.operator, ()) for p in productions if not p.operands and p.operator.cost == size
            ]
            leaves += self._reserves.get(size, {}).get(head, ())
            if leaves:
                codes = np.array([bank.arithmetic.evaluate(leaf, bank.inputs) for leaf in leaves]).T
                shelf.add(leaves, codes, bank.worth_keeping(codes))
                self.budget.candidates += len(leaves)

    def _add_split(self, split: Split) -> None:
        bank, head = self.bank, split[0].head
        before, shelf, blocks = bank.arithmetic.work, bank.shelves[head], self.cut(split)
        shares = split[0].operator.is_vectorised and bank.arithmetic.is_shareable
        # A batch is as long on one thread as on many, so that the memory is full at the same point.
        rate = self._work(split) / combinations(split) / bank.width
        most = max(
            1,
            int(
                min(BATCH, self.budget.memory / (400 * BLOCK_CODES), _WORK_PER_BATCH / rate / BLOCK_CODES)
                * shares
            ),
        )
        while batch := list(itertools.islice(blocks, most)):
            self.budget.check()
            lengths, forks = list(map(len, batch)), [bank.arithmetic.fork() for _ in batch]
            if sum(lengths) > 256 and bank.bytes_with(head, sum(lengths)) > self.budget.memory:
                raise Stopped("memory")
            first, make = len(shelf), partial(self._candidates, batch, forks)
            for block, fork, places in zip(
                batch, forks, shelf.table.add_all(make, lengths, len(batch) > 1), strict=True
            ):
                shelf.note(block, first, places)
                bank.arithmetic.join(fork)
                first += len(places)
            self.budget.candidates += sum(lengths)
            bank.arithmetic.work += WORK_PER_CODE * sum(lengths) * bank.width
        if combinations(split) > 500:
            self._work_per_candidate[split[0]] = (bank.arithmetic.work - before) / combinations(split)

    def _candidates(
        self, batch: list[Block], forks: list[Arithmetic], number: int
    ) -> tuple[Integers, Mask | None]:
        codes = self.bank.compute(batch[number], forks[number])
        return codes, self.bank.worth_keeping(codes)

    def _work(self, split: Split) -> float:
        operator = split[0].operator
        guess = self.bank.width * (WORK_PER_CODE if operator.is_vectorised else WORK_PER_CALL / 2)
        return combinations(split) * self._work_per_candidate.get(split[0], guess)

    def _affordable(self, splits: list[Split], quota: float) -> list[Split]:
        work = np.array([self._work(split) for split in splits], float)
        # Conditionals multiply fast, and decision trees find the large ones far sooner.
        work[np.array([split[0].operator.chooses for split in splits], bool) & (work > quota / 300)] = np.inf
        order = np.argsort(work, kind="stable")
        return [splits[i] for i in np.sort(order[work[order].cumsum() <= quota])]

    def cut(self, split: Split) -> Iterator[Block]:
        production, ranges = split
        # The longest operand varies fastest, so that NumPy's inner loops are long.
        axes = tuple(sorted(range(len(ranges)), key=lambda axis: len(ranges[axis])))
        room = max(64, BLOCK_CODES // self.bank.width // (1 if production.operator.is_vectorised else 2))
        steps = [1] * len(ranges)
        for axis in reversed(axes):
            others = math.prod(len(ranges[other]) for other in axes[: axes.index(axis)])
            steps[axis] = max(1, min(len(ranges[axis]), room, max(512, room // others)))
            room //= steps[axis]
        pieces = [
            [rows[i : i + step] for i in range(0, len(rows), step)]
            for rows, step in zip(ranges, steps, strict=True)
        ]
        mirrored = production.is_symmetric and ranges[0] == ranges[1]
        for piece in itertools.product(*pieces):
            if not (mirrored and piece[0].start >= piece[1].stop):
                yield Block(production, piece, axes)


def combinations(split: Split) -> int:
    return math.prod(map(len, split[1]))


def _compositions(total: int, parts: int, largest: int) -> Iterator[tuple[int, ...]]:
    if parts == 1:
        if 1 <= total <= largest:
            yield (total,)
        return
    for first in range(min(total - parts + 1, largest), 0, -1):
        for rest in _compositions(total - first, parts - 1, largest):
            yield first, *rest
