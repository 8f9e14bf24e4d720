"""Operators with a body, such as map and filter, built from small bodies."""

import itertools
from collections.abc import Iterator

import numpy as np

from induct.bank.bank import Bank
from induct.bank.enumeration import Enumerator
from induct.language.columns import WORK_PER_CALL, Columns
from induct.language.grammar import Production
from induct.language.terms import Call, Term, value_or_none
from induct.language.types import LIST, Value

_MOST_ITEMS = 400


class Loops:
    def __init__(self, bank: Bank, columns: Columns) -> None:
        self.bank, self.columns = bank, columns
        decoded = (
            columns.book(v.type).decode(codes)
            for v, codes in zip(bank.space.inputs, bank.inputs, strict=True)
        )
        self.rows = list(zip(*decoded, strict=True))

    def _values(self, head: str, row: int) -> list[Value]:
        return self.columns.book(self.bank.space.types[head]).decode(self.bank.shelves[head].rows[row])


class LoopBuilder(Loops):
    def __init__(self, bank: Bank, columns: Columns) -> None:
        super().__init__(bank, columns)
        self._bodies: dict[tuple[object, ...], Enumerator] = {}

    def add_loops(self, size: int, work: float) -> bool:
        """Adds the loops of this size over the smallest lists. False if that may have left any out."""
        is_complete = True
        for production in self.bank.space.loops:
            source = self.bank.shelves[production.operands[1]]
            smallest = int(source.sizes(np.zeros(1, np.int64))[0]) if len(source) else size
            body_size = size - production.operator.cost - smallest
            is_complete &= body_size < 1
            if body_size >= 1 and production.operator.takes[1] == LIST:
                for row in range(min(source.up_to(smallest), 3)):
                    self._add(production, row, body_size, work / len(self.bank.space.loops))
        return is_complete

    def _add(self, production: Production, row: int, body_size: int, work: float) -> None:
        lists = self._values(production.operands[1], row)
        enumerator = self._bodies_over(production, row, lists)
        if enumerator is None:
            return
        bodies = enumerator.bank
        while bodies.size < body_size:
            enumerator.grow(work)
        head, operator = bodies.space.start, production.operator
        source = self.bank.term(production.operands[1], row)
        accumulates = any(
            getattr(leaf, "index", 0) == -3 for leaves in bodies.space.leaves.values() for leaf in leaves
        )
        each = WORK_PER_CALL * 2 * bodies.width * (body_size if accumulates else 1)
        terms: list[Term] = []
        results: list[Value] = []
        for body_row in bodies.shelves[head].of_size(body_size)[: int(work / each)]:
            self.bank.budget.check()
            term = Call(operator, (bodies.term(head, body_row), source))
            terms.append(term)
            if accumulates:
                results += [value_or_none(term, inputs) for inputs in self.rows]
            else:
                known = iter(self.columns.book(operator.takes[0]).decode(bodies.shelves[head].rows[body_row]))
                results += [_replayed(production, items, known) for items in lists]
        self.columns.work += each * len(terms)
        if terms:
            codes = self.columns.book(operator.gives).encode(results).reshape(len(terms), -1).T
            self.bank.shelves[production.head].add(terms, codes, self.bank.worth_keeping(codes))

    def _bodies_over(self, production: Production, row: int, lists: list[Value]) -> Enumerator | None:
        """A bank of bodies with a column for each item of each list."""
        key = (*production.operands, row)
        if key not in self._bodies:
            space = self.bank.space.inside(production)
            # The item before stands in for the accumulator; it only serves to tell bodies apart.
            rows = [
                (*inputs, items[i - 1], i, x)
                for inputs, items in zip(self.rows, lists, strict=True)
                for i, x in enumerate(items or ())
            ]
            if not 0 < len(rows) <= _MOST_ITEMS:
                return None
            inputs = self.columns.encode_inputs(space.inputs, rows)
            bank = Bank(space, self.columns, inputs, len(rows), self.bank.budget, keeps_partial=True)
            self._bodies[key] = Enumerator(bank)
        return self._bodies[key]


def _replayed(production: Production, items: Value, known: Iterator[Value]) -> Value:
    """The loop's result, given the body's value on each item in turn."""
    values = list(itertools.islice(known, len(items or ())))[::-1]
    if items is None or None in values:
        return None
    return production.operator.function(lambda *_: values.pop(), items)
