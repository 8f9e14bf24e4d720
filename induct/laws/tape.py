"""Compiles a formula for the kernel, and evaluates it on a table with its derivatives by each free number."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from induct.language.floats import apply_floats, slopes_of
from induct.language.library import BUILT_IN
from induct.language.operators import Operator
from induct.language.terms import Constant, Term, Variable
from induct.language.types import Floats, Integers
from induct.laws import kernel
from induct.laws.formula import Apply, Curve, Input, Node, Number, Path, Product, Sum, map_numbers

_CODES = {id(operator.slopes): code for code, operator in enumerate(kernel.CASES)}
ADD, MUL, _DIV, _POWER, _SQUARE, _SQRT = map(
    BUILT_IN.__getitem__, ["add", "mul", "div", "power", "square", "sqrt"]
)
_CALLBACK = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 5)
_NOTHING = np.empty((0, 0))


class Parameter(NamedTuple):
    number: Number
    owner: Node  # the product that it stands in; or itself, in a curve or a user's form
    factor: int | None  # whose exponent it is; None for a coefficient


class Callbacks:
    """The operators that the kernel has no case for. It calls back for each on a whole column."""

    def __init__(self) -> None:
        self.operators: list[Operator] = []
        self.operands: dict[int, Sequence[int]] = {}  # by register, where they are more than two

    def code(self, operator: Operator) -> int:
        if (code := _CODES.get(id(operator.slopes))) is not None:
            return code
        self.operators.append(operator)
        return len(kernel.CASES) + len(self.operators) - 1

    @contextmanager
    def serving(self, values: Floats, influences: Floats, check: Callable[[], None]) -> Iterator[int]:
        """The address to call. What a call raises, Ctrl-C too, cannot pass through the kernel, so it waits."""
        raised: list[BaseException] = []

        def serve(number: int, register: int, a: int, b: int, is_backward: int) -> None:
            try:
                operator = self.operators[number]
                places = self.operands.get(register, (a, b)[: len(operator.takes)])
                operands = [values[place] for place in places]
                if raised or check():  # type: ignore[func-returns-value]
                    values[register] = np.nan
                elif is_backward:
                    for place, slope in zip(
                        places, slopes_of(operator, values[register], operands), strict=True
                    ):
                        influences[place] += influences[register] * slope
                else:
                    values[register] = apply_floats(operator, operands)
            except BaseException as error:
                raised.append(error)

        callback = _CALLBACK(serve) if self.operators else None
        yield (callback and ctypes.cast(callback, ctypes.c_void_p).value) or 0
        if raised:
            raise raised[0]


class Tape:
    """A table has a row for each input."""

    def __init__(self, formula: Node) -> None:
        self.formula, self.callbacks = formula, Callbacks()
        self.parameters: list[Parameter] = []
        self.registers: dict[Path, int] = {}  # of each sum and product
        self.curves = 0
        self._places: list[int] = []  # of each free number among the parameters
        self._slots: list[int] = []
        self._rows: list[tuple[int, int, int, int]] = []
        self._varies: list[bool] = []
        self._about: list[tuple[float, float, float, float, float]] = []
        self._build(formula, (), -1, True)
        about = np.array(self._about, float)
        self.program: Integers = np.array(self._rows)
        self.numbers, self.about, self.slots = (
            about[:, 4].copy(),
            about[:, :4].copy(),
            np.array(self._slots, int),
        )

    @property
    def start(self) -> Floats:
        return self.numbers[self.slots]

    @property
    def anchors(self) -> list[tuple[int, int, float]]:
        """Each number that rescales a coefficient as it moves, that one, and its drift as the last fit found it."""
        return [
            (place, self._slots.index(slot - self._rows[slot][3]), drift)
            for place, slot in enumerate(self._slots)
            if (drift := self.about[slot, kernel.DRIFT])
        ]

    def numbers_with(self, values: Floats) -> Floats:
        """The registers' numbers, for one row of values or several."""
        numbers = np.tile(self.numbers, (*values.shape[:-1], 1))
        numbers[..., self.slots] = values
        return numbers

    def run(self, table: Floats, values: Floats | None = None, weights: Any = None) -> tuple[Floats, Floats]:
        """Each register's values; and if the rows have weights, its influence on the last."""
        registers = np.empty((len(self.program), table.shape[1]))
        influences = _NOTHING if weights is None else np.empty_like(registers)
        if weights is not None:
            influences[-1] = weights
        numbers = self.numbers if values is None else self.numbers_with(values)
        with self.callbacks.serving(registers, influences, lambda: None) as address:
            kernel.evaluate(
                self.program, numbers, np.ascontiguousarray(table), registers, influences, address
            )
        return registers, influences

    def predicted(self, table: Floats, values: Floats | None = None) -> Floats:
        return self.run(table, values)[0][-1].copy()

    def jacobian(self, table: Floats, values: Floats, weights: Floats) -> Floats:
        """A row for each free number."""
        return finite(self.run(table, values, weights)[1][self.slots])

    def moved(self, values: Floats, step: Floats) -> Floats:
        moved = values + step
        for inner, coefficient, drift in self.anchors:
            moved[coefficient] *= np.exp(-drift * step[inner])
        return moved

    def changes(self, values: Floats, steps: Floats) -> Floats:
        """What each of these steps, were it small, would add to the values."""
        changes = steps.copy()
        for inner, coefficient, drift in self.anchors:
            changes[:, coefficient] -= drift * values[coefficient] * steps[:, inner]
        return changes

    def with_numbers(self, numbers: Sequence[Number]) -> Node:
        places = iter(self._places)
        return map_numbers(self.formula, lambda number: numbers[next(places)] if number.free else number)

    def with_values(self, values: Floats) -> Node:
        pairs = zip(self.parameters, values.tolist(), strict=True)
        return self.with_numbers([Number(value, *parameter.number[1:]) for parameter, value in pairs])

    def _register(self, row: tuple[int, int, int, int], varies: bool, *about: float) -> int:
        self._rows.append(row)
        self._varies.append(varies)
        self._about.append(about or (0, 0, 0, 0, 0))  # type: ignore[arg-type]
        return len(self._rows) - 1

    def _fixed(self, value: float) -> int:
        return self._register((kernel.FIXED, 0, 0, 0), False, 0, 0, 0, 0, value)

    def _number(self, number: Number, owner: Node, factor: int | None, anchor: int, is_linear: bool) -> int:
        if not number.free:
            return self._fixed(number.value)
        names = [parameter.number.name for parameter in self.parameters] if number.name else []
        self._places.append(names.index(number.name) if number.name in names else len(self.parameters))
        if number.name not in names:
            self.parameters.append(Parameter(number, owner, factor))
            row = (kernel.FREE, 0, 0, len(self._rows) - anchor if anchor >= 0 else 0)
            self._slots.append(self._register(row, True, *number.range[:2], is_linear, 0, number.value))
        return self._slots[self._places[-1]]

    def _call(self, operator: Operator, *operands: int) -> int:
        here = len(self._rows)
        if not operands:
            return self._fixed(operator())
        if len(operands) > 2:
            self.callbacks.operands[here] = operands
            operands = (max(operands, key=self._varies.__getitem__),)
        a, b = operands[0], operands[-1]
        row = (self.callbacks.code(operator), here - a, here - b, 0)
        return self._register(row, self._varies[a] or self._varies[b])

    def _build(self, node: Node, path: Path, anchor: int, is_linear: bool) -> int:
        """Its register. It `is_linear` if the whole formula is linear in it."""
        if isinstance(node, Input):
            return self._register((kernel.INPUT, node.column, 0, 0), False)
        if isinstance(node, Number):
            return self._number(node, node, None, anchor, is_linear)
        if isinstance(node, Apply):
            return self._apply(node, path, anchor, is_linear)
        if isinstance(node, Sum):
            self.registers[path] = self._sum(node, path, anchor, is_linear)
        else:
            self.registers[path] = self._product(node, path, anchor, is_linear)
        return self.registers[path]

    def _sum(self, node: Sum, path: Path, anchor: int, is_linear: bool) -> int:
        total = -1 if node.terms else self._fixed(0)
        for i, term in enumerate(node.terms):
            part = self._build(term, (*path, i), anchor, is_linear)
            total = self._call(ADD, total, part) if i else part
        return total

    def _product(self, node: Product, path: Path, anchor: int, is_linear: bool) -> int:
        scale = -1
        if node.coefficient.free or node.coefficient.value != 1 or not node.factors:
            scale = self._number(node.coefficient, node, None, anchor, is_linear)
        if node.coefficient.free:
            anchor, is_linear = scale, False
        factors = []
        for i, (base, exponent) in enumerate(node.factors):
            factor = self._build(base, (*path, i), anchor, is_linear and exponent[:2] == (1, False))
            is_linear &= not base.unknowns
            if exponent.free:
                factor = self._call(_POWER, factor, self._number(exponent, node, i, anchor, False))
            else:
                factor = self._power(factor, abs(exponent.value))
            factors.append((self._varies[factor], exponent.value < 0 and not exponent.free, factor))
        # Those that never change come first, so that their product is computed once.
        product = -1
        for _, divides, factor in sorted([*factors, *[(node.coefficient.free, False, scale)] * (scale >= 0)]):
            if product < 0 and not divides:
                product = factor
            else:
                product = self._call(
                    _DIV if divides else MUL, self._fixed(1) if product < 0 else product, factor
                )
        return product

    def _power(self, base: int, exponent: float) -> int:
        if exponent == 1:
            return base
        if exponent in (2, 4, 6, 8):
            return self._call(_SQUARE, self._power(base, exponent / 2))
        if exponent in (1.5, 2.5, 3, 5, 7):
            return self._call(MUL, self._power(base, exponent - 1), base)
        return self._call(_SQRT, base) if exponent == 0.5 else self._call(_POWER, base, self._fixed(exponent))

    def _apply(self, node: Apply, path: Path, anchor: int, is_linear: bool) -> int:
        operator, operands = node.operator, []
        self.curves += isinstance(operator, Curve)
        is_linear &= operator.role in ("sum", "difference", "negation", "product", "quotient")
        for i, operand in enumerate(node.operands):
            operands.append(self._build(operand, (*path, i), anchor, is_linear))
            is_linear &= operator.role != "quotient" and not (operator.role == "product" and operand.unknowns)
        return (
            self._inline(operator.body, operands)
            if isinstance(operator, Curve)
            else self._call(operator, *operands)
        )

    def _inline(self, term: Term, operands: Sequence[int]) -> int:
        if isinstance(term, Variable):
            return operands[term.index]
        if isinstance(term, Constant):
            return self._fixed(float(term.value))
        return self._call(term.operator, *(self._inline(operand, operands) for operand in term.operands))


def values_of(formula: Node, table: Floats) -> Floats:
    return table[formula.column] if isinstance(formula, Input) else Tape(formula).predicted(table)


def finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, 0)
