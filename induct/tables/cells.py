"""What the text of one cell may be: a number as people write them, a date, a gap or a word."""

import datetime
import re
from typing import Any, Literal, NamedTuple

Kind = Literal["gap", "number", "date", "time", "word"]

TRUTHS = {"true": True, "false": False}
LIMIT = re.compile(r"\s*[<>≤≥]=?\s*[-+]?[\d.,]+(?:e[-+]?\d+)?\s*", re.I)
CLOCK = re.compile(r"\s*(\d{1,6}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*", re.I)

_MISSING = re.compile(
    r"|[-–—?.]+|n\.?/?[ad]\.?|nat?|nan|null|none|missing|[-+]?inf(?:inity)?|#[a-z/]+0?[!?]?", re.I
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}"
    r"|(?:19|20)\d\d-(?:0\d|1[012])"
    rf"|(?:\d\d?\w{{0,2}}[-. ]+{_MONTH}|{_MONTH} \d\d?\w{{0,2}},?)[- ](?:\d\d){{1,2}}|{_MONTH}[- ]\d{{4}})"
    r"(?:,?[T ]+\d\d?:\d\d.{0,25})?",
    re.I,
)
_SIGNS = "$¢-¥֏؋৲৳૱௹฿៛\u20a0-\u20cf﷼＄￠￡￥￦円元원"  # Unicode's currency signs, and three words
_NUMBER = re.compile(
    rf"\s*(?P<bracket>\()?(?P<sign>[-+]?)(?P<before>(?:[A-Z]{{0,2}}[{_SIGNS}]|USD|EUR|GBP|CHF|JPY|CNY|INR|kr\.?|Rs\.?)\s?)?"
    r"(?P<inner>-?)(?P<digits>[.,]?\d(?:[\d.,' _]*\d)?[.,]?)(?P<exponent>(?:[eE][-+]?|[dD][-+]?)\d+)?(?P<trailing>-?)"
    rf"(?P<after>\s?[{_SIGNS}%]|\s?°[CF]?|\s(?:[^\W\d]|/)[^\s()]{{0,9}})?(?(bracket)\))\s*"
)
_DIGITS = {
    mark: re.compile(rf"(?:(?!0)\d{{1,3}}(?:[{group}' _]\d{{2,3}})*[{group}' _]\d{{3}}|\d*)(?:[{mark}]\d*)?")
    for mark, group in (".,", ",.")
}
_TYPOGRAPHY = str.maketrans("−–－．，’\u00a0\u202f\u2009", "---.,'   ")
_AS_PYTHON = {
    mark: _TYPOGRAPHY | str.maketrans(f"{marks}dD", "..ee", f"{group}' _’\u00a0\u202f\u2009")
    for mark, marks, group in ((".", ".．", ",，"), (",", ",，", ".．"))
}
_ALIKE = str.maketrans("023456789", "1" * 9)


class Form(NamedTuple):
    """How a number is written. Cells of one shape have one form."""

    marks: str  # the decimal marks under which it can be read
    digits: slice  # with the exponent
    sign: str
    before: str
    after: str

    @property
    def unit(self) -> str:
        return self.before.strip() or self.after.strip()

    def plain(self, text: str, mark: str) -> str:
        """As Python writes it."""
        digits = text[self.digits].translate(_AS_PYTHON[mark])
        return self.sign + digits + "e-2" * (self.after[-1:] == "%" and "e" not in digits.lower())


def shape(text: str) -> str:
    """A long column has few shapes. The start stays, since a leading zero rules out grouping."""
    return text[:2] + text[2:].translate(_ALIKE)


def form_of(text: str) -> Form | None:
    if len(text) > 5000 or not (parts := _NUMBER.fullmatch(text.translate(_TYPOGRAPHY))):
        return None
    if re.match(r"[dD]\d", parts["exponent"] or "") and "." not in parts["digits"]:
        return None  # Fortran writes 1.0D3, but 1D3 is a code
    marks = "".join(mark for mark, digits in _DIGITS.items() if digits.fullmatch(parts["digits"]))
    is_negative = parts["bracket"] or "-" in (parts["sign"], parts["inner"], parts["trailing"])
    digits = slice(parts.start("digits"), parts.start("trailing"))
    return (
        Form(marks, digits, "-" * bool(is_negative), parts["before"] or "", parts["after"] or "")
        if marks
        else None
    )


def kind_of(text: str) -> Kind:
    bare = text.strip()
    if _DATE.fullmatch(bare):
        return "date"
    if CLOCK.fullmatch(text):
        return "time"
    if form_of(text):
        return "number"
    return "gap" if _MISSING.fullmatch(bare) or LIMIT.fullmatch(text) else "word"


def text_of(cell: Any) -> str:
    """Of a cell of a workbook or a data frame."""
    if isinstance(cell, float):
        return "" if cell != cell else str(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta) and cell == cell and cell.days >= 0:
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return "" if cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant") else str(cell)
