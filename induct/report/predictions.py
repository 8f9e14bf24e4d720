"""What a result says of new rows: each value, how far it may be off, and whether the row lies outside the data."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from induct.errors import InputError, UndefinedError, refuse_unknown
from induct.language.program import Program
from induct.language.terms import Variable
from induct.language.types import NUMBER, Value
from induct.names import distinct_names, matches
from induct.tables.column import Column
from induct.tables.program_inputs import column_of, exact_values, measured_inputs
from induct.tables.reading import read_table
from induct.tables.table import Reading, Table

if TYPE_CHECKING:
    from induct.report.result import Result


class Predictions:
    def __init__(self, best: Program, table: Table, rivals: Sequence[Program] = ()) -> None:
        """The table may lack the inputs that only rivals use; those then have no say."""
        names = distinct_names(table.names)
        if missing := [v.name for v in best.used if not matches(v.name, names)]:
            raise InputError(
                f"the program needs {', '.join(v.name for v in best.used)}, but there is no column {missing[0]!r}; "
                f"the columns are {', '.join(table.names)}"
            )
        self.best, self.table, self.notes = best, table, list(table.notes)
        wanted = dict.fromkeys(
            v for program in (best, *rivals) for v in program.used if matches(v.name, names)
        )
        self.inputs: Mapping[Variable, Any] = (
            measured_inputs([best, *rivals], list(wanted), table, self.notes)
            if best.in_floats
            else {v: exact_values(table, column_of(v, table), v) for v in wanted}
        )

    @property
    def arguments(self) -> list[np.ndarray]:
        return [self.inputs.get(v, np.full(len(self.table.places), np.nan)) for v in self.best.space.inputs]

    def of(self, program: Program) -> Any:
        """Its values: NaN or None where it has none."""
        return program(*self.arguments) if program.in_floats else list(self._exactly(program))

    def _exactly(self, program: Program) -> Iterator[Value]:
        for row, place in enumerate(self.table.places):
            inputs = {v.name: self.inputs[v][row] if v in self.inputs else None for v in program.used}
            try:
                yield None if None in inputs.values() else program(**inputs)
            except UndefinedError:
                yield None
            except TypeError as error:
                raise InputError(f"{self.table.place_word} {place}: {error}") from None

    def outside(self, result: "Result") -> np.ndarray:
        """Where an input is beyond all that the data had, or is a category that they lacked."""
        found = np.zeros(len(self.table.places), bool)
        for v, values in self.inputs.items():
            if v.name in result.ranges and v.type == NUMBER:
                low, high = result.ranges[v.name]
                found |= (
                    (values < low) | (values > high)
                    if self.best.in_floats
                    else [x is not None and not low <= x <= high for x in values]
                )
            elif v.name in result.categories:
                found |= [word == word and word not in result.categories[v.name] for word in values]
        return found

    def ends(self, result: "Result", values: Any, level: float) -> tuple[Any, Any]:
        """For what is no number, both are the value where it has that much weight, and otherwise None."""
        if result.measured:
            return result.measured.interval(self.arguments, level)
        if result.classified:
            sure = np.where(
                result.probabilities(*self.arguments).max(axis=-1) >= level, values.astype(object), None
            )
            return sure, sure
        rivals = [self.of(r.program) for r in result.alternatives if r.weight > (1 - level) / 2]
        rows = [[value for value in row if value is not None] for row in zip(values, *rivals, strict=True)]
        if self.best.term.type == NUMBER:
            return [min(row, default=None) for row in rows], [max(row, default=None) for row in rows]
        agreed = [
            value if all(other == value for other in row) else None
            for value, row in zip(values, rows, strict=True)
        ]
        return agreed, agreed


def predicted(result: "Result", table: Table, level: float | None) -> tuple[dict[str, Any], list[str]]:
    """The columns `value` and `is_outside`, and with a level `low` and `high`; and notes on how it was read."""
    if result.best is None:
        raise InputError("there is nothing to predict with, since no program was found")
    if level is not None and not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"interval must be a share between 0 and 1, such as 0.95, not {level}")
    if result.joint:
        return result.joint.predicted(result, table, level)
    if level is not None and result.measured and not result.measured.bands:
        raise InputError(
            "this result was saved without what intervals need; fit it again, or ask for no interval"
        )
    rivals = [r.program for r in result.alternatives if level and r.weight > (1 - level) / 2]
    predictions = Predictions(result.best, table, rivals)
    values = predictions.of(result.best)
    ends: dict[str, Any] = (
        {}
        if level is None
        else dict(zip(("low", "high"), predictions.ends(result, values, level), strict=True))
    )
    return {"value": values, **ends, "is_outside": predictions.outside(result)}, predictions.notes


def table_for(program: Program | None, given: Any, reading: dict[str, Any]) -> Table:
    """Columns that have no names of their own are the program's inputs in order. A single row needs no lists."""
    refuse_unknown(reading, list(Reading.__annotations__))
    if isinstance(given, Mapping) and not any(
        isinstance(v, Sized) and not isinstance(v, str) for v in given.values()
    ):
        given = {name: [value] for name, value in given.items()}
    table = read_table(given, wanted=[v.name for v in program.used] if program else (), **reading)
    is_nameless = list(table.names) == [f"x{i + 1}" for i in range(len(table.columns))]
    if not program or not is_nameless or all(v.name in table.names for v in program.used):
        return table
    return replace(
        table, columns=tuple(map(Column, program.inputs, (column.cells for column in table.columns)))
    )
