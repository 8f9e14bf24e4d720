"""Pushes a goal down through slicing and joining: finds slices that start it, and leaves the rest as goals."""

import os
from collections.abc import Callable, Iterator

import numpy as np

from induct.bank.bank import Bank
from induct.bank.selection import smallest
from induct.exact.goals import Goal
from induct.language.codebook import is_plain
from induct.language.columns import Columns
from induct.language.grammar import Production
from induct.language.operators import INVALID, WILD
from induct.language.terms import Call, Term
from induct.language.types import Integers, Value

_SIZE_IN_ITEMS = 0.4  # how many more items a piece must cover, on each example, to be worth a node more
_WORK_PER_SOURCE = 1.5e6


class Slices:
    def __init__(
        self, bank: Bank, columns: Columns, solve_part: Callable[[Goal, float], Term | None]
    ) -> None:
        self.bank, self.columns, self.solve_part = bank, columns, solve_part
        self._parts: dict[tuple[str, bytes], tuple[float, Term | None]] = {}

    def __call__(self, goal: Goal, work: float) -> Iterator[Term | Goal]:
        productions = self.bank.space.productions_of(goal.head)
        join = next(
            (p for p in productions if p.operator.role == "join" and set(p.operands) == {goal.head}), None
        )
        book, examples = self.columns.book(self.bank.space.types[goal.head]), goal.columns
        for production in (p for p in productions if p.operator.cuts and len(examples)):
            wanted = book.decode(goal.codes[examples])
            sources = list(self._sources(production, wanted, examples, 1 + int(work / _WORK_PER_SOURCE / 8)))
            for rank, (row, matches) in enumerate(sources):
                for piece, covered in self._pieces(
                    production, row, matches, wanted, examples, work / (rank + 1) / 2
                ):
                    rest = [value[length:] for value, length in zip(wanted, covered.tolist(), strict=True)]
                    if not any(rest):
                        yield piece
                    elif join:
                        codes = goal.codes.copy()
                        codes[examples] = book.encode(rest)
                        yield Goal(
                            goal.head,
                            codes,
                            goal.size + join.operator.cost + piece.size,
                            goal,
                            join,
                            1,
                            (piece,),
                        )

    def _sources(
        self, production: Production, wanted: list[Value], examples: Integers, count: int
    ) -> Iterator[tuple[int, list[Integers]]]:
        """The smallest rows that hold a longer start of the goal than any before them.

        With each comes, for each example and each place in it, how much of the goal matches from there.
        """
        shelf, book = (
            self.bank.shelves[production.operands[0]],
            self.columns.book(production.operator.takes[0]),
        )
        rows = np.arange(min(len(shelf), 150 * count))
        for example, value in zip(examples[:6].tolist(), wanted, strict=False):
            codes, places = np.unique(shelf.rows[rows, example], return_inverse=True)
            rows = rows[
                np.array([s is not None and (not value or value[0] in s) for s in book.decode(codes)], bool)[
                    places
                ]
            ]
        self.columns.work += 100_000 * count
        record = 0
        for row in rows[: 12 * count].tolist():
            sources = book.decode(shelf.rows[row, examples])
            self.columns.work += 15_000 * len(examples)
            if None not in sources:
                matches = [_matches(source, value) for source, value in zip(sources, wanted, strict=True)]
                total = sum(int(lengths.max()) for lengths in matches)
                if total > record or (total and row < len(self.bank.inputs)):
                    record = max(total, record)
                    yield row, matches

    def _pieces(
        self,
        production: Production,
        row: int,
        matches: list[Integers],
        wanted: list[Value],
        examples: Integers,
        work: float,
    ) -> Iterator[tuple[Term, Integers]]:
        """Slices of one source that start the goal on every example, with their lengths."""
        source_head, start_head, stop_head = production.operands
        to_an_end = production.operator.cuts == "to an end"
        sizes = np.array([len(lengths) - 1 for lengths in matches])
        table = np.zeros((len(matches), sizes.max() + 1), np.int64)
        for line, lengths in zip(table, matches, strict=True):
            line[: len(lengths)] = lengths
        needed = np.array([bool(value) for value in wanted])

        def place(numbers: Integers) -> Integers:
            """Python counts a negative index from the end; SMT-LIB gives nothing for one."""
            return np.where(numbers < 0, numbers + sizes if to_an_end else sizes, numbers).clip(0, sizes)

        def reach(numbers: Integers) -> Integers:
            return table[np.arange(len(table)), place(numbers)]

        # An index that the bank lacks may be one look-up away: aim at the first and the last longest match.
        aims = [table.argmax(axis=1), table.shape[1] - 1 - table[:, ::-1].argmax(axis=1)]
        aims = [np.where(table.max(axis=1) > 0, aim, WILD) for aim in aims]
        for start, numbers in self._numbers(start_head, examples, reach, needed, aims, work / 2):
            begins, most = place(numbers), reach(numbers)

            def taken(numbers: Integers, begins: Integers = begins, most: Integers = most) -> Integers:
                lengths = (
                    place(numbers) - begins if to_an_end else np.minimum(numbers, sizes - begins)
                ).clip(0)
                return np.where(lengths <= most, lengths, -(10**6))

            stops = [begins + most if to_an_end else most]
            for stop, numbers in self._numbers(stop_head, examples, taken, needed, stops, work / 6):
                yield (
                    Call(production.operator, (self.bank.term(source_head, row), start, stop)),
                    taken(numbers),
                )

    def _numbers(
        self, head: str, examples: Integers, covers: Callable[[Integers], Integers], needed: Integers,
        aims: list[Integers], work: float,
    ) -> Iterator[tuple[Term, Integers]]:  # fmt: skip
        """The few numbers that cover most for their size: from the bank, or else solved for."""
        shelf = self.bank.shelves[head]
        numbers = shelf.rows[: int(work / 60 / len(examples)) + 500, examples]
        self.columns.work += 40 * numbers.size + 150_000
        covered = covers(np.where(is_plain(numbers), numbers, 0))
        totals = covered.mean(axis=1) - 0.5 * ((covered == 0) & needed).mean(axis=1)
        rows = np.flatnonzero((totals > 0) & (covered >= 0).all(axis=1) & (numbers != INVALID).all(axis=1))
        chosen = [int(rows[totals[rows].argmax()])] if len(rows) else []
        chosen += rows[smallest(_SIZE_IN_ITEMS * shelf.sizes(rows) - totals[rows], 2)].tolist()
        for row in dict.fromkeys(chosen):
            yield self.bank.term(head, row), numbers[row]
        for aim in {aim.tobytes(): aim for aim in aims}.values():
            if not chosen or covers(aim.clip(0)).sum() > covered[chosen[0]].sum():
                codes = np.full(self.bank.examples, WILD)
                codes[examples] = aim
                if term := self._solved(Goal(head, codes), work / 2):
                    numbers_found = self.columns.evaluate(term, self.bank.inputs)[examples]
                    if is_plain(numbers_found).all() and (covers(numbers_found) >= 0).all():
                        yield term, numbers_found

    def _solved(self, goal: Goal, work: float) -> Term | None:
        key = (goal.head, goal.codes.tobytes())
        spent, term = self._parts.get(key, (0.0, None))
        if work > 2 * spent:
            term = self.solve_part(goal, work) or term
            self._parts[key] = (work, term)
        return term


def _matches(source: Value, wanted: Value) -> Integers:
    lengths = np.zeros(len(source) + 1, np.int64)
    for i, item in enumerate(source if wanted else ()):
        if item == wanted[0]:
            lengths[i] = len(os.path.commonprefix([source[i : i + len(wanted)], wanted]))
    return lengths
