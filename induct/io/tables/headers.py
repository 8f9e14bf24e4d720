"""Finds the row of names, under whatever titles, comments and details stand above it."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from induct.io.tables.cells import kind_of
from induct.names import matches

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
    width = max(map(len, rows), default=0)
    texts = [[" ".join(cell.split()) for cell in row] + [""] * (width - len(row)) for row in rows]
    for row in texts if width else ():
        row[0] = (
            row[0][start.end() :]
            if (start := _COMMENT.match(row[0])) and not row[0][1:2].isdigit()
            else row[0]
        )
    filled = np.array(texts, bool).reshape(len(rows), width)
    counts, is_plain = filled.sum(axis=1), ~np.array(list(map(is_comment, rows)), bool)
    plain = np.flatnonzero(is_plain & (counts > 0)).tolist()
    sample = ([i for i in plain if counts[i] > 1] or plain)[-_SAMPLED:]
    kinds = np.array([list(map(kind_of, row)) for row in texts], str).reshape(filled.shape)
    is_value, is_word = np.isin(kinds, _VALUES), kinds == "word"
    if len(sample) > 2 and _are_units(texts[sample[1]], is_value[sample[-1]]):
        del sample[1]
    numeric = is_value[sample].any(axis=0) & (is_value[sample].sum(axis=0) >= is_word[sample].sum(axis=0))
    used = np.flatnonzero(filled[sample].any(axis=0))
    # A title has one cell, in the first column. So may a header, but only that of a single column.
    wide = [
        i
        for i in range(len(rows))
        if filled[i, used[len(used) > 1 :]].any()
        or (wanted and _has(texts[i], wanted) and counts[i] >= numeric.sum())
    ]

    if numeric.any():
        values = is_value[:, numeric].sum(axis=1)
        enough = max(np.median(values[sample]), 1)
        first = next((i for i in plain if values[i] >= enough and not is_word[i, numeric].any()), plain[-1])
        words = {
            i: sum(not texts[i][c][0].isdigit() for c in np.flatnonzero(numeric & is_word[i]))
            for i in wide
            if i < first
        }
        above = [i for i, count in words.items() if count and (is_plain[i] or filled[i, used[1:]].all())]
        above = [
            i for i in above if is_plain[i] or counts[i] == filled[i, used].sum()
        ]  # a comment must fit exactly
        header = max(above, key=lambda i: (is_plain[i], words[i], i), default=None)
        if header is not None and header - 1 in above and _are_units(texts[header], numeric):
            header -= is_plain[header - 1] or not is_plain[header]
        if header is None and (exists or _names_by_numbers([texts[i] for i in plain if i >= first], numeric)):
            header = first
    else:
        first = header = max(plain, key=lambda i: (counts[i], -i), default=0)
    if wanted and (header is None or not rows or not _has(texts[header], wanted)):
        header = next((i for i in wide if i <= max(first, plain[0]) + 10 and _has(texts[i], wanted)), header)
    if header is None or exists is False or not rows:
        names = [f"x{c + 1}" for c in range(used.max(initial=-1) + 1)]
        names[-1:] = names[-1:] if set(names[-1:]) & set(wanted) else ["y"] * bool(names)
        return Header(names, [""] * len(names), None, first, numeric.tolist())

    names, below = texts[header], texts[header + 1] if header + 1 < len(rows) else [""] * width
    if header - 1 in wide and is_plain[header - 1] and numeric.any():  # some names stand in the row of groups
        names = [
            name or group * (c in used)
            for c, (name, group) in enumerate(zip(names, texts[header - 1], strict=True))
        ]
    has_units = _are_units(below, numeric)
    units = [unit.strip("()[]") * has_units for unit in below]
    return Header(names, units, header, header + 1 + has_units, numeric.tolist())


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
