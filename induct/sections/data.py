"""Sections as plain data, for JSON."""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from induct.language.types import Value
from induct.sections.kinds import Section


def plain(value: Value) -> Any:
    """A fraction becomes text such as "1/3", since a JSON number would round it."""
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, Mapping):
        return {name: plain(part) for name, part in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, Fraction):
        return float(value) if abs(value) < 2**53 and Fraction(str(float(value))) == value else str(value)
    return value if value is None or isinstance(value, int | float | str) else str(value)


def as_data(sections: Iterable[Section], written: Callable[[Value], Any] = plain) -> list[dict[str, Any]]:
    return [
        {"kind": type(section).__name__.lower()}
        | {name: written(part) for name, part in vars(section).items()}
        for section in sections
    ]


def named(record: object, names: str) -> dict[str, Any]:
    """Those of its attributes."""
    return {name: getattr(record, name) for name in names.split()}
