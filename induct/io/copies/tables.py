"""A copy of a table with new cells in a column, or with new columns. In its own format, nothing else changes."""

import csv
import io
import itertools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from induct.errors import InputError, excerpt, needs_extra
from induct.files import decode, require_new, suffix_of, write_new
from induct.io.copies.cells import CellFormat, plain
from induct.language.types import Value
from induct.names import distinct_names
from induct.tables import delimited
from induct.tables.column import Column
from induct.tables.reading import ARRAYS, RECORDS, WORKBOOKS
from induct.tables.table import File, Table

_EDITABLE = (".xlsx", ".xlsm", ".ods")
_TYPED = (".xlsx", ".parquet", *RECORDS)
_TEXTS = ("", ".csv", ".tsv", ".tab", ".txt", ".dat")


def suffix_of_copy(table: Table) -> str:
    """The table's own, if that can be written."""
    suffix = suffix_of(table.file.path) if table.file else ".csv"
    return ".csv" if suffix in (*WORKBOOKS, *ARRAYS) and suffix not in (*_EDITABLE, *_TYPED) else suffix


def check_output(table: Table, path: Path) -> None:
    require_new(path)
    if suffix_of(path) not in (*_TEXTS, *_TYPED, suffix_of_copy(table)):
        raise InputError(
            f"cannot write a table as {path.suffix}; name a .csv, .tsv, .xlsx, .json or .parquet file"
        )


@dataclass(frozen=True)
class Edit:
    table: Table
    column: int  # one past the last is a new one
    values: Mapping[int, Value]  # by the row's index in the table
    name: str = ""  # of a new column
    further: Mapping[str, Mapping[int, Value]] = field(default_factory=dict)  # new columns after it

    def write(self, path: Path) -> None:
        check_output(self.table, path)
        file, suffix = self.table.file, suffix_of(path)
        is_same = file is not None and suffix == suffix_of(file.path)
        if file and file.encoding and (is_same or _suits(self.table.separator, suffix)):
            data = self._encoded("".join(self._lines(file, whole=True)), file)
        elif file and is_same and suffix in _EDITABLE:
            data = file.data
            for offset, step in enumerate(self._steps):
                data = step._workbook(replace(file, data=data, width=file.width + offset), suffix)
        elif suffix in _TYPED:
            data = _typed_file(self.columns(), suffix)
        else:
            data = self._converted("\t" if suffix in (".tsv", ".tab") else ",", "\r\n").encode(
                "utf-8-sig", "replace"
            )
        write_new(path, data)

    def __str__(self) -> str:
        """The header and the rows, to be printed."""
        file = self.table.file
        return (
            "".join(self._lines(file, whole=False)) if file and file.encoding else self._converted(",", "\n")
        )

    def columns(self) -> dict[str, list[Value]]:
        """For a format that has types of its own."""
        columns = [_values(self.table, column) for column in self.table.columns]
        columns += [[None] * len(self.table.places)] * bool(self.name)
        for row, value in self.values.items():
            columns[self.column][row] = plain(value)
        further = {name: list(map(plain, values.values())) for name, values in self.further.items()}
        return dict(zip(distinct_names([*self.table.names, self.name]), columns, strict=False)) | further

    @property
    def _steps(self) -> list["Edit"]:
        """An edit for each of its columns."""
        further = enumerate(self.further.items(), self.column + 1)
        return [self, *(Edit(self.table, column, values, name) for column, (name, values) in further)]

    @cached_property
    def _format(self) -> CellFormat:
        table = self.table
        own = [] if self.name else [table.columns[self.column]]
        marks = (column.sample.mark for column in (*own, *table.columns) if column.sample.mark in (".", ","))
        mark = table.decimal or next(marks, ".")
        return CellFormat.of(own[0], mark) if own else CellFormat(mark)

    def _lines(self, file: File, whole: bool) -> Iterator[str]:
        text, separator = decode(file.data, file.encoding)[0], self.table.separator
        yield "\ufeff" * (whole and text[:1] == "\ufeff")
        lines = delimited.all_lines(text := text.removeprefix("\ufeff"))
        may_span = '"' in text and any(line.count('"') % 2 for line in lines)
        starts = [start for start, _ in delimited.records(text, separator)] if may_span else []
        for start, end in itertools.pairwise(starts):  # into one record
            if end > start + 1:
                lines[start - 1 : end - 1] = ["".join(lines[start - 1 : end - 1]), *[""] * (end - start - 1)]
        for step in self._steps:
            places = step._put(lines, text, separator, file.header, whole)
            separator = _joint(separator, text)  # a lone column has one from now on
        yield from lines if whole else (lines[place - 1] for place in places)

    def _put(self, lines: list[str], text: str, separator: str, header: int, whole: bool) -> list[int]:
        """Changes the lines, and gives the numbers of those that it changed."""
        places = self.table.places[list(self.values)].tolist()
        cells = {header: CellFormat()(self.name)} if self.name and header else {}
        cells.update(zip(places, map(self._format, self.values.values()), strict=True))
        is_padded, joint = delimited.is_padded(text, separator), _joint(separator, text)
        # Most predictions are plain numbers, which go at the end of a full line.
        can_append = self.name and not (is_padded or separator.startswith(delimited.ALIGNED) or '"' in text)
        for place, cell in cells.items():
            bare = (line := lines[place - 1]).rstrip("\r\n")
            is_plain = can_append and cell[-1:].isdigit() and joint not in cell and '"' not in cell
            if is_plain and bare.count(separator) == self.column - 1:
                new = bare + joint + cell
            else:
                new = _with_cell(delimited.raw_cells(bare, separator), self.column, cell, joint, is_padded)
            lines[place - 1] = new + (line[len(bare) :] if whole else "\n")
        return list(cells)

    def _encoded(self, text: str, file: File) -> bytes:
        try:
            # Without a mark, Excel would not know that a file which was ASCII is now UTF-8.
            needs_mark = file.encoding == "utf-8" and file.data.isascii() and not text.isascii()
            return text.encode("utf-8-sig" if needs_mark else file.encoding)
        except UnicodeEncodeError as error:
            letter = excerpt(text[error.start])
            raise InputError(
                f"{file.encoding} has no {letter}; save the table as UTF-8, or write an .xlsx file"
            ) from None

    def _workbook(self, file: File, suffix: str) -> bytes:
        from induct.io.copies.workbooks import edited_ods, edited_xlsx

        places = self.table.places.tolist()
        cells = {
            places[row]: cell for row, value in self.values.items() if (cell := plain(value)) is not None
        }
        if self.name:
            like, cells = 0, cells | ({file.header: self.name} if file.header else {})
        else:
            like = next(place for row, place in enumerate(places) if row not in self.values)
        column = max(self.column, file.width) if self.name else self.column
        return (edited_ods if suffix == ".ods" else edited_xlsx)(file.data, file.sheet, column, cells, like)

    def _converted(self, separator: str, ending: str) -> str:
        columns, text = self.columns(), io.StringIO()
        rows = zip(*([name, *cells] for name, cells in columns.items()), strict=True)
        write = CellFormat()
        csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
            [write(cell if cell is None or isinstance(cell, int | float) else str(cell)) for cell in row]
            for row in rows
        )
        return text.getvalue()


