"""The records and the cells of a text whose columns have a separator, or are aligned by spaces."""

import csv
import itertools
import re
from collections.abc import Iterator
from functools import cache
from operator import itemgetter, methodcaller
from typing import Literal

from induct.errors import InputError
from induct.tables.headers import HEAD_ROWS

ALIGNED, WIDELY_ALIGNED, SINGLE = " ", "  ", "\0"
SEPARATORS = {
    ",": "commas",
    ";": "semicolons",
    "\t": "tabs",
    "|": "bars",
    ALIGNED: "spaces",
    WIDELY_ALIGNED: "spaces",
}

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_QUOTED = r'"(?:[^"]|"")*"'
# With single spaces, a unit still belongs to its name, a time to its date, and # to the first name.
_SPACED = {
    ALIGNED: re.compile(
        rf"\s*(?:{_QUOTED}|(?:^[#%]+\s+)?\S+(?: [(\[][^\d()\[\]][^()\[\]]*[)\]]|(?<=[-/.]\d\d) \d\d?:\d\d\S*)?)"
    ),
    WIDELY_ALIGNED: re.compile(rf"\s*(?:{_QUOTED}|(?:^[#%]+\s+)?\S+(?: \S+)*)"),
}


def lines_of(text: str) -> Iterator[str]:
    """With their endings."""
    return map(itemgetter(0), _LINE.finditer(text))


def find_separator(text: str, suffix: str) -> str:
    if declared := re.match(r'"?sep=(.)', text):
        return declared[1]
    head = [line for line in itertools.islice(lines_of(text), HEAD_ROWS) if line.strip()]
    # Titles and comments would mislead the detector, and they stand above the rows.
    lines = [line.strip(" \r\n") for line in head if line.lstrip()[0] != "#"][-41:] or head
    sample = re.sub(" +", " ", "\n".join(lines))
    candidates = [mark for mark in ",;\t|" if sum(mark in line for line in lines) >= len(lines) / 3]
    if suffix in (".tsv", ".tab") and "\t" in sample:
        return "\t"
    if re.search(r"[^,;\t|] [-+]?[\d.]|\d [^,;\t|]", sample) and all(
        " " in line for line in lines[len(lines) // 2 :]
    ):
        candidates.append(ALIGNED)
    if len(candidates) > 1:
        from clevercsv import Detector

        dialect = Detector().detect(sample, delimiters=candidates)
        candidates = [dialect.delimiter] if dialect and dialect.delimiter else candidates
    if candidates[:1] != [ALIGNED]:
        return candidates[0] if candidates else next((mark for mark in ",;\t|" if mark in sample), ",")
    single, wide = ([len(cell.findall(line.strip())) for line in head[-41:]] for cell in _SPACED.values())
    is_wide = "  " in head[-1].strip() and wide.count(wide[-1]) > single.count(single[-1])
    return WIDELY_ALIGNED if is_wide else ALIGNED


def records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The line on which each starts, and its cells."""
    if separator in _SPACED:
        for number, line in enumerate(lines_of(text), 1):
            line = line.strip() if line.lstrip()[:1] == "#" else line.partition(" # ")[0].strip()
            is_simple = separator == ALIGNED and not re.search(r'["#%(\[:]', line)
            yield number, line.split() if is_simple else list(map(_unquoted, raw_cells(line, separator)))
        return
    # The last line shows whether a quote is still open.
    lines, number = itertools.chain(lines_of(text), ["\n"]), 1
    quoting: Literal[0, 3] = (
        csv.QUOTE_NONE if separator == "\t" and not re.search(r'"(?:\t|\r|\n|$)', text) else csv.QUOTE_MINIMAL
    )
    reader = csv.reader(
        lines, delimiter=separator, skipinitialspace=is_padded(text, separator), quoting=quoting
    )
    try:
        for cells in reader:
            yield (start := number), cells
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"line {number} has a quote that is never closed, or a cell that is too long"
        ) from None
    if cells:
        raise InputError(f"line {start} has a quote that is never closed")


def all_lines(text: str) -> list[str]:
    """`splitlines` is many times faster, but it also breaks at characters that may stand in a cell."""
    has_other_breaks = any(other in text for other in "\v\f\x1c\x1d\x1e\x85\u2028\u2029")
    return list(lines_of(text)) if has_other_breaks else text.splitlines(keepends=True)


def regular_cells(text: str, separator: str, start: int, width: int) -> list[str] | None:
    """Those from that line on, if each line has just so many, and no quotes."""
    if separator in _SPACED or '"' in text or is_padded(text, separator):
        return None
    lines = [line.rstrip("\r\n") for line in all_lines(text)[start - 1 :]]
    is_regular = set(map(methodcaller("count", separator), lines)) == {width - 1}
    return separator.join(lines).split(separator) if is_regular else None


def is_padded(text: str, separator: str) -> bool:
    """Whether the space after a separator is layout, and no part of the cell."""
    head = re.sub(_QUOTED, "x", text[:20_000])
    return separator != "\t" and head.count(separator + " ") > 0.75 * len(
        re.findall(re.escape(separator) + "[^\r\n]", head)
    )


def raw_cells(record: str, separator: str) -> list[str]:
    """With their quotes and their padding. Joining them, with any separator but a space, gives the record."""
    if separator in _SPACED:
        return _SPACED[separator].findall(record)
    return _raw_cell(separator).findall(separator + record) if '"' in record else record.split(separator)


@cache
def _raw_cell(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(rf"{mark}((?: *{_QUOTED})?[^{mark}]*)")


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if re.fullmatch(_QUOTED, cell) else cell
