"""What every search returns: the record, and the ways to show it."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from induct.errors import InputError
from induct.language.types import Floats
from induct.report.chances import class_chances
from induct.report.class_text import describe_classes
from induct.report.law_text import describe_law
from induct.report.notebook import as_html
from induct.report.plots import plot
from induct.report.record import Record
from induct.report.text import describe, describe_reward


@dataclass(frozen=True, repr=False)
class Result(Record):
    def __str__(self) -> str:
        if self.measured:
            return describe_law(self, self.measured)
        if self.classified:
            return describe_classes(self, self.classified)
        return describe(self) if self.reward is None else describe_reward(self)

    def __repr__(self) -> str:
        return f"<result {self.verdict}: {self.best}>"

    def _repr_html_(self) -> str:
        return as_html(self)

    def plot(self, path: str | os.PathLike[str] | None = None) -> Any:
        """A Matplotlib figure of the fit and the frontier; it is saved if a path is given."""
        return plot(self, path)

    def probabilities(self, *inputs: Any) -> Floats:
        """For classes: the chance of each of `classified.labels`, in the last axis."""
        if self.classified is None or self.best is None:
            raise InputError("only a result with classes has probabilities")
        return class_chances(self.best, self.classified.labels, np.array(self.classified.confusion), inputs)
