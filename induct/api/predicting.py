"""Applies a program to the rows of a table."""

from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

from induct.errors import InputError, UndefinedError
from induct.io.copies.tables import Edit
from induct.io.tables.program_inputs import column_of, exact_values, measured_inputs
from induct.io.tables.reading import read_table
from induct.io.tables.table import Reading, Table
from induct.language.program import Program
from induct.language.types import Value
from induct.names import distinct_names, matches


def with_predictions(
    program: Program, path: Path, name: str, **reading: Unpack[Reading]
) -> tuple[Edit, list[str]]:
    """The table with one more column, empty where the program is undefined; and notes on how it was read."""
    needed = [v.name for v in program.used]
    table = read_table(path, wanted=needed, **reading)
    if missing := [name for name in needed if not matches(name, distinct_names(table.names))]:
        raise InputError(
            f"the program needs {', '.join(needed)}, but there is no column {missing[0]!r}; "
            f"the columns are {', '.join(table.names)}"
        )
    notes = [f"Read {table}.", *table.notes]
    if program.in_floats:
        values = program(*measured_inputs(program, table, notes)).tolist()
    else:
        values = list(_exactly(program, table))
    name = distinct_names([*filter(None, table.names), name])[-1]
    return Edit(table, len(table.columns), dict(enumerate(values)), name), notes


def _exactly(program: Program, table: Table) -> Iterator[Value]:
    columns = {v.name: exact_values(table, column_of(v, table), v) for v in program.used}
    for row, place in enumerate(table.places):
        inputs = {name: values[row] for name, values in columns.items()}
        try:
            yield None if None in inputs.values() else program(**inputs)
        except UndefinedError:
            yield None
        except TypeError as error:
            raise InputError(f"{table.place_word} {place}: {error}") from None
