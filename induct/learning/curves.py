"""Errors on rows that a learner has not seen: alone, and against its complexity or its number of examples."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from induct.algebra.least_squares import LeastSquares, least_squares
from induct.algebra.validation import root_mean_square
from induct.api.tables import fit
from induct.driver.loop import searches_as_steps
from induct.errors import InputError
from induct.io.tables.column import Column
from induct.io.tables.program_inputs import measured_inputs
from induct.io.tables.roles import holds_classes
from induct.io.tables.table import from_data
from induct.language.program import Program
from induct.language.types import LABEL
from induct.learning.splits import Part, checked, folds, take
from induct.report.plots import plot_curve
from induct.report.result import Result

Learner = Callable[[Any, Any], Any]  # such as induct.fit, induct.classify or induct.least_squares


@dataclass(frozen=True)
class Validation:
    """Errors are root mean squares, or for classes the share of rows that are wrong."""

    train: list[float]  # for each fold, on the rows that were learnt from
    unseen: list[float]
    models: list[Any]

    @property
    def error(self) -> float:
        return float(np.mean(self.unseen))

    @property
    def standard_error(self) -> float:
        return float(np.std(self.unseen, ddof=1) / np.sqrt(len(self.unseen)))

    def __str__(self) -> str:
        unseen = f"{self.error:.3g} ± {self.standard_error:.2g} on unseen rows"
        return f"error {unseen}, and {np.mean(self.train):.3g} on seen ones ({len(self.unseen)} folds)"


@dataclass(frozen=True)
class Curve:
    axis: str
    points: dict[int, Validation]

    @property
    def best(self) -> int:
        """The first whose error on unseen rows is within a standard error of the least."""
        least = min(self.points.values(), key=lambda point: point.error)
        return next(
            x
            for x, point in self.points.items()
            if point.error <= least.error + least.standard_error or point is least
        )

    def __str__(self) -> str:
        lines = (
            f"{x:>8}  {np.mean(point.train):<9.3g} {point.error:.3g}" for x, point in self.points.items()
        )
        return "\n".join([f"{self.axis:>8}  {'seen':<9} unseen", *lines])

    def plot(self, path: str | os.PathLike[str] | None = None, axes: Any = None) -> Any:
        """A Matplotlib figure, which is saved if a path is given."""
        rows = [(x, float(np.mean(p.train)), p.error, p.standard_error) for x, p in self.points.items()]
        return plot_curve(self.axis, rows, path, axes)


def cross_validate(
    X: Any, y: Any, learner: Learner = fit, folds: int = 5, seed: int = 0, **options: Any
) -> Validation:
    """The options go to the learner."""
    return _validated(checked(X, y), partial(learner, **options), folds, seed)


def error_by_degree(
    X: Any, y: Any, degrees: Iterable[int] = range(10), folds: int = 5, seed: int = 0, **options: Any
) -> Curve:
    """Of polynomials. The options, such as `ridge`, go to `least_squares`."""
    return Curve(
        "degree", {d: cross_validate(X, y, least_squares, folds, seed, degree=d, **options) for d in degrees}
    )


def error_by_examples(
    X: Any,
    y: Any,
    learner: Learner = fit,
    counts: Sequence[int] = (),
    folds: int = 5,
    seed: int = 0,
    **options: Any,
) -> Curve:
    most = len(y) - -(-len(y) // max(folds, 1))
    counts = counts or np.unique(np.geomspace(min(4, most), most, 6).round().astype(int)).tolist()
    if not 0 < min(counts) <= max(counts) <= most:
        raise InputError(f"with {folds} folds of {len(y)} rows, a learner can get 1 to {most} examples")
    return Curve(
        "examples",
        {n: _validated(checked(X, y), partial(learner, **options), folds, seed, n) for n in counts},
    )


def error_by_size(
    X: Any, y: Any, learner: Learner = fit, folds: int = 5, seed: int = 0, **options: Any
) -> Curve:
    """One search for each fold; at each size, the program of its frontier that is no larger."""
    whole = checked(X, y)
    parts = _parts(whole, folds, seed)
    frontiers = [[point.program for point in r.frontier] for r in _learnt(partial(learner, **options), parts)]
    least = max(frontier[0].size for frontier in frontiers)
    points = {}
    for size in sorted({max(program.size, least) for frontier in frontiers for program in frontier}):
        points[size] = _judged([[p for p in frontier if p.size <= size][-1] for frontier in frontiers], parts)
    return Curve("size", points)


def error_of(model: Any, X: Any, y: Any) -> float:
    """Of a result, a program or a least-squares fit. A row where it is undefined is wrong, or infinitely so."""
    model = model.best if isinstance(model, Result) else model
    table, actual = from_data(X), np.asarray(y)
    with np.errstate(all="ignore"):
        if isinstance(model, Program):
            predicted = model(*measured_inputs(model, table, []))
        else:
            predicted = (
                model(*(c.cells for c in table.columns))
                if isinstance(model, LeastSquares)
                else model.predict(X)
            )
        if holds_classes(Column("", actual)) or (isinstance(model, Program) and model.term.type == LABEL):
            return float(np.mean((predicted != actual) & (predicted.astype(str) != actual.astype(str))))
        return float(
            np.nan_to_num(root_mean_square(predicted - actual.astype(float)), nan=np.inf, posinf=np.inf)
        )


def _parts(whole: Part, count: int, seed: int, examples: int | None = None) -> list[tuple[Part, Part]]:
    return [(take(whole, train[:examples]), take(whole, own)) for train, own in folds(whole.y, count, seed)]


def _validated(
    whole: Part, learner: Learner, count: int, seed: int, examples: int | None = None
) -> Validation:
    parts = _parts(whole, count, seed, examples)
    return _judged(_learnt(learner, parts), parts)


def _learnt(learner: Learner, parts: list[tuple[Part, Part]]) -> list[Any]:
    with searches_as_steps():
        return [learner(*train) for train, _ in parts]


def _judged(models: list[Any], parts: list[tuple[Part, Part]]) -> Validation:
    train, unseen = (
        [error_of(m, *pair[side]) for m, pair in zip(models, parts, strict=True)] for side in (0, 1)
    )
    return Validation(train, unseen, models)
