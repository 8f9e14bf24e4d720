"""Tests that compare a small program with a constant, where the grammar allows any."""

from collections.abc import Callable, Iterator

import numpy as np

from induct.bank.bank import Bank
from induct.language.columns import Columns
from induct.language.grammar import Production
from induct.language.operators import INVALID
from induct.language.terms import Call, Constant, Term
from induct.language.types import Integers

_MOST_PROGRAMS = 60
_MOST_CODES = 2_000_000


class Thresholds:
    """Any other constant parts the examples as one of the program's own values does."""

    def __init__(self, bank: Bank, columns: Columns) -> None:
        self.bank, self.columns = bank, columns
        self._made: list[
            tuple[Production, int, int, int]
        ] = []  # with the program's side and row, and the code

    def tests(
        self, head: str, values_of: Callable[[str, Integers], Integers], examples: int
    ) -> Iterator[tuple[Integers, Integers]]:
        """Blocks of tests: their values on all the examples, one to a row, and their sizes."""
        space = self.bank.space
        for production in space.productions_of(head):
            operator = production.operator
            if len(operator.takes) != 2 or not operator.kernel or operator.takes[0] == operator.gives:
                continue
            for side in (0, 1):
                compared, other = production.operands[side], production.operands[1 - side]
                if space.patterns[other] and len(rows := self._varying(compared, examples)):
                    values = values_of(compared, rows)
                    bounds = values[:, :: -(-values.size * examples // _MOST_CODES)]
                    operands = [values[:, None, :], bounds[:, :, None]]
                    codes = self.columns.apply(operator, operands[:: 1 - 2 * side]).reshape(-1, examples)
                    rows, kept = rows.repeat(bounds.shape[1]), bounds.ravel() != INVALID
                    made = zip(rows[kept].tolist(), bounds.ravel()[kept].tolist(), strict=True)
                    self._made += [(production, side, row, code) for row, code in made]
                    yield codes[kept], self.bank.shelves[compared].sizes(rows[kept]) + operator.cost + 1

    def term(self, number: int) -> Term:
        production, side, row, code = self._made[number]
        type_ = production.operator.takes[1 - side]
        constant = Constant(self.columns.book(type_).decode(np.array([code]))[0], type_, solved=True)
        operands = (self.bank.term(production.operands[side], row), constant)
        return Call(production.operator, operands[:: 1 - 2 * side])

    def _varying(self, head: str, examples: int) -> Integers:
        rows = self.bank.shelves[head].rows[:5000]
        most = min(_MOST_PROGRAMS, max(3, _MOST_CODES // examples**2))
        return np.flatnonzero((rows != rows[:, :1]).any(axis=1))[:most]
