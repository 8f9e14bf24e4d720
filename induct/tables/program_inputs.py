"""Finds, in a new table, the inputs that a program takes, in the units that it was found in."""

from collections.abc import Sequence

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.program import Program
from induct.language.terms import Constant, Variable, subterms
from induct.language.types import BOOL, NUMBER, TEXT, Value, read_number
from induct.language.values import value_type
from induct.names import distinct_names, find_column, unit_in
from induct.tables.cells import kind_of
from induct.tables.column import CellError, Column
from induct.tables.table import Table
from induct.tables.units import converted


def column_of(v: Variable, table: Table) -> Column:
    return table.columns[find_column(v.name, distinct_names(table.names))]


def measured_inputs(
    programs: Sequence[Program], wanted: Sequence[Variable], table: Table, notes: list[str]
) -> dict[Variable, np.ndarray]:
    """For programs in floats."""
    parts = (part for program in programs for part in subterms(program.term))
    words, columns = tuple(p.value for p in parts if isinstance(p, Constant) and p.type == TEXT), {}
    for v in wanted:
        column = column_of(v, table)
        if v.type != NUMBER:
            labels, codes = column.labels(table.is_typed, words)
            columns[v] = np.array([*map(str, labels), np.nan], object)[codes]
            continue
        if column.kind != "gap" and (column.kind in ("date", "time")) != bool(v.source.origin):
            if column.kind != "word" and (table.file or column.kind != "number"):
                taken = f"counts {v.source}" if v.source.origin else "takes numbers"
                raise InputError(f"{excerpt(column.name)} holds {column.kind}s, but the program {taken}")
        numbers, source = table.values(column, v.source)
        unit = v.source.unit or unit_in(v.name)  # version 1 of the format kept only the name
        if source.unit and unit and source.unit != unit and not v.source.origin:
            numbers = converted(numbers, source.unit, unit, column.name)
            notes.append(f"Converted {excerpt(column.name)} from {source.unit} to {unit}.")
        columns[v] = numbers
    return columns


def exact_values(table: Table, column: Column, v: Variable) -> list[Value]:
    """With None for a gap."""
    if v.type == TEXT:
        return list(column.texts)
    if (given := column.unit or unit_in(column.name)) and (unit := unit_in(v.name)) and given != unit:
        raise InputError(f"{excerpt(column.name)} is in {given}, but the program takes {unit}")
    with table.reading(column):
        if v.type == NUMBER and not any("/" in key for key in column.kinds):
            column.check(mark := table.mark(column, v.source.decimal))
            return [None if text == "nan" else read_number(text) for text in column.decimals(mark)]
        values = []
        for row, text in enumerate(column.texts):
            try:
                value = None if kind_of(text) == "gap" else value_type(v.type).read(text.strip())
            except InputError:
                raise CellError(row, f"is not a {v.type}") from None
            values.append(bool(value) if v.type == BOOL and value in (0, 1) else value)
        return values
