"""What a search found, as data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from induct.algebra.least_squares import LeastSquares
from induct.driver.archive import Archive
from induct.driver.stops import Stop
from induct.driver.verdicts import Verdict
from induct.language.program import Program
from induct.language.terms import Term
from induct.language.types import Value
from induct.measurements import Measurements, Observations
from induct.problem import Problem


@dataclass(frozen=True)
class Alternative:
    """A rival that fits the examples too, and predicts differently."""

    program: Program
    weight: float
    answers: list[Value]


@dataclass(frozen=True)
class FrontierPoint:
    program: Program
    error: float  # the share missed; for a law the root mean squared error; or the loss, or minus the reward

    @property
    def size(self) -> int:
        return self.program.size


def falling(points: Iterable[FrontierPoint], best: FrontierPoint) -> list[FrontierPoint]:
    """Those that beat every smaller one, with the chosen program among them."""
    kept: list[FrontierPoint] = []
    others = [point for point in points if point.size != best.size and np.isfinite(point.error)]
    for point in sorted([*others, best], key=lambda point: (point.size, point.error)):
        if point is best:
            kept = [smaller for smaller in kept if smaller.error > best.error] + [best]
        elif not kept or point.error < kept[-1].error:
            kept.append(point)
    return kept


def front_of(archive: Archive, program: Callable[[Term], Program]) -> list[FrontierPoint]:
    """The archive's Pareto front, with its best on it."""
    if archive.best is None:
        return []
    best, *others = (FrontierPoint(program(c.term), c.error) for c in (archive.best, *archive.front()))
    return falling(others, best)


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


def _no_comparison() -> None:
    return None


@dataclass(frozen=True)
class Measured:
    """How well a law fits its data. Errors are root mean squares."""

    target: str
    rows: int
    error: float
    unseen_error: float | None
    unseen_rows: int
    r_squared: float
    noise: Literal["additive", "relative"]
    constants: list[Estimate]
    compare: Callable[[], Comparison | None] = _no_comparison
    data: Measurements | None = None  # it is not saved

    @cached_property
    def polynomial(self) -> Comparison | None:
        """Of the degree that cross-validates best."""
        return self.compare()


@dataclass(frozen=True)
class Boundaries:
    """The boxes that hold every row of one class and no other row."""

    label: Value
    specific: Program  # S, the smallest
    general: list[Program]  # G, those that cannot grow
    has_all_general: bool

    def __call__(self, *inputs: Any) -> Any:
        """Says "yes" where every such box holds the point, "no" where none does, and otherwise "doubt"."""
        is_possible = np.any([box(*inputs) for box in self.general], axis=0)
        outside = np.where(is_possible | (not self.has_all_general), "doubt", "no")
        verdicts = np.where(self.specific(*inputs), "yes", outside)
        return verdicts if verdicts.ndim else verdicts.item()


@dataclass(frozen=True)
class Classified:
    """How well a classifier fits its rows."""

    target: str
    labels: list[Value]
    confusion: list[list[int]]  # by the actual class, then by the predicted one
    mistakes: list[int]  # the numbers of the rows that it gets wrong
    place_word: str
    boundaries: Boundaries | None
    data: Observations | None = None  # it is not saved

    @property
    def rows(self) -> int:
        return sum(map(sum, self.confusion))

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion)) / self.rows


@dataclass(frozen=True, repr=False)
class Record:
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
    reading: str = ""  # how its file was read
    measured: Measured | None = None  # for a law
    classified: Classified | None = None  # for classes
    reward: float | None = None  # of the best program, where one was maximised
    loss: float | None = None  # the mean over the examples, where a search was given a loss
    problem: Problem | None = None  # the exact examples; it is not saved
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

    @property
    def fitted(self) -> Measured | Classified | None:
        """How well it fits its table, if it was found from one."""
        return self.measured or self.classified

    @property
    def programs(self) -> list[Program]:
        """Every program that it names, the best first."""
        holders = [*self.alternatives, *filter(None, [self.nearest]), *reversed(self.frontier)]
        return [*filter(None, [self.best]), *(holder.program for holder in holders)]  # type: ignore[attr-defined]

    def measure(self, point: FrontierPoint) -> tuple[str, float]:
        """What the frontier is judged by, and that point's value."""
        if self.reward is not None:
            return "reward", 0.0 - point.error
        return "error" if self.loss is None else "loss", point.error
