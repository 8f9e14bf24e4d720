"""Reads the numbers in a table's cells, written with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable
from numbers import Number
from typing import Any, Literal

from induct.errors import InputError, excerpt

Mark = Literal[".", ","]

_MISSING = re.compile(r"|[-–—?.]+|n/?a|n\.a\.|nan|null|none|missing|[-+]?inf(?:inity)?|#[\w/]+[!?]?", re.I)
_DECORATION = str.maketrans("−–－．，", "---.,", "$€£¥ '’_\u00a0\u202f\u2009")
_PATTERNS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(?:[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d*)(?:[{mark}]\d*)?(?:e[-+]?\d+)?%?",
        re.I,
    )
    for mark, group in (".,", ",.")
}


def _bare(cell: str) -> str:
    text = cell.strip().translate(_DECORATION)
    return f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text  # as accountants write a negative


def is_number(cell: Any) -> bool:
    if isinstance(cell, str):
        return any(pattern.fullmatch(_bare(cell)) for pattern in _PATTERNS.values())
    return isinstance(cell, Number) and cell == cell


def is_missing(cell: Any) -> bool:
    if isinstance(cell, str):
        return bool(_MISSING.fullmatch(cell.strip()))
    return (
        cell is None
        or type(cell).__name__ in ("NAType", "NaTType")
        or (isinstance(cell, float) and math.isnan(cell))
    )


def decimal_mark(cells: Iterable[tuple[str, Any]], has_points: bool = False) -> Mark:
    """The mark that these cells use. Each comes with its place, for messages."""
    shown: dict[str, tuple[str, str]] = {".": ("another column", "a point")} if has_points else {}
    doubtful = None
    for place, cell in cells:
        if isinstance(cell, str) and ("," in cell or "." in cell):
            fitting = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(_bare(cell))]
            if len(fitting) == 1:
                shown.setdefault(fitting[0], (place, excerpt(cell)))
            elif fitting and "," in cell:
                doubtful = doubtful or (place, cell)
    if len(shown) == 2:
        (one, point), (other, comma) = shown["."], shown[","]
        raise InputError(
            f"{other} has {comma} with a decimal comma, but {one} has {point}; use one mark throughout"
        )
    if doubtful and not shown:
        raise InputError(
            f"{doubtful[0]}: the comma in {excerpt(doubtful[1])} could mark decimals or thousands; "
            "save the file with decimal points and no grouping"
        )
    return "," if "," in shown else "."


def read_cell(cell: Any, mark: Mark) -> float | None:
    """NaN for a missing value, and None for text."""
    if is_missing(cell):
        return math.nan
    if not isinstance(cell, str):
        return float(cell) if isinstance(cell, Number) and not isinstance(cell, complex) else None  # type: ignore[arg-type]
    if cell.strip().lower() in ("true", "false"):
        return float(cell.strip().lower() == "true")
    text = plain_number(cell, mark)
    return None if text is None else float(text[:-1]) / 100 if text.endswith("%") else float(text)


def plain_number(cell: str, mark: Mark) -> str | None:
    """With a decimal point and no grouping; None if it is no number."""
    text = _bare(cell)
    return (
        text.replace("." if mark == "," else ",", "").replace(",", ".")
        if _PATTERNS[mark].fullmatch(text)
        else None
    )
