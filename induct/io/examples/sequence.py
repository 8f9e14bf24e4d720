"""Reads a sequence such as 1, 1, 2, 3, 5, ?"""

import re

from induct.errors import InputError
from induct.language.types import Exact, read_number

MOST_TERMS = 5000
_TERM = r"[-+]?\d+(?:\.\d+|/\d+)?|\?+|_+|\.\.\.+|…"


def read_sequence(text: str) -> list[Exact | None] | None:
    """Its terms, with None for each that is asked for; or None if the text is not a sequence."""
    text = re.sub(
        r"^\s*[^\W\d][^\d=?]*[:?]\s|^\s*[^\W\d][^\d=?_]*\s(?=-?\d)",
        "",
        text.replace("−", "-").replace("？", "?"),
    )
    text = text.strip().strip("[](){}")
    if ";" in text and re.search(r"\d,\d", text):
        text = text.replace(",", ".")  # semicolons part the terms, so the commas are decimal
    elif re.search(r",\s", text):
        text = re.sub(
            r"(?<![\d,])\d{1,3}(?:,\d{3})+(?![\d]|,\d)", lambda number: number[0].replace(",", ""), text
        )
    if re.search(r"\d[-+]", text) or re.sub(rf"{_TERM}|[\s,;]|\.$", "", text):
        return None
    written = re.findall(_TERM, text)
    if len(written) < 2:
        return None
    if len(written) > MOST_TERMS:
        raise InputError(f"a sequence may have at most {MOST_TERMS:,} terms")
    if written[-2][0] in ".…" and written[-1][0] == "?":
        del written[-2]
    if any(term[0] in ".…" for term in written[:-1]):
        raise InputError("dots hide an unknown number of terms; write a ? for each term that is missing")
    terms = [None if term[0] in "?_.…" else read_number(term) for term in written]
    if all(term is None for term in terms):
        raise InputError("the sequence has no known term")
    return terms if None in terms else [*terms, None]
