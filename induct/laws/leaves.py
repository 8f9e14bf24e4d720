"""What a law may be built from: each column of numbers, the same from an origin, and an indicator of each category."""

import math
from collections.abc import Iterator

import numpy as np

from induct.language.grammar import Space
from induct.language.terms import Call, Constant, Term, Variable
from induct.language.types import NUMBER, TEXT, Floats
from induct.measurements import Measurements

_FAR = 5  # spans from zero: by then a power or an exponential of it needs giants for constants


def is_far(values: Floats) -> bool:
    """As years and timestamps are."""
    return bool(max(values.min(), -values.max()) > _FAR * np.ptp(values) > 0)


def leaves_of(data: Measurements, space: Space) -> Iterator[Term]:
    """The numeric inputs come first, at their own indices."""
    pairs = list(zip(data.inputs, data.columns, strict=True))
    yield from (v for v in data.inputs if v.type == NUMBER)
    for v, column in pairs:
        if v.type == NUMBER and is_far(column):
            if operator := space.playing("difference" if column[0] > 0 else "sum"):
                yield Call(operator, (v, Constant(abs(_origin(column)))))
        elif v.type == TEXT and (indicator := space.playing("indicator")):
            words, counts = np.unique(column.astype(str), return_counts=True)
            # Of two, the rarer says all. One that a single row has would only be fitted to that row.
            for word in words[[counts.argmin()] if len(words) == 2 else counts > 1].tolist():
                yield Call(indicator, (v, Constant(word, TEXT)))


def source_of(leaf: Term) -> Variable:
    source = leaf.operands[0] if isinstance(leaf, Call) else leaf
    assert isinstance(source, Variable)
    return source


def _origin(column: Floats) -> float:
    """A round number at its start, or just before."""
    digits = math.floor(math.log10(np.ptp(column) / 2))
    origin = round(math.floor(column.min() / 10.0**digits) * 10.0**digits, -digits)
    return int(origin) if origin.is_integer() and abs(origin) < 1e15 else origin
