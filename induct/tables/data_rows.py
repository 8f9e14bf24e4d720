"""Tells the rows of data from the notes and the totals that people put among them."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from induct.errors import InputError
from induct.language.types import Mask
from induct.tables.cells import kind_of, text_of
from induct.tables.column import Column
from induct.tables.table import Table

_SUMMARY = re.compile(r"\s*(?:(?:grand |sub[- ]?)?totals?|sum|mean|average|median)\s*:?\s*", re.I)
_STATISTIC = re.compile(
    r"\s*(?:s\.?[de]\.?|sem|st(?:d|\.? ?dev|d\.? ?dev)\.?|var(?:iance)?|min|max|count|n)\s*:?\s*", re.I
)
_TOTAL = re.compile(r"totals?\b", re.I)
_LEAST_SUMMED = 5  # rows, for a last row to be their total with no word that says so


def data_rows(table: Table) -> Table:
    if not any(column.kind == "number" for column in table.columns):
        return table
    table = table.without(_notes(table), "as holding no numbers") if table.is_typed else table
    return table.without(_totals(table), "as a summary of the others")


def _notes(table: Table) -> Mask:
    """Rows with words, and no value, where the others have values."""
    numeric = [column for column in table.columns if column.kind in ("number", "date", "time")]
    notes = np.isnan(next(column for column in numeric if column.kind == "number").numbers())
    last_number = np.flatnonzero(~notes).max(initial=0)
    for row in np.flatnonzero(notes).tolist():
        kinds = {kind_of(column.texts[row]) for column in numeric}
        # In the only column of numbers, beside other cells, a word is a slip in a row of data.
        is_slip = len(numeric) == 1 and sum(bool(column.texts[row].strip()) for column in table.columns) > 1
        notes[row] = kinds - {"gap"} == {"word"} and not is_slip
        if notes[row] and kinds == {"word"} and len(numeric) > 1 and 0 < row <= last_number:
            raise InputError(f"{table.place_word} {table.places[row]} seems to start another table; keep one")
    return notes


def _totals(table: Table) -> Mask:
    """Those near the end that say so, and those that add up the rows above them."""
    count, numbers = len(table.places), cache(Column.numbers)
    totals, said = np.zeros(count, bool), set[int]()
    for column in (column for column in table.columns if column.cells.dtype == object):
        last = {row: text_of(column.cells[row]) for row in range(max(count - 8, 0), count)}
        # Where it stands further up too, a word such as "average" is a category; and Max alone is a name.
        if rows := [
            r for r, text in last.items() if _SUMMARY.fullmatch(text) and text not in column.texts[:r]
        ]:
            rows += [row for row, text in last.items() if _STATISTIC.fullmatch(text)]
            totals[rows] |= max(rows) >= count - 3
        if (column.kind == "word" or column is table.columns[0]) and "total" in "".join(column.texts).lower():
            said |= {row for row, text in enumerate(column.texts) if _TOTAL.search(text)}

    def sums(row: int, start: int) -> Iterator[bool]:
        """For each of its numbers, whether it is the sum of several above it."""
        for values in (numbers(column) for column in table.columns if column.kind == "number"):
            if not np.isnan(values[row]):
                above = values[start:row][~totals[start:row]]
                yield bool(np.isclose(values[row], np.nansum(above), 1e-9, 0) and (above > 0).sum() > 1)

    start = 0
    for row in sorted(said):
        if any(sums(row, start)) or (row == count - 1 and any(sums(row, 0))):
            totals[row], start = True, row + 1
    if table.is_typed and count > _LEAST_SUMMED:
        totals[-1] |= next(sums(count - 1, 0), False) and all(sums(count - 1, 0))
    return totals
