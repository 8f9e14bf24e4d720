"""Every small form of the grammar, enumerated by size and fitted by the kernel, as a·form + b on a few rows.

Forms stay rows of integers, so that this work is all the kernel's, on any thread or worker.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from induct.bank.selection import smallest
from induct.driver.budget import Budget
from induct.language.library import is_built_in
from induct.language.operators import Operator
from induct.language.terms import Call, Constant, Term, Variable
from induct.language.types import Floats, Integers
from induct.laws import kernel
from induct.laws.fitting import descend
from induct.laws.formula import Node, Product, Sum, free, scaled
from induct.laws.sample import Sample
from induct.laws.tape import ADD, MUL, Callbacks
from induct.objectives.noise import Aim

_ROWS = 40
_STARTS = 4
_STEPS = 8
_FORMS_IN_A_UNIT = 500
_KEPT = 3
_BITS_PER_CONSTANT = 5
_PADDING = (kernel.FIXED, 0, 0, 0)


class _Job(NamedTuple):
    """All that the units of one size share."""

    starts: Floats
    callbacks: Callbacks
    table: Floats
    aim: Aim

    def best_of(self, forms: np.ndarray) -> list[tuple[float, Integers, Floats]]:
        """The few whose errors and constants take the fewest bits, with their registers' numbers."""
        size, scale = forms.shape[1], self.callbacks.code(MUL)
        around = [
            (kernel.FREE, 0, 0, 0),
            (scale, 1, 2, 0),
            (kernel.FREE, 0, 0, 0),
            (self.callbacks.code(ADD), 1, 2, 0),
        ]
        programs = np.hstack([forms, np.broadcast_to(around, (len(forms), 4, 4))])
        about = np.tile([-np.inf, np.inf, 0, 0], (size + 4, 1))
        about[size:, kernel.IS_LINEAR] = 1
        constants, found = (forms[:, :, 0] == kernel.FREE).sum(axis=1), []
        for some, starts in ((constants == 0, self.starts[:1]), (constants > 0, self.starts)):
            with np.errstate(all="ignore"):
                fits = descend(programs[some], starts, about, self.callbacks, self.table, self.aim, _STEPS)
                bits = (
                    self.table.shape[1] / 2 * np.log2(fits.totals + 1e-24)
                    + _BITS_PER_CONSTANT * constants[some]
                )
            places = [i for i in smallest(bits, _KEPT).tolist() if np.isfinite(bits[i])]
            found += [(float(bits[i]), forms[some][i], fits.numbers[i]) for i in places]
        return found


class Forms:
    def __init__(self, sample: Sample, budget: Budget) -> None:
        self.sample, self.budget, self.complete_size = sample, budget, 0
        self._callbacks = Callbacks()
        operators = (
            o for o in sample.language.for_scans if o.role not in ("pi", "indicator") and len(o.takes) < 3
        )
        self._operators = {
            self._callbacks.code(o if is_built_in(o) else sample.language.for_scans[o]): o for o in operators
        }
        inputs = [[(kernel.INPUT, v.column, 0, 0)] for v in sample.inputs]
        # By size: the forms that have an input, each padded at the front to as many rows as its size.
        self._levels = [np.empty((0, 0, 4), np.int16), np.array(inputs, np.int16)]

    def fitted(self, most: int) -> Iterator[Node]:
        """The best few of each further size, as long as a size has no more forms than that."""
        most = min(most, self.budget.memory // 1000)
        while self.complete_size < self.budget.max_size and self._operators:
            size = self.complete_size + 1
            if size == len(self._levels):
                if sum(len(a) * len(b) for _, a, b in self._operands(size)) > most or size > 40:
                    return
                made = (self._joined(*parts, size) for parts in self._operands(size))
                self._levels.append(np.concatenate([np.empty((0, size, 4), np.int16), *made]))
            for _, form, numbers in sorted(self._screened(self._levels[size]), key=lambda f: f[0])[:_KEPT]:
                inner = self.sample.language.formula(self._term(form, numbers, size - 1), self.sample.inputs)
                yield Sum([scaled(inner, free(numbers[size])), Product(free(numbers[size + 2]))])
            self.complete_size = size

    def _operands(self, size: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Without those that only move a sign or a constant of another form."""
        constant, nothing = np.array([[(kernel.FREE, 0, 0, 0)]], np.int16), np.empty((1, 0, 4), np.int16)
        for code, operator in self._operators.items():
            rest = size - operator.cost
            if len(operator.takes) == 1 and rest > 0:
                yield code, self._levels[rest], nothing
            elif rest > 1:
                for left in range(1, rest // 2 + 1 if operator.commutes else rest):
                    yield code, self._levels[left], self._levels[rest - left]
                yield code, constant, self._levels[rest - 1]
                if not operator.commutes and not self._undoes_a_commuting_one(operator):
                    yield code, self._levels[rest - 1], constant

    def _undoes_a_commuting_one(self, operator: Operator) -> bool:
        """As x - c is c + x, and x/c is c·x."""
        has = self.sample.language.has
        return (operator.role == "difference" and has("sum")) or (
            operator.role == "quotient" and has("product")
        )

    @staticmethod
    def _joined(code: int, left: np.ndarray, right: np.ndarray, size: int) -> np.ndarray:
        forms, width = np.empty((len(left), len(right), size, 4), np.int16), right.shape[1]
        forms[:] = _PADDING
        forms[:, :, -1 - width - left.shape[1] : -1 - width] = left[:, None]
        forms[:, :, -1 - width : -1] = right
        forms[:, :, -1] = code, 1 + width, 1, 0
        return forms.reshape(-1, size, 4)

    def _screened(self, forms: np.ndarray) -> Iterator[tuple[float, Integers, Floats]]:
        budget, executor, size = self.budget, self.budget.executor, forms.shape[1]
        chance, typical = np.random.default_rng(budget.seed), np.median(np.abs(self.sample.columns)) or 1
        starts = chance.lognormal(0, 0.5, (_STARTS, size + 4)) * np.array(
            [[1], [-1], [typical], [1 / typical]]
        )
        starts[:, size:] = np.median(self.sample.y), 0, 0, 0
        job = _Job(starts, self._callbacks, *self.sample.head(_ROWS))
        units = [forms[i : i + _FORMS_IN_A_UNIT] for i in range(0, len(forms), _FORMS_IN_A_UNIT)]
        if executor.client and len(units) > 20:
            outcomes = executor.map_remotely(_Job.best_of, units, budget.check, executor.shipped(job))
        else:
            outcomes = executor.map(job.best_of, units, budget.check, lambda _: len(units) > 1)
        for unit, found in zip(units, outcomes, strict=True):
            budget.candidates += len(unit)
            yield from found

    def _term(self, form: Integers, numbers: Floats, row: int) -> Term:
        code, a, b, _ = form[row].tolist()
        if code == kernel.INPUT:
            return Variable("", [v.column for v in self.sample.inputs].index(a))
        if code == kernel.FREE:
            return Constant(float(numbers[row]), solved=True)
        operator = self._operators[code]
        return Call(
            operator, tuple(self._term(form, numbers, row - back) for back in (a, b)[: len(operator.takes)])
        )
