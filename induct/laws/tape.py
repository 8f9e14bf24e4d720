"""Evaluates a formula on columns, with its derivatives by each free number."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from induct.language.floats import apply_floats, slopes_of
from induct.language.types import Floats
from induct.laws.formula import Apply, Input, Node, Number, Path, Product, Sum, map_numbers

# Takes how the whole formula changes with a node, and adds what follows to the Jacobian.
Backward = Callable[[Any, Floats], None]


class Parameter(NamedTuple):
    number: Number
    owner: Node  # the product that it stands in, or itself in a user's form
    factor: int | None  # whose exponent it is; None for a coefficient
    path: Path


class Tape:
    """Parts without free numbers are computed once, unless every part is to be watched."""

    def __init__(self, formula: Node, columns: Sequence[Floats], watch: bool = False) -> None:
        self.formula, self.columns, self.rows = formula, columns, len(columns[0])
        self.parameters: list[Parameter] = []
        self.watched: dict[Path, tuple[Floats, Floats]] = {}  # each sum's and product's value and influence
        self._watch = watch
        self._places: list[int] = []
        self._named: dict[str, int] = {}
        # Changing an exponent rescales its coefficient, so that the two are nearly independent.
        self.anchors: list[tuple[int, int, float]] = []
        self._root = self._build(formula, ())

    @property
    def start(self) -> Floats:
        return np.array([parameter.number.value for parameter in self.parameters])

    def forward(self, values: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        """The predictions, and a function from row weights to the Jacobian, a row for each free number."""
        predicted, backward = self._root(values) if callable(self._root) else (self._root, None)

        def jacobian(weights: Floats) -> Floats:
            matrix = np.zeros((len(values), self.rows))
            if backward:
                backward(weights, matrix)
            if not np.isfinite(matrix.sum()):
                matrix[~np.isfinite(matrix)] = 0
            for exponent, coefficient, mean_log in self.anchors:
                matrix[exponent] -= (mean_log * values[coefficient]) * matrix[coefficient]
            return matrix

        return predicted if np.ndim(predicted) else np.full(self.rows, predicted), jacobian

    def moved(self, values: Floats, step: Floats) -> Floats:
        moved = values + step
        for exponent, coefficient, mean_log in self.anchors:
            moved[coefficient] *= np.exp(-mean_log * step[exponent])
        return moved

    def with_numbers(self, numbers: Sequence[Number]) -> Node:
        places = iter(self._places)
        return map_numbers(self.formula, lambda number: numbers[next(places)] if number.free else number)

    def with_values(self, values: Floats) -> Node:
        return self.with_numbers(
            [Number(v, True, p.number.name) for p, v in zip(self.parameters, values.tolist(), strict=True)]
        )

    def _place(self, number: Number, owner: Node, factor: int | None, path: Path) -> int:
        if not number.free:
            return -1
        place = (
            self._named.setdefault(number.name, len(self.parameters)) if number.name else len(self.parameters)
        )
        if place == len(self.parameters):
            self.parameters.append(Parameter(number, owner, factor, path))
        self._places.append(place)
        return place

    def _build(self, node: Node, path: Path) -> Any:
        """A step, or the node's values if they never change."""
        if isinstance(node, Input):
            return self.columns[node.column]
        if isinstance(node, Product):
            return self._product(node, path)
        if isinstance(node, Sum):
            return self._sum(node, path)
        if isinstance(node, Apply):
            return self._apply(node, path)
        place = self._place(node, node, None, path)

        def backward(influence: Any, matrix: Floats) -> None:
            matrix[place] += influence

        return (lambda values: (values[place], backward)) if node.free else np.float64(node.value)

    def _sum(self, node: Sum, path: Path) -> Any:
        parts = [self._build(term, (*path, i)) for i, term in enumerate(node.terms)]
        steps = [part for part in parts if callable(part)]
        fixed = sum([part for part in parts if not callable(part)], np.float64(0))
        if not self._watch and (not steps or len(parts) == 1):
            return steps[0] if steps else fixed

        def forward(values: Floats) -> tuple[Any, Backward]:
            total, backwards = fixed, []
            for step in steps:
                value, back = step(values)
                total = total + value
                backwards.append(back)

            def backward(influence: Any, matrix: Floats) -> None:
                if self._watch:
                    self.watched[path] = (total + np.zeros(self.rows), influence + np.zeros(self.rows))
                for back in backwards:
                    back(influence, matrix)

            return total, backward

        return forward

    def _product(self, node: Product, path: Path) -> Any:
        place = self._place(node.coefficient, node, None, path)
        fixed: Any = np.float64(1.0 if place >= 0 else node.coefficient.value)
        moving: list[tuple[Any, float, int, Any, bool]] = []
        for i, (base, exponent) in enumerate(node.factors):
            built, at = self._build(base, (*path, i)), self._place(exponent, node, i, path)
            if not callable(built) and at < 0:
                fixed = fixed * _power(built, exponent.value)
                continue
            logs = None if callable(built) else _logs(built)
            if logs is not None and place >= 0:
                self.anchors.append((at, place, float(logs.mean())))
            usable = logs is not None and built.min() > 0
            moving.append((built, exponent.value, at, logs, usable))
        if place < 0 and not moving and not self._watch:
            return fixed

        def forward(values: Floats) -> tuple[Any, Backward]:
            shape, parts = fixed, []
            for built, exponent, at, logs, usable in moving:
                base, back = (built, None) if logs is not None else built(values)
                exponent = values[at] if at >= 0 else exponent
                shape = shape * (np.exp(exponent * logs) if usable else _power(base, exponent))
                parts.append((base, back, exponent, at, logs))
            value = shape * values[place] if place >= 0 else shape

            def backward(influence: Any, matrix: Floats) -> None:
                if self._watch:
                    self.watched[path] = (value + np.zeros(self.rows), influence + np.zeros(self.rows))
                if place >= 0:
                    matrix[place] = influence * shape
                whole = influence * value if parts else 0
                for base, back, exponent, at, logs in parts:
                    if at >= 0:
                        matrix[at] = whole * (_logs(base) if logs is None else logs)
                    if back:
                        back(whole * exponent / base, matrix)

            return value, backward

        return forward

    def _apply(self, node: Apply, path: Path) -> Any:
        operator = node.operator
        parts = [self._build(operand, (*path, i)) for i, operand in enumerate(node.operands)]
        if not any(map(callable, parts)):
            return apply_floats(operator, parts)

        def forward(values: Floats) -> tuple[Any, Backward]:
            operands, backwards = zip(
                *[part(values) if callable(part) else (part, None) for part in parts], strict=True
            )
            value = apply_floats(operator, operands)

            def backward(influence: Any, matrix: Floats) -> None:
                for back, slope in zip(backwards, slopes_of(operator, value, operands), strict=True):
                    if back:
                        back(influence * slope, matrix)

            return value, backward

        return forward


def values_of(formula: Node, columns: Sequence[Floats]) -> Floats:
    tape = Tape(formula, columns)
    return tape.forward(tape.start)[0]


def _power(base: Any, exponent: float) -> Any:
    if exponent == 1:
        return base
    if exponent < 0 and 2 * exponent % 1 == 0:
        return 1 / _power(base, -exponent)
    if exponent in (2, 3, 4, 5, 6):
        return base * _power(base, exponent - 1)
    return np.sqrt(base) if exponent == 0.5 else np.power(base, exponent)


def _logs(values: Any) -> Floats:
    return np.log(np.abs(values) + (values == 0))