def _joint(separator: str, text: str) -> str:
    return separator.replace(delimited.SINGLE, ",;"["," in text])


def _suits(separator: str, suffix: str) -> bool:
    """Whether a file of that suffix may have it."""
    return (
        separator in {".csv": ",;\0", ".tsv": "\t", ".tab": "\t"}.get(suffix, separator) and suffix in _TEXTS
    )


def _with_cell(cells: list[str], column: int, text: str, separator: str, is_padded: bool) -> str:
    is_aligned = separator.isspace() and separator != "\t"
    quotes_all = cells[0][:1] == '"' and all(cell[:1] == '"' for cell in cells if cell)
    if (quotes_all and text) or '"' in text or separator in text or "\n" in text or "\r" in text:
        text = '"' + text.replace('"', '""') + '"'
    cells += [""] * (column + 1 - len(cells))
    if is_aligned:
        cells[column] = (separator * bool(column) + (text or "NA")).rjust(len(cells[column]))
        return "".join(cells)
    cells[column] = " " * (is_padded and column > 0) + text
    return separator.join(cells)


def _values(table: Table, column: Column) -> list[Value]:
    """The numbers of a text file as numbers, where that loses nothing."""
    if not table.separator:
        cells = column.cells.astype("M8[us]") if column.cells.dtype.kind == "M" else column.cells
        return [cell if text else None for cell, text in zip(cells.tolist(), column.texts, strict=True)]
    mark = table.decimal or column.mark or "."
    decimals = (
        column.decimals(mark) if column.holds_quantities and mark != "?" else ["nan"] * len(column.cells)
    )
    return [
        text or None
        if number == "nan" or (len(re.sub(r"\D", "", number)) > 15 and number.isdigit())
        else float(number)
        for text, number in zip(column.texts, decimals, strict=True)
    ]


def _typed_file(columns: dict[str, list[Any]], suffix: str) -> bytes:
    output = io.BytesIO()
    if suffix in RECORDS:
        records = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        lines = [json.dumps(record, ensure_ascii=False, default=str) for record in records]
        text = "[\n" + ",\n".join(lines) + "\n]" if suffix == ".json" else "\n".join(lines)
        return f"{text}\n".encode(errors="backslashreplace")
    if suffix == ".parquet":
        with needs_extra("parquet"):
            from pyarrow import parquet, table

        def uniform(cells: list[Any]) -> list[Any]:
            has_texts = any(isinstance(cell, str) for cell in cells)
            return [str(cell) if has_texts and cell is not None else cell for cell in cells]

        parquet.write_table(table({name: uniform(cells) for name, cells in columns.items()}), output)
        return output.getvalue()
    from xlsxwriter import Workbook

    options = {
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    with Workbook(output, options | {"remove_timezone": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        for place, (name, cells) in enumerate(columns.items()):
            if sheet.write_column(
                0, place, [name, *(str(c) if np.ndim(c) or type(c) is dict else c for c in cells)]
            ):
                raise InputError("the table is too large for a workbook")
    return output.getvalue()
