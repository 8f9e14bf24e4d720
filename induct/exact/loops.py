"""Solves for the body of a loop, such as map or filter, from what the goal says that it must do."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from induct.bank.bank import Bank
from induct.bank.loops import Loops
from induct.exact.goals import Goal
from induct.language.columns import Columns
from induct.language.grammar import Production, Space
from induct.language.terms import Call, Term
from induct.language.types import Value, type_of
from induct.problem import Example, Problem

# Searches a problem's space for about so much work.
Subsearch = Callable[[Problem, Space, float], Sequence[Term]]

_LEAST_WORK = 6e6  # for which a search of its own is worth starting


class LoopSolver(Loops):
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
