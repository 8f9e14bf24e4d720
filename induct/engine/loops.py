"""Operators with a body, such as map and filter: built forwards from small bodies, and solved backwards."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from induct.engine.bank import Bank
from induct.engine.enumeration import Enumerator
from induct.engine.goals import Goal
from induct.language.columns import WORK_PER_CALL, Columns
from induct.language.grammar import Production, Space
from induct.language.terms import Call, Term, value_or_none
from induct.language.types import LIST, Value, type_of
from induct.problem import Example, Problem

# Searches a problem's space for about so much work.
Subsearch = Callable[[Problem, Space, float], Sequence[Term]]

_MOST_ITEMS = 400
_LEAST_WORK = 6e6  # for which a search of its own is worth starting


class _Loops:
    def __init__(self, bank: Bank, columns: Columns) -> None:
        self.bank, self.columns = bank, columns
        decoded = (
            columns.book(v.type).decode(codes)
            for v, codes in zip(bank.space.inputs, bank.inputs, strict=True)
        )
        self.rows = list(zip(*decoded, strict=True))

    def _values(self, head: str, row: int) -> list[Value]:
        return self.columns.book(self.bank.space.types[head]).decode(self.bank.shelves[head].rows[row])


class LoopBuilder(_Loops):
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


class LoopSolver(_Loops):
    def __init__(self, bank: Bank, columns: Columns, subsearch: Subsearch) -> None:
        super().__init__(bank, columns)
        self.subsearch = subsearch
        self._tried: dict[tuple[Production, int, bytes], tuple[float, Sequence[Term]]] = {}

    def __call__(self, goal: Goal, work: float) -> Iterator[Term]:
        """Where the goal and a row of the bank say what the body must do, searches for that body."""
        examples = goal.columns.tolist()
        productions = [p for p in self.bank.space.loops if p.head == goal.head and p.operator.lessons]
        if work < _LEAST_WORK or not productions:
            return
        wanted = self.columns.book(self.bank.space.types[goal.head]).decode(goal.codes)
        stop = self.columns.work + work
        options = sorted(
            (
                (row, p, lessons)
                for p in productions
                for row, lessons in self._lessons(p, wanted, examples, work / 8)
            ),
            key=lambda option: option[0],
        )
        for rank, (row, production, lessons) in enumerate(options):
            share, key = work / (2 + 2 * rank), (production, row, goal.codes.tobytes())
            if self.columns.work > stop or share < _LEAST_WORK / 2:
                return
            spent, bodies = self._tried.get(key, (0, ()))
            if not bodies and share > 3 * spent:
                space = self.bank.space.inside(production)
                bodies = self.subsearch(
                    Problem(space.inputs, production.operator.takes[0], lessons), space, share
                )
                self._tried[key] = (share, bodies)
            for body in bodies:
                yield Call(production.operator, (body, self.bank.term(production.operands[1], row)))

    def _lessons(
        self, production: Production, wanted: list[Value], examples: list[int], work: float
    ) -> Iterator[tuple[int, tuple[Example, ...]]]:
        shelf, teach = self.bank.shelves[production.operands[1]], production.operator.lessons
        assert teach
        book = self.columns.book(production.operator.takes[1])
        rows = np.arange(min(len(shelf), int(work / 3000)))
        self.columns.work += 3000 * len(rows)
        for e in examples:
            codes, places = np.unique(shelf.rows[rows, e], return_inverse=True)
            usable = [
                source is not None and _taught(teach, wanted[e], source) is not None
                for source in book.decode(codes)
            ]
            rows = rows[np.array(usable, bool)[places]]
        for row in rows[:8].tolist():
            sources = self._values(production.operands[1], row)
            lessons = {
                (*self.rows[e], *bound): output
                for e in examples
                for bound, output in teach(wanted[e], sources[e]) or ()
            }
            # The body of a loop over a list of lists, or of texts, would not be of its grammar's type.
            is_typed = all(type_of(output) == production.operator.takes[0] for output in lessons.values())
            if lessons and is_typed and any(sources[e] != wanted[e] for e in examples):
                yield row, tuple(Example(inputs, output, "") for inputs, output in lessons.items())


def _taught(teach: Callable[..., Value], result: Value, source: Value) -> Value:
    try:
        return teach(result, source)
    except TypeError:  # a fraction where a whole number belongs
        return None


def _replayed(production: Production, items: Value, known: Iterator[Value]) -> Value:
    """The loop's result, given the body's value on each item in turn."""
    values = list(itertools.islice(known, len(items or ())))[::-1]
    if items is None or None in values:
        return None
    return production.operator.function(lambda *_: values.pop(), items)
