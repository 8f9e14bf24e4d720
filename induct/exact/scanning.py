"""With no room to store more, tries the larger programs that the bank's rows combine into."""

import itertools
from collections.abc import Callable, Iterator

from induct.bank.bank import BLOCK_CODES
from induct.bank.enumeration import WORK_PER_CODE, Enumerator, Split, combinations
from induct.exact.executor import BankExecutor
from induct.exact.goals import Goal
from induct.exact.units import WORK_PER_UNIT, Scan
from induct.language.terms import Term


def scanned(
    enumerator: Enumerator, executor: BankExecutor, goal: Goal, has_done_enough: Callable[[], bool]
) -> Iterator[Term]:
    bank = executor.bank
    for size in range(bank.size + 1, min(3 * bank.size + 2, bank.budget.max_size + 1)):
        splits = [split for split in enumerator.splits(size) if split[0].head == goal.head]
        work = WORK_PER_CODE * bank.width * sum(map(combinations, splits))
        units = (unit for split in splits for unit in _units(enumerator, split, goal))
        for unit, finds in executor.run(units, work):
            first = 0
            for block in unit.made(bank):
                places = (
                    place - first for place in finds.places.tolist() if first <= place < first + len(block)
                )
                yield from [bank.term_in(block, place) for place in places]
                first += len(block)
            bank.budget.candidates += first
            if has_done_enough():
                return


def _units(enumerator: Enumerator, split: Split, goal: Goal) -> Iterator[Scan]:
    space, blocks = enumerator.bank.space, enumerator.cut(split)
    count = int(WORK_PER_UNIT / WORK_PER_CODE / BLOCK_CODES) if split[0].operator.kernel else 1
    while some := [(block.ranges, block.axes) for block in itertools.islice(blocks, count)]:
        yield Scan(space.types[goal.head], goal.codes, space.productions.index(split[0]), some)
