"""The three kinds of section. Each has a label; one whose label is empty stands alone, as a headline does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.program import Program
from induct.language.types import Value


class Typeset(Protocol):
    def _repr_latex_(self) -> str | None: ...


@dataclass(frozen=True)
class Row:
    """A labelled text, number or program. A list gets a line for each item."""

    label: str
    value: Value

    def __post_init__(self) -> None:
        object.__setattr__(self, "value", _cell(self.value))

    @property
    def cells(self) -> list[Value]:
        return self.value if isinstance(self.value, list) else [self.value]


@dataclass(frozen=True)
class Table:
    """Rows of texts, numbers or programs, under the names of their columns."""

    label: str
    columns: Sequence[str]
    rows: Iterable[Sequence[Value]]
    lines: Sequence[str] | None = None  # what a terminal shows instead, where it has no room for all

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", list(map(str, self.columns)))
        object.__setattr__(self, "rows", [list(map(_cell, row)) for row in self.rows])
        if any(len(row) != len(self.columns) for row in self.rows):
            raise InputError(f"each row of the table {excerpt(self.label)} needs {len(self.columns)} cells")


@dataclass(frozen=True)
class Formula:
    """A program, which a notebook also typesets."""

    label: str
    program: Typeset
    name: str = ""  # of what it computes
    text: str = ""  # how it is spelled, if not as the program is


Section = Row | Table | Formula


def _cell(value: Any) -> Value:
    """As something that every renderer can show, and a file can hold."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return list(map(_cell, value))
    return (
        value
        if type(value) in (type(None), bool, int, float, Fraction) or isinstance(value, Program)
        else str(value)
    )
