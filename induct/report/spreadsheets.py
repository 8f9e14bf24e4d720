"""Writes rows as CSV text that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

from induct.language.grammar import literal_text
from induct.language.types import Value, frozen, type_of, write_number


def csv_text(rows: Iterable[Iterable[str]], separator: str = ",", ending: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def cell(value: Value) -> str:
    if isinstance(value, str):
        # A spreadsheet would run such a text as a formula.
        return "'" + value if re.match(r"\s*(?:[=@]|[-+](?![\d\s().,-]*$))", value) else value
    if value is None or value != value:
        return ""
    return (
        literal_text(frozen(value), type_of(frozen(value)))
        if isinstance(value, list | tuple)
        else write_number(value)
    )
