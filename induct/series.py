"""What `dynamics` and `invariants` are asked: quantities measured along one run or several."""

from dataclasses import dataclass, replace

import numpy as np

from induct.language.terms import Variable
from induct.language.types import Floats, Integers, Mask, Value


@dataclass(frozen=True)
class Series:
    """Rows in the order of their runs, and within each of time."""

    time: Variable
    states: tuple[Variable, ...]
    drivers: tuple[Variable, ...]  # known inputs, which act on the states
    times: Floats
    values: Floats  # a column for each state, with NaN where it was not measured
    driven: Floats  # a column for each driver
    runs: Integers  # the place of each row's run among the labels
    labels: list[Value]
    places: Integers
    place_word: str
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.times)

    def take(self, rows: Integers | Mask) -> "Series":
        names = ("times", "values", "driven", "runs", "places")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    @property
    def rows_by_run(self) -> list[Integers]:
        return np.split(np.arange(len(self)), np.flatnonzero(np.diff(self.runs)) + 1)
