"""What a fit is asked: columns of measurements, and the one to explain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from induct.language.terms import Variable
from induct.language.types import NUMBER, TEXT, Floats, Integers, Value


@dataclass(frozen=True)
class Measurements:
    inputs: tuple[Variable, ...]
    columns: Sequence[Floats]
    target: str
    y: Floats
    trust: Floats | None  # in proportion to one over each row's standard error
    places: Integers  # each row's number in the user's table
    place_word: str
    notes: tuple[str, ...]
    unit: str = ""  # of the target
    has_error_bars: bool = False  # then `trust` is exactly one over them

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return ranges_of(self.inputs, self.columns)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(v.name for v in self.inputs)


@dataclass(frozen=True)
class Observations:
    """Rows that each belong to a class."""

    inputs: tuple[Variable, ...]
    columns: Sequence[np.ndarray]  # of floats, or of texts that name categories
    target: str
    y: Integers  # the place of each row's class among the labels
    labels: list[Value]
    weights: Floats  # with a mean of 1
    places: Integers
    place_word: str
    notes: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(v.name for v in self.inputs)

    def take(self, rows: Integers) -> "Observations":
        columns = [column[rows] for column in self.columns]
        return replace(
            self, columns=columns, y=self.y[rows], weights=self.weights[rows], places=self.places[rows]
        )


def ranges_of(inputs: Sequence[Variable], columns: Sequence[Any]) -> dict[str, tuple[float, float]]:
    """The least and the greatest value of each input that is a number."""
    pairs = ((v, np.asarray(column)) for v, column in zip(inputs, columns, strict=True) if v.type == NUMBER)
    return {v.name: (float(max(c.min(), -1e308)), float(min(c.max(), 1e308))) for v, c in pairs if len(c)}


def categories_of(inputs: Sequence[Variable], columns: Sequence[np.ndarray]) -> dict[str, list[str]]:
    return {v.name: sorted(set(column)) for v, column in zip(inputs, columns, strict=True) if v.type == TEXT}


def listed(word: str, places: Integers) -> str:
    more = f" and {len(places) - 8:,} more" * (len(places) > 8)
    return f"{len(places):,} row{'s' * (len(places) > 1)} ({word} {', '.join(map(str, places[:8]))}{more})"
