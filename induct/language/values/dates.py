"""Dates, times of day, and spans of time. Their literals are those of ISO 8601."""

import math
from datetime import date, datetime, time, timedelta
from typing import Any

from induct.language.types import Type
from induct.language.values.record import ValueType, register

_DAY, _HOUR = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d:[\d.]+"


def _in_iso(kind: Any, pattern: str, choices: int, **fields: Any) -> ValueType:
    """`choices` is about how many such values are in common use."""
    write, read = kind.isoformat, kind.fromisoformat
    return ValueType(
        Type(kind.__name__), lambda _: math.log2(choices), write, read, (pattern,), to_json=write, from_json=read,
        **fields,
    )  # fmt: skip


def _sample(seen: list[Any], chance: Any) -> Any:
    model = chance.choice(seen)
    return model + timedelta(chance.randint(-400, 400)) if 2 < model.year < 9998 else model


register(
    _in_iso(date, _DAY, 2**12, sample=_sample),
    _in_iso(datetime, f"{_DAY}T{_HOUR}", 2**22, sample=_sample),
    _in_iso(time, _HOUR, 2**10),
    ValueType(
        Type("timedelta"),
        to_json=lambda span: [span.days, span.seconds, span.microseconds],
        from_json=lambda parts: timedelta(*parts),
    ),
)
