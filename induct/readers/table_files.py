"""Reads a CSV, TSV or spreadsheet file into named columns of cells."""

import csv
import io
import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from induct.errors import InputError
from induct.files import read_standard_input, read_text
from induct.readers.cells import Mark, decimal_mark, is_missing, is_number
from induct.readers.tables import Table

MOST_BYTES = 2**30
_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *_SPREADSHEETS)
_HEAD_ROWS = 200


def read_table(path: Path) -> Table:
    if path.suffix.lower() in _SPREADSHEETS:
        return _from_sheet(path)
    text = read_standard_input(MOST_BYTES) if str(path) == "-" else read_text(path, MOST_BYTES)
    try:
        return _from_text(text)
    except (csv.Error, ValueError) as error:
        cause = re.sub(r"^Error tokenizing data. C error: ", "", str(error)).strip()
        raise InputError(f"{path}: {cause}") from None


def read_rows(path: Path) -> tuple[list[list[str]], str]:
    """Every cell as text, and the separator."""
    if path.suffix.lower() in _SPREADSHEETS:
        rows = next((rows for _, rows in _sheets(path) if rows), [])
        return [
            [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]
            for row in rows
        ], ","
    text = read_standard_input(MOST_BYTES) if str(path) == "-" else read_text(path, MOST_BYTES)
    separator = _separator(text[: 2**22].splitlines(keepends=True)[:_HEAD_ROWS], ",;\t|")
    try:
        return list(csv.reader(io.StringIO(text, newline=None), delimiter=separator)), separator
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from None


def _separator(lines: Sequence[str], candidates: str) -> str:
    from clevercsv import Detector

    dialect = Detector().detect("".join(lines), delimiters=list(candidates)) if lines else None
    return (dialect and dialect.delimiter) or ","


def _sheets(path: Path) -> list[tuple[str, list[list[Any]]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(path)
        sheets = ((name, book.get_sheet_by_name(name, load_merged_cells=False)) for name in book.sheet_names)
        return [(name, sheet.to_python(skip_empty_area=False)) for name, sheet in sheets]
    except (CalamineError, OSError) as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _from_sheet(path: Path) -> Table:
    sheets = _sheets(path)
    name, rows = max(
        sheets or [("", [])], key=lambda s: (_first_data_row(s[1][:_HEAD_ROWS]) is not None, bool(s[1]))
    )
    names, start = _header(rows[:_HEAD_ROWS])
    columns = [np.array(column, object) for column in zip(*rows[start:], strict=True)]
    notes = (f"Read the sheet {name!r}.",) if len(sheets) > 1 else ()
    return Table(names, columns, np.arange(start, len(rows)) + 1, "row", notes=notes, is_typed=True)


def _from_text(text: str) -> Table:
    import pandas

    lines = list(itertools.islice(io.StringIO(text[: 2**22], newline=None), _HEAD_ROWS))
    # Titles and notes would mislead the detector, and they stand above or below the numbers.
    numeric = [line for line in lines if len(re.findall(r"\d+", line)) > 1][-40:-1] or lines
    headed = lines[max(0, lines.index(numeric[0]) - 1) :][: len(numeric) + 1] if numeric else lines
    separator = _separator(headed, ",;\t| ")
    head = list(
        csv.reader(
            (line.strip() if separator == " " else line for line in lines),
            delimiter=separator,
            skipinitialspace=True,
        )
    )
    names, start = _header(head)
    mark: Mark | None = decimal_mark(
        (f"line {n}", c) for n, row in enumerate(head[start:], start + 1) for c in row
    )
    width = max(len(names), *map(len, head[start:]))
    frame = pandas.read_csv(
        io.BytesIO(text.encode()), sep=r"\s+" if separator == " " else separator, decimal=mark, header=None,
        names=range(width), skiprows=start, skip_blank_lines=False, skipinitialspace=True, index_col=False,
        low_memory=False, keep_default_na=False, na_values=["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "#N/A"],
    )  # fmt: skip
    columns = [frame[i].to_numpy() for i in frame]
    places = np.arange(len(frame)) + start + 1
    named = max((i for i, name in enumerate(names) if name), default=-1) + 1
    for column in columns[named:]:
        if extra := [i for i, cell in enumerate(column) if is_number(cell)]:
            hint = "; if commas mark decimals, separate the columns with semicolons" * (separator == ",")
            raise InputError(f"line {places[extra[0]]} has more values than the header has names{hint}")
    return Table(names[:named], columns[:named], places, "line", mark, is_typed=True)


def _first_data_row(rows: Sequence[Sequence[Any]]) -> int | None:
    """The first row that is not a title or a header: it has as many numbers as most rows, or gaps."""
    counts = [sum(map(is_number, row)) for row in rows]
    typical = np.median([count for count in counts if count] or [0])
    for i, (count, row) in enumerate(zip(counts, rows, strict=True)):
        gaps = sum(map(is_missing, row))
        follows_header = i > 0 and sum(not is_missing(cell) for cell in rows[i - 1]) >= max(2, typical)
        if count and (count >= typical or (follows_header and count + gaps >= typical)):
            return i
    return None


def _header(rows: Sequence[Sequence[Any]]) -> tuple[list[str], int]:
    """The names, and the place of the row after them."""
    first = _first_data_row(rows)
    if first is None:
        counts = [sum(bool(str(cell).strip()) for cell in row) for row in rows]
        if max(counts, default=0) < 2 or counts.count(max(counts)) < 2:
            raise InputError("there is no row of numbers")
        first = counts.index(max(counts))  # in a table of texts, the first full row has the names
        return _names(rows[first]), first + 1
    filled = [sum(not is_missing(cell) for cell in row) for row in rows[: first + 1]]
    wanted = max(2, sum(map(is_number, rows[first])) - 1)
    candidates = [i for i in range(first) if filled[i] >= wanted]
    if not candidates:
        return [f"x{i + 1}" for i in range(len(rows[first]) - 1)] + ["y"], first
    header = candidates[-1]
    # A row of units may stand between the names and the numbers.
    if (
        header - 1 in candidates
        and len(rows[header - 1]) == len(rows[header])
        and filled[header - 1] >= max(filled[header:])
    ):
        header -= 1
    return _names(rows[header]), header + 1


def _names(row: Sequence[Any]) -> list[str]:
    return [" ".join(str(cell).split()).lstrip("# ") for cell in row]
