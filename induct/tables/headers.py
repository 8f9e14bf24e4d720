"""Finds the row of names, under whatever titles, comments and details stand above it."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from induct.names import matches
from induct.tables.cells import kind_of

Row = Sequence[str]

HEAD_ROWS = 500
_SAMPLED = 30  # rows at the end of the head, which show what a row of data looks like
_VALUES = ("number", "date", "time")
_COMMENT = re.compile(r"\s*(?:#+(?![A-Z/]+0?[!?]?$)|//|%+ (?!of )|```\w*)\s*")
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/°%^²³].*|[kMGcmµμun]?(?:[mgsAKNJWVLlMTΩCF]|Pa|Hz|mol|eV|bar)\d?|min|hr?|d|yr|au|deg|rad|in|ft|lb"
    r"|psi|rpm|ppm|(?:sec(?:ond)?|minute|hour|day|year|met(?:er|re)|gram)s?"
)


class Header(NamedTuple):
    names: list[str]
    units: list[str]
    row: int | None
    start: int  # of the rows below it
    numeric: list[bool]  # for each column

    @property
    def has_numbers(self) -> bool:
        return any(self.numeric)


def is_comment(row: Row, starts_with_numbers: bool = False) -> bool:
    """Where the first column has words, #12 or #ff0000 may be one of them."""
    start = _COMMENT.match(row[0]) if row else None
    return bool(
        start and (starts_with_numbers or start[0][-1].isspace() or start[0] == row[0] or len(row) == 1)
    )


def find_header(rows: Sequence[Row], wanted: Sequence[str] = (), exists: bool | None = None) -> Header:
    """`wanted` are names that it is known to have."""
    head = _Head(rows)
    if not head.plain:
        return Header([], [], None, 0, [])
    row = head.likeliest(bool(exists))
    if wanted and (row is None or not _has(head.texts[row], wanted)):
        named = (i for i, texts in enumerate(head.texts[: head.first + 10]) if _has(texts, wanted))
        row = next((i for i in named if head.is_wide(i) or head.counts[i] >= head.numeric.sum()), row)
    return head.unnamed(wanted) if row is None or exists is False else head.named_by(row)


class _Head:
    """The first rows of a table. The last of them show which columns have numbers."""

    def __init__(self, rows: Sequence[Row]) -> None:
        width = max([1, *map(len, rows)])
        self.texts = [[" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in rows]
        for row in self.texts:
            if (start := _COMMENT.match(row[0])) and not row[0][1:2].isdigit():
                row[0] = row[0][start.end() :]
        self.filled = np.array(self.texts, bool).reshape(len(rows), width)
        self.counts = self.filled.sum(axis=1)
        self.plain = [i for i, row in enumerate(rows) if self.counts[i] and not is_comment(row)]
        kinds = np.array([list(map(kind_of, row)) for row in self.texts], str).reshape(self.filled.shape)
        is_value, is_word = np.isin(kinds, _VALUES), kinds == "word"

        sample = ([i for i in self.plain if self.counts[i] > 1] or self.plain)[-_SAMPLED:]
        if len(sample) > 2 and _are_units(self.texts[sample[1]], is_value[sample[-1]]):
            del sample[1]
        self.numeric = is_value[sample].sum(axis=0) >= is_word[sample].sum(axis=0).clip(1)
        self.used = np.flatnonzero(self.filled[sample].any(axis=0))
        self.values = is_value[:, self.numeric].sum(axis=1)
        # A word that starts with a digit is more likely a slip than a name.
        is_name = np.array([[not text[:1].isdigit() for text in row] for row in self.texts], bool)
        self.words = (is_word & is_name.reshape(is_word.shape))[:, self.numeric].sum(axis=1)
        usual = max(np.median(self.values[sample]), 1) if sample else 1
        full = (i for i in self.plain if self.values[i] >= usual and not self.words[i])
        self.first = next(full, self.plain[0] if self.plain else 0)  # of the rows that are surely data

    def is_wide(self, row: int) -> bool:
        """A title has one cell, in the first column. So may a header, but only that of a single column."""
        return bool(self.filled[row, self.used[len(self.used) > 1 :]].any())

    def likeliest(self, exists: bool) -> int | None:
        """The row with most words above the numbers, and of equals the last; in a table of texts, the fullest."""
        if not self.numeric.any():
            return max(self.plain, key=lambda i: (self.counts[i], -i))
        above = [i for i in range(self.first) if self._may_be_header(i)]
        row = max(above, key=lambda i: (i in self.plain, self.words[i], i), default=None)
        if row is None:
            below = [self.texts[i] for i in self.plain if i >= self.first]
            return self.first if exists or _names_by_numbers(below, self.numeric) else None
        is_under_names = row - 1 in above and (row - 1 in self.plain or row not in self.plain)
        return row - (is_under_names and _are_units(self.texts[row], self.numeric))

    def _may_be_header(self, row: int) -> bool:
        """A comment must fit the columns exactly, and so must a row in which only a saved index has no name."""
        if row in self.plain and self.words[row]:
            return self.is_wide(row)
        fits = self.filled[row, self.used[1:]].all() and self.counts[row] == self.filled[row, self.used].sum()
        return bool(fits and self.is_wide(row) and (self.words[row] or not self.values[row]))

    def named_by(self, row: int) -> Header:
        names, blank = self.texts[row], [""] * len(self.numeric)
        if row - 1 in self.plain and self.is_wide(row - 1) and self.numeric.any():  # a row of groups
            names = [name or self.texts[row - 1][c] * (c in self.used) for c, name in enumerate(names)]
        below = next(iter(self.texts[row + 1 :]), blank)
        has_units = _are_units(below, self.numeric)
        units = [unit.strip("()[]") for unit in below] if has_units else blank
        return Header(names, units, row, row + 1 + has_units, self.numeric.tolist())

    def unnamed(self, wanted: Sequence[str]) -> Header:
        names = [f"x{c + 1}" for c in range(self.used.max() + 1)]
        names[-1] = names[-1] if names[-1] in wanted else "y"
        start = next((i for i in self.plain if self.values[i] and not self.words[i]), self.first)
        return Header(names, [""] * len(names), None, start, self.numeric.tolist())


def _has(row: Row, wanted: Sequence[str]) -> bool:
    return all(matches(name, row) for name in wanted)


def _are_units(row: Row, numeric: np.ndarray) -> bool:
    cells = [cell for cell in itertools.compress(row, numeric) if kind_of(cell) != "gap"]
    has_values = any(kind_of(cell) in _VALUES and cell != "1" for cell in cells)
    return not has_values and 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= max(len(cells), 1)


def _names_by_numbers(rows: Sequence[Row], numeric: np.ndarray) -> bool:
    """Whether the first row has dates or years, or counts in equal steps, above numbers that do not."""
    first, *below = (list(itertools.compress(row, numeric)) for row in rows)

    def are_years(cell: str) -> bool:
        return kind_of(cell) == "date" or bool(re.fullmatch(r"(?:18|19|20|21)\d\d", cell))

    def counts(row: Row) -> bool:
        return (
            all(re.fullmatch(r"\d{1,9}", cell) for cell in row)
            and len(set(np.diff(list(map(int, row))))) == 1
        )

    if not below or len(set(first)) < max(len(first), 2):
        return False
    if all(map(are_years, first)):
        return not all(all(map(are_years, column)) for column in zip(*below, strict=True))
    return len(first) > 2 and counts(first) and not any(all(map(str.isdecimal, row)) for row in below)
