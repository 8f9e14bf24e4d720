"""What every search returns."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from induct.algebra.least_squares import LeastSquares
from induct.engine.budget import Reason
from induct.language.program import Program
from induct.language.types import Value
from induct.measurements import Measurements

Verdict = Literal["exact", "tentative", "approximate", "none"]


@dataclass(frozen=True)
class Alternative:
    """A rival that fits the examples too, and predicts differently."""

    program: Program
    weight: float
    answers: list[Value]


@dataclass(frozen=True)
class FrontierPoint:
    program: Program
    error: float  # the share of examples missed, or for measurements the root mean squared error

    @property
    def size(self) -> int:
        return self.program.size


@dataclass(frozen=True)
class Mistake:
    place: str
    expected: Value
    got: Value


@dataclass(frozen=True)
class Nearest:
    """A rule that fits all but a few examples."""

    program: Program
    mistakes: list[Mistake]
    answers: list[Value]


@dataclass(frozen=True)
class Comparison:
    """The closed-form fit, beside the program that the search chose."""

    fit: LeastSquares
    error: float  # root mean squared, as is the program's
    program_error: float | None
    same_function: bool
    unseen_error: float | None = None  # of a fit to the rows that the search saw, on the others

    @property
    def size(self) -> int:
        return self.fit.size

    @property
    def coefficients(self) -> list[Any]:
        return self.fit.coefficients


@dataclass(frozen=True)
class Estimate:
    """A fitted constant."""

    name: str  # the user's, in a form
    value: float
    error: float  # its standard error
    unit: str


@dataclass(frozen=True)
class Measured:
    """How well a law fits its data. Errors are root mean squares."""

    data: Measurements
    error: float
    unseen_error: float | None
    unseen_rows: int
    r_squared: float
    noise: Literal["additive", "relative"]
    constants: list[Estimate]
    compare: Callable[[], Comparison]

    @cached_property
    def polynomial(self) -> Comparison:
        """Of the degree that cross-validates best."""
        return self.compare()


@dataclass(frozen=True)
class Stop:
    reason: Reason
    complete_size: int  # every program up to this size, with the grammar's listed constants, was tried
    candidates: int
    seconds: float


def _no_comparison() -> None:
    return None


@dataclass(frozen=True, repr=False)
class Result:
    best: Program | None
    verdict: Verdict
    stop: Stop
    answers: list[Value] = field(default_factory=list)
    weight: float = 0.0  # the posterior weight of the programs that predict as `best` does
    evidence: float = 0.0  # the bits by which `best` beats luck
    alternatives: list[Alternative] = field(default_factory=list)
    frontier: list[FrontierPoint] = field(default_factory=list)
    nearest: Nearest | None = None
    questions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    measured: Measured | None = None  # only from `fit`
    # Both are put off until they are asked for, since a search can be much quicker than they are.
    simplify: Callable[[Program], str] = str
    compare: Callable[[], Comparison | None] = _no_comparison

    @cached_property
    def formula(self) -> str | None:
        """The best program as a person would write it."""
        return self.simplify(self.best) if self.best else None

    @cached_property
    def least_squares(self) -> Comparison | None:
        return self.compare()

    def __str__(self) -> str:
        from induct.report.law_text import describe_law
        from induct.report.text import describe

        return describe_law(self, self.measured) if self.measured else describe(self)

    def plot(self, path: str | os.PathLike[str] | None = None) -> Any:
        """A Matplotlib figure of the fit, its residuals and the frontier; it is saved if a path is given."""
        from induct.report.plots import plot

        return plot(self, path)

    def __repr__(self) -> str:
        return f"<result {self.verdict}: {self.best}>"
