"""Writes values as a column has its others, and so that a spreadsheet runs none of them."""

import re
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Self

from induct.language.types import Value, frozen
from induct.language.values import literal_text
from induct.tables.column import Column

_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d\s().,-]*$))")
_ROUNDED = Context(prec=15)


@dataclass(frozen=True)
class CellFormat:
    mark: str = "."
    group: str = ""
    places: int = 0  # at least, after the mark
    before: str = ""
    after: str = ""
    has_brackets: bool = False  # around a negative number
    truths: tuple[str, str] = ("False", "True")

    @classmethod
    def of(cls, column: Column, mark: str) -> Self:
        numbers = [
            (text[form.digits], form)
            for text, key in zip(column.texts, column.shapes, strict=True)
            if (form := column.forms.get(key))
        ]
        digits = [text.partition(mark) for text, _ in numbers if not re.search("[eEdD]", text)]
        places = {len(decimals) for _, _, decimals in digits}
        dressed = next((form for _, form in numbers if form.unit), None)
        spelt = {text.strip().lower(): text.strip() for text in set(column.texts)}
        return cls(
            mark,
            next((group[0] for whole, _, _ in digits if (group := re.search(r"\D", whole))), ""),
            min(places, default=0),
            dressed.before if dressed else "",
            dressed.after if dressed else "",
            any(key.lstrip().startswith("(") for key in column.forms),
            (spelt.get("false", "False"), spelt.get("true", "True")),
        )

    def __call__(self, value: Value) -> str:
        if value is None or value != value:
            return ""
        if isinstance(value, float):  # a prediction, whose column is new
            return f"{value:.15g}".replace(".", self.mark)
        if isinstance(value, bool):
            return self.truths[value]
        if isinstance(value, int | Fraction):
            return self._number(value)
        text = value if isinstance(value, str) else literal_text(frozen(value))
        return "'" + text if _FORMULA.match(text) else text

    def _number(self, value: int | Fraction) -> str:
        """Never as a fraction, which a spreadsheet would take for a date."""
        value = Fraction(value) * (100 if self.after.endswith("%") else 1)
        size = abs(value)
        number = (
            Decimal(size.numerator) if size.denominator == 1 else _ROUNDED.divide(*size.as_integer_ratio())
        )
        whole, _, decimals = f"{number:,f}".partition(".")
        decimals = decimals.rstrip("0").ljust(self.places, "0")
        text = (
            f"{self.before}{whole.replace(',', self.group)}{self.mark * bool(decimals)}{decimals}{self.after}"
        )
        return text if value >= 0 else f"({text})" if self.has_brackets else f"-{text}"


def plain(value: Value) -> Value:
    """For a format that has types of its own. A number that a float would spoil is a text."""
    if value is None or value != value:
        return None
    if isinstance(value, Fraction) and abs(value) < 10**15:
        return float(value)
    is_plain = isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 10**15)
    return value if is_plain else CellFormat()(value)
