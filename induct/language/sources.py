"""What a program remembers of the column that an input came from."""

import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np

SECONDS_IN = {"days": 86400, "hours": 3600, "minutes": 60, "seconds": 1}
MIDNIGHT = "00:00"  # the origin of times without a date

_EPOCH = np.datetime64(0, "us")


@dataclass(frozen=True)
class Source:
    """With it, another table is read as the first one was."""

    cell: str = ""  # of its first value, as a spreadsheet names it
    unit: str = ""
    origin: str = ""  # of dates or times, which count their units from there
    decimal: str = ""  # its decimal mark, if it showed one
    day_first: bool | None = None

    def __str__(self) -> str:
        return f"{self.unit} since {self.origin}" if self.origin else self.unit

    def number(self, value: Any) -> Any:
        """Dates and times, alone or in a column, as the numbers that the program takes."""
        if not self.origin:
            return value
        moments = np.asanyarray(value)
        if moments.dtype.kind in "OU":
            moments = np.array(list(map(_moment, moments.ravel().tolist()))).reshape(moments.shape)
        if moments.dtype.kind not in "Mm":
            return moments
        if (moments.dtype.kind == "m") != (self.origin == MIDNIGHT):
            raise TypeError(f"this input counts {self}")
        elapsed = moments if self.origin == MIDNIGHT else moments - np.datetime64(self.origin)
        return elapsed.astype("m8[us]") / np.timedelta64(SECONDS_IN[self.unit], "s")

    @property
    def spreadsheet(self) -> str:
        """The same conversion, as a template for its cell; a spreadsheet counts days."""
        text = "{0}"
        if self.origin != MIDNIGHT:
            start = datetime.datetime.fromisoformat(self.origin)
            seconds = (start - start.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()
            text = f"({text}-DATE({start.year},{start.month},{start.day}){f'-{seconds:.12g}/86400' * bool(seconds)})"
        return text if self.unit == "days" else f"({text}*{86400 // SECONDS_IN[self.unit]})"


def _moment(value: Any) -> Any:
    if isinstance(value, str):
        value = (datetime.time if ":" in value[:3] else datetime.datetime).fromisoformat(value)
    if value is None or value != value:
        return None
    if isinstance(value, datetime.time):
        return np.datetime64(datetime.datetime.combine(datetime.date(1970, 1, 1), value)) - _EPOCH
    if isinstance(value, datetime.datetime) and value.tzinfo:
        value = value.astimezone(datetime.UTC).replace(tzinfo=None)
    if isinstance(value, datetime.date):
        return np.datetime64(value, "us")
    return np.timedelta64(value) if isinstance(value, datetime.timedelta) else value
