"""Turns arrays, data frames and columns of cells into measurements."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.types import Floats, Integers, Mask
from induct.measurements import Measurements, listed
from induct.readers.cells import Mark, decimal_mark, is_missing, is_number, read_cell

MOST_COLUMNS = 2000
_SUMMARY = re.compile(r"\s*(?:(?:grand |sub)?totals?|sum|mean|average)\s*:?\s*", re.I)
_UNIT_SUFFIX = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]\s*$")


@dataclass(frozen=True)
class Table:
    names: Sequence[str]
    columns: Sequence[np.ndarray]
    places: Integers  # each row's number, as the user would count it
    place_word: str = "row"
    mark: Mark | None = None
    notes: tuple[str, ...] = ()
    is_typed: bool = False  # it comes from a file, which people may have typed

    def __post_init__(self) -> None:
        if len(self.names) > MOST_COLUMNS:
            raise InputError(f"a table may have at most {MOST_COLUMNS:,} columns")

    def take(self, rows: Integers | Mask) -> "Table":
        return replace(self, columns=[column[rows] for column in self.columns], places=self.places[rows])


def from_data(data: Any, y: Any = None) -> Table:
    """From a data frame, a mapping of columns, or rows; y becomes the last column."""
    try:
        if hasattr(data, "columns") or isinstance(data, Mapping):
            keys = list(getattr(data, "columns", data))
            columns = [
                np.asarray(data.iloc[:, i] if hasattr(data, "iloc") else data[k]) for i, k in enumerate(keys)
            ]
            names = [key if isinstance(key, str) else f"x{i + 1}" for i, key in enumerate(keys)]
        else:
            array = np.asarray(data)
            array = (
                np.array(data, object) if array.dtype.kind == "U" else array
            )  # or its numbers would be texts
            columns = list((array[:, None] if array.ndim == 1 else array).T)
            names = [f"x{i + 1}" for i in range(len(columns))]
            names = [data.name] if isinstance(getattr(data, "name", None), str) else names
    except (TypeError, ValueError):
        raise InputError("the data must be a table, with rows of equal length") from None
    if y is not None:
        name = y.name if isinstance(getattr(y, "name", None), str) else "y"
        target = np.asarray(y)
        columns.append(target[:, 0] if target.shape[1:] == (1,) else target)
        names.append(name if name not in names else "target")
    if not columns or any(column.shape != columns[0].shape or column.ndim != 1 for column in columns):
        shapes = ", ".join(str(shape) for shape in dict.fromkeys(column.shape for column in columns))
        raise InputError(
            f"every column, and y, must have one value for each row; their shapes are {shapes or 'empty'}"
        )
    return Table(names, columns, np.arange(len(columns[0])) + 1)


def stem(name: str) -> str:
    """The name without its unit: Mass for Mass (kg)."""
    return _UNIT_SUFFIX.sub("", name) or name


def unit_in(name: str) -> str:
    suffix = _UNIT_SUFFIX.search(name)
    return suffix[1] if suffix else ""


def find_column(wanted: str, names: Sequence[str]) -> int:
    """By its exact name, or else ignoring letter case and a unit."""

    def folded(name: str) -> str:
        return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()

    for read in (str, stem, folded, lambda name: folded(stem(name))):
        if found := [i for i, name in enumerate(names) if read(name) == read(str(wanted))]:
            if len(found) > 1:
                raise InputError(
                    f"{excerpt(wanted)} could mean column {found[0] + 1} or column {found[1] + 1}"
                )
            return found[0]
    raise InputError(
        f"there is no column {excerpt(wanted)}; the columns are {excerpt(', '.join(names), 200)}"
    )


def measurements(table: Table, target: str | None, weights: Any = None, errors: Any = None) -> Measurements:
    """The target is the last numeric column unless it is named. Weights and errors are names or values."""
    if weights is not None and errors is not None:
        raise InputError("give weights or errors, not both")
    names, notes = list(table.names), list(table.notes)
    rows = data_rows(table, notes)
    numbers = numeric_columns(table, rows)
    if not numbers:
        raise InputError("there is no column of numbers")

    def numeric(name: str, role: str) -> int:
        if (i := find_column(name, names)) not in numbers:
            raise InputError(f"the {role} column {excerpt(names[i])} does not hold numbers")
        return i

    doubt, role = (errors, "errors") if weights is None else (weights, "weights")
    if isinstance(doubt, str):
        doubt = numbers.pop(doubt_column := numeric(doubt, role))
        names[doubt_column] = ""
    elif doubt is not None:
        doubt = per_row(doubt, len(table.places), role)[rows]
    chosen = max(numbers, default=0) if target is None else numeric(target, "target")
    y = numbers.pop(chosen, None)
    if skipped := [n for i, n in enumerate(names) if n and i != chosen and i not in numbers]:
        notes.append(f"Left out, for not holding numbers: {', '.join(map(excerpt, skipped))}.")
    numbers = {i: column for i, column in numbers.items() if not is_row_number(names[i], column)}
    if y is None or not numbers:
        raise InputError("a law needs a column of numbers besides the target")

    complete = np.isfinite(y)
    for column in (*numbers.values(), *([] if doubt is None else [doubt])):
        complete &= np.isfinite(column)
    places = table.places[rows]
    if not complete.all():
        notes.append(f"Left out, for a missing value: {listed(table.place_word, places[~complete])}.")
    trust = None
    if doubt is not None:
        if (wrong := complete & ((doubt < 0) | ((doubt == 0) & (role == "errors")))).any():
            raise InputError(f"{table.place_word} {places[wrong][0]}: {role} must be positive")
        complete &= doubt > 0
        trust = 1 / doubt[complete] if role == "errors" else np.sqrt(doubt[complete])
    if not complete.any():
        raise InputError(
            "no row has a value in every column" + ", and a weight above zero" * (weights is not None)
        )
    kept = slice(None) if complete.all() else complete
    return Measurements(
        distinct_names([names[i] or f"x{i + 1}" for i in numbers]), [column[kept] for column in numbers.values()],
        names[chosen] or "y", y[kept], trust, places[kept], table.place_word, tuple(notes),
    )  # fmt: skip


def is_row_number(name: str, column: Floats) -> bool:
    """A column without a name that counts up is one that a program saved beside the table."""
    return not name and bool((np.diff(column) == 1).all())


def per_row(values: Any, rows: int, role: str) -> Floats:
    try:
        return np.broadcast_to(np.asarray(values, float), (rows,))
    except (TypeError, ValueError):
        raise InputError(
            f"{role} must be a column's name, or one number for each of the {rows} rows"
        ) from None


def data_rows(table: Table, notes: list[str]) -> Mask:
    """Those with numbers: not the empty rows, nor notes, units and totals."""
    rows, totals = np.zeros(len(table.places), bool), np.zeros(len(table.places), bool)
    for column in sorted(table.columns, key=lambda column: column.dtype.kind not in "fiub"):
        if column.dtype.kind in "fiub":
            rows |= rows.all() or column == column
        else:
            rows[~rows] = list(map(is_number, column[~rows].tolist()))
            last = np.flatnonzero(rows)[-3:]
            # Where it stands further up too, a word such as "average" is a category.
            totals[
                [
                    i
                    for i in last
                    if _SUMMARY.fullmatch(str(column[i])) and column[i] not in map(str, column[:i])
                ]
            ] = True
    if totals.any():
        notes.append(
            f"Left out, as a summary of the others: {listed(table.place_word, table.places[totals])}."
        )
    # In an array, unlike a file, a row of nothing but gaps is still a row that the user should hear of.
    return rows & ~totals if table.mark or not rows.any() or table.places[0] > 1 else ~totals


def numeric_columns(table: Table, rows: Mask) -> dict[int, Floats]:
    numbers: dict[int, Floats] = {}
    for i, column in enumerate(table.columns):
        column = column if rows.all() else column[rows]
        if column.dtype.kind in "fiub":
            numbers[i] = column.astype(float, copy=False)
        elif column.dtype.kind not in "Mm":
            some = [cell for cell in column[:: len(column) // 500 + 1].tolist() if not is_missing(cell)]
            if sum(map(is_number, some)) > len(some) / 2:
                numbers[i] = read_column(table, i, column.tolist(), table.places[rows])
    return {i: column for i, column in numbers.items() if np.isfinite(column).any()}


def read_column(table: Table, index: int, cells: list[Any], places: Integers) -> Floats:
    with suppress(TypeError, ValueError):  # most columns hold nothing but plain numbers
        if table.mark != ",":
            return np.array(cells, float)
    mark = table.mark or decimal_mark(
        (f"{table.place_word} {n}", cell) for n, cell in zip(places, cells, strict=True)
    )
    values = [read_cell(cell, mark) for cell in cells]
    if None in values:
        row = values.index(None)
        place = f"{table.place_word} {places[row]}, column {excerpt(table.names[index])}"
        raise InputError(f"{place}: {excerpt(cells[row])} is not a number")
    return np.array(values, float)


def distinct_names(names: Sequence[str]) -> tuple[str, ...]:
    """A blank one is named by its place."""
    seen: dict[str, None] = {}
    for name in (name or f"x{i + 1}" for i, name in enumerate(names)):
        seen[
            next(n for k in range(1, len(names) + 2) if (n := name if k == 1 else f"{name}_{k}") not in seen)
        ] = None
    return tuple(seen)
