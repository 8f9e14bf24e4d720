"""Applies a program to the rows of a table."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from induct.errors import InputError, UndefinedError, excerpt
from induct.language.lark_syntax import read_literal
from induct.language.program import Program
from induct.language.terms import Variable, variables
from induct.language.types import BOOL, NUMBER, TEXT, Value
from induct.readers.cells import decimal_mark, is_missing, plain_number
from induct.readers.columns import columns_for
from induct.readers.table_files import read_rows
from induct.readers.tables import Table, distinct_names, find_column
from induct.report.spreadsheets import cell, csv_text
from induct.sequences.rules import INDEX, SequenceProgram


def with_predictions(program: Program, path: Path, name: str) -> str:
    """The table as CSV text, with one more column. A row where the program is undefined gets an empty cell."""
    rows, separator = read_rows(path)
    needed = (
        [INDEX]
        if isinstance(program, SequenceProgram)
        else sorted(variables(program.term), key=lambda v: v.index)
    )
    header, places = _header(rows, needed)
    body = [
        (number, row)
        for number, row in enumerate(rows, 1)
        if number > header + 1 and any(map(str.strip, row))
    ]
    width = max([len(rows[header]), *(len(row) for _, row in body)])
    cells = np.array([row + [""] * (width - len(row)) for _, row in body], object).reshape(len(body), width)
    lines = np.array([number for number, _ in body], np.int64)
    table = Table(
        [v.name for v in needed], [cells[:, place] for place in places], lines, "line", is_typed=True
    )
    if not body:
        raise InputError(f"{path} has no rows below its header")
    values = (
        program(*columns_for(program, table)).tolist()
        if program.in_floats
        else list(_exactly(program, needed, table))
    )
    sample = (text for column in table.columns for text in column[:200])
    has_commas = separator != "," and any("," in text and plain_number(text, ",") for text in sample)
    texts = (cell(v).replace(".", ",") if has_commas and isinstance(v, float) else cell(v) for v in values)
    names = rows[header] + [""] * (width - len(rows[header]))
    lines_out = [
        [*names, cell(distinct_names([*filter(None, names), name])[-1])],
        *([*row, text] for row, text in zip(cells.tolist(), texts, strict=True)),
    ]
    return csv_text(lines_out, separator, "\n")


def _header(rows: list[list[str]], needed: list[Variable]) -> tuple[int, list[int]]:
    """The first row that names every input that is used; a title may stand above it."""
    failure: tuple[int, InputError] = (0, InputError("the table is empty"))
    for number, row in enumerate(rows[:50]):
        if filled := sum(bool(text.strip()) for text in row):
            try:
                names = distinct_names([" ".join(text.split()).lstrip("# ") for text in row])
                return number, [find_column(v.name, names) for v in needed]
            except InputError as error:
                failure = max(failure, (filled, error), key=lambda pair: pair[0])
    raise InputError(f"the program needs {', '.join(v.name for v in needed)}, but {failure[1]}")


def _exactly(program: Program, needed: list[Variable], table: Table) -> Iterator[Value]:
    numeric = [column for v, column in zip(needed, table.columns, strict=True) if v.type == NUMBER]
    mark = decimal_mark(
        (f"line {line}", text) for c in numeric for line, text in zip(table.places, c, strict=True)
    )
    for row, line in enumerate(table.places):
        inputs = {}
        for v, column in zip(needed, table.columns, strict=True):
            text = column[row]
            try:
                if v.type == TEXT or is_missing(text):
                    inputs[v.name] = text if v.type == TEXT else None
                else:
                    value = read_literal(
                        (v.type == NUMBER and plain_number(text, mark)) or text.strip(), v.type
                    )
                    inputs[v.name] = bool(value) if v.type == BOOL and value in (0, 1) else value
            except InputError as error:
                raise InputError(f"line {line}, column {excerpt(v.name)}: {error}") from None
        try:
            yield None if None in inputs.values() else program(**inputs)
        except UndefinedError:
            yield None
        except TypeError as error:
            raise InputError(f"line {line}: {error}") from None
