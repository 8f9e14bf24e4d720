"""What a law may be built from: each column of numbers, the same from an origin, and an indicator of each category."""

import math
from collections.abc import Iterator

import numpy as np

from induct.language.grammar import Space
from induct.language.terms import Call, Constant, Term, Variable
from induct.language.types import NUMBER, TEXT, Floats
from induct.measurements import Measurements

_MOST_CODES = 12
_SURE_ZIGZAG = 20  # in χ²
_FAR = 5  # spans from zero: by then a power or an exponential of it needs giants for constants


def is_far(values: Floats) -> bool:
    """As years and timestamps are."""
    return bool(max(values.min(), -values.max()) > _FAR * np.ptp(values) > 0)


def leaves_of(data: Measurements, space: Space) -> Iterator[Term]:
    """The numeric inputs come first, at their own indices."""
    pairs = list(zip(data.inputs, data.columns, strict=True))
    yield from (v for v in data.inputs if v.type == NUMBER)
    indicators = {
        p.operator.takes[0]: p.operator for p in space.productions if p.operator.role == "indicator"
    }
    for v, column in pairs:
        if v.type in indicators and (v.type == TEXT or _holds_codes(column, data.y)):
            levels, counts = np.unique(column.astype(str if v.type == TEXT else int), return_counts=True)
            # Of two, the rarer says all. One that a single row has would only be fitted to that row.
            for level in levels[[counts.argmin()] if len(levels) == 2 else counts > 1].tolist():
                yield Call(indicators[v.type], (v, Constant(level, v.type)))
        elif v.type == NUMBER and is_far(column):
            if operator := space.playing("difference" if column[0] > 0 else "sum"):
                yield Call(operator, (v, Constant(abs(_origin(column)))))


def source_of(leaf: Term) -> Variable:
    source = leaf.operands[0] if isinstance(leaf, Call) else leaf
    assert isinstance(source, Variable)
    return source


def _holds_codes(column: Floats, y: Floats) -> bool:
    """Whether it has a few whole numbers, over which the target zigzags as no gentle curve would."""
    column, y = column[:: len(y) // 5000 + 1], y[:: len(y) // 5000 + 1]
    if (column % 1).any() or not 0 <= column.min() <= column.max() < 2**31:
        return False
    levels, places, counts = np.unique(column, return_inverse=True, return_counts=True)
    if not 4 <= len(levels) <= min(_MOST_CODES, len(y) / 8):
        return False
    ranks = np.sort(y).searchsorted(y)
    means = np.bincount(places, ranks) / counts
    trend = np.polyval(np.polyfit(np.arange(len(means)), means, 2, w=counts**0.5), np.arange(len(means)))
    turns = np.count_nonzero(np.diff(np.sign(np.diff(means))))
    return bool(
        turns > 1
        and counts @ (means - trend) ** 2 > (len(levels) + _SURE_ZIGZAG) * np.var(ranks - means[places])
    )


def _origin(column: Floats) -> float:
    """A round number at its start, or just before."""
    digits = math.floor(math.log10(np.ptp(column) / 2))
    origin = round(math.floor(column.min() / 10.0**digits) * 10.0**digits, -digits)
    return int(origin) if origin.is_integer() and abs(origin) < 1e15 else origin
