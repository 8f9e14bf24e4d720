"""Errors on rows that a learner has not seen: alone, and against its complexity or its number of examples."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from induct.algebra.least_squares import LeastSquares, least_squares
from induct.algebra.validation import root_mean_square
from induct.api.tables import fit
from induct.arguments import checking
from induct.driver.loop import searches_as_steps
from induct.errors import InputError, excerpt
from induct.language.program import Program
from induct.language.types import LABEL
from induct.learning.splits import Part, checked, folds, take
from induct.report.plots import plot_curve
from induct.report.predictions import Predictions
from induct.report.result import Result
from induct.sections.kinds import Row, Section, Table
from induct.sections.reported import Reported
from induct.tables.column import Column
from induct.tables.roles import holds_classes
from induct.tables.table import from_data

Learner = Callable[..., Any]  # of X and y
Folds = list[tuple[Part, Part]]  # the rows to learn from, and the fold's own


@dataclass(frozen=True)
class Validation(Reported):
    """For each fold, its model, and its error on the rows that were learnt from and on the `unseen` ones.

    Errors are root mean squares, or for classes the share of rows that are wrong. `error` is the mean of `unseen`.
    """

    train: list[float]
    unseen: list[float]
    models: list[Any]

    @property
    def error(self) -> float:
        return float(np.mean(self.unseen))

    @property
    def standard_error(self) -> float:
        return float(np.std(self.unseen, ddof=1) / np.sqrt(len(self.unseen)))

    def report(self) -> Iterator[Section]:
        unseen = f"{self.error:.3g} ± {self.standard_error:.2g} on unseen rows"
        yield Row(
            "", f"error {unseen}, and {np.mean(self.train):.3g} on seen ones ({len(self.unseen)} folds)"
        )
        models = (model.best if isinstance(model, Result) else model for model in self.models)
        yield Table(
            "Folds", ["Seen", "Unseen", "Model"], zip(self.train, self.unseen, models, strict=True), lines=()
        )


@dataclass(frozen=True)
class Curve(Reported):
    """A `Validation` at each place on an `axis`: a degree, a size or a number of examples."""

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

    def report(self) -> Iterator[Section]:
        lines = [f"{x:>8}  {seen:<9.3g} {unseen:.3g}" for x, seen, unseen, _ in self._rows()]
        columns = [self.axis, "seen", "unseen", "standard error"]
        yield Table("", columns, self._rows(), [f"{self.axis:>8}  {'seen':<9} unseen", *lines])

    def plot(self, path: str | os.PathLike[str] | None = None, axes: Any = None) -> Any:
        """A Matplotlib figure, which is saved if a path is given."""
        return plot_curve(self.axis, self._rows(), path, axes)

    def _rows(self) -> list[tuple[int, float, float, float]]:
        return [(x, float(np.mean(p.train)), p.error, p.standard_error) for x, p in self.points.items()]


def cross_validate(
    X: Any, y: Any, learner: Learner = fit, folds: int = 5, seed: int = 0, **options: Any
) -> Validation:
    """A learner's error on rows that it has not seen, by k-fold cross-validation.

    Parameters
    ----------
    X, y : the inputs and the targets.
    learner : a function of X and y, such as `fit`, `classify` or `least_squares`.
    folds, seed : how many parts the rows are dealt into, and in which order.
    **options : for the learner, so `seconds` is for each fold.

    Examples
    --------
    >>> induct.cross_validate(range(10), [n * n for n in range(10)], induct.least_squares, degree=2).error
    0.0
    """
    return _validated(_parts(X, y, folds, seed), learner, options)


def error_by_degree(
    X: Any, y: Any, degrees: Iterable[int] = range(10), folds: int = 5, seed: int = 0, **options: Any
) -> Curve:
    """The cross-validated error of the polynomial of each degree.

    Parameters
    ----------
    X, y, folds, seed : as for `cross_validate`.
    degrees : those to try.
    **options : for `least_squares`, such as `ridge`.

    Examples
    --------
    >>> induct.error_by_degree(range(15), [n**3 - n for n in range(15)], range(6)).best
    3
    """
    if "degree" in options:
        raise InputError("error_by_degree has no option 'degree'; did you mean degrees?")
    parts, degrees = _parts(X, y, folds, seed), _whole_numbers(degrees, "degrees")
    return Curve("degree", {d: _validated(parts, least_squares, options | {"degree": d}) for d in degrees})


def error_by_examples(
    X: Any, y: Any, learner: Learner = fit, counts: Iterable[int] = (), folds: int = 5, seed: int = 0, **options: Any
) -> Curve:  # fmt: skip
    """The learning curve: the cross-validated error against the number of rows that were learnt from.

    Parameters
    ----------
    X, y, learner, folds, seed, **options : as for `cross_validate`.
    counts : the numbers of rows; by default six, from 4 to as many as a fold leaves.

    Examples
    --------
    >>> curve = induct.error_by_examples(range(10), range(0, 30, 3), induct.least_squares, counts=[1, 2])
    >>> curve.points[1].error > 1, curve.points[2].error
    (True, 0.0)
    """
    parts = _parts(X, y, folds, seed)
    most = min(len(train.y) for train, _ in parts)
    counts = _whole_numbers(
        counts, "counts", np.unique(np.geomspace(min(4, most), most, 6).round().astype(int))
    )
    if not 0 < min(counts) <= max(counts) <= most:
        raise InputError(f"with {folds} folds of {len(y)} rows, a learner can get 1 to {most} examples")
    fewer = {n: [(take(train, np.arange(n)), own) for train, own in parts] for n in counts}
    return Curve("examples", {n: _validated(fewer[n], learner, options) for n in counts})


def error_by_size(
    X: Any, y: Any, learner: Learner = fit, folds: int = 5, seed: int = 0, **options: Any
) -> Curve:
    """The cross-validated error against the size of the program, from the frontier of one search for each fold.

    Parameters
    ----------
    X, y, folds, seed, **options : as for `cross_validate`.
    learner : `fit` or `classify`, or another that returns a `Result`.

    Examples
    --------
    >>> list(induct.error_by_size(range(40), ["low"] * 15 + ["high"] * 25, induct.classify).points)
    [1, 6]
    """
    parts = _parts(X, y, folds, seed)
    results = _learnt(parts, learner, options)
    if not all(isinstance(result, Result) and result.frontier for result in results):
        raise InputError(
            "error_by_size needs a learner with a frontier; for polynomials, use error_by_degree"
        )
    frontiers = [[point.program for point in result.frontier] for result in results]
    least = max(frontier[0].size for frontier in frontiers)
    points = {}
    for size in sorted({max(program.size, least) for frontier in frontiers for program in frontier}):
        points[size] = _judged([[p for p in frontier if p.size <= size][-1] for frontier in frontiers], parts)
    return Curve("size", points)


@checking()
def error_of(model: Any, X: Any, y: Any) -> float:
    """A model's root mean squared error; or for classes, the share of rows that it gets wrong.

    Parameters
    ----------
    model : a result, a program, a least-squares fit, or anything with `predict`.
    X, y : the inputs and the targets. A row where the model is undefined is wrong, or infinitely so.

    Examples
    --------
    >>> induct.error_of(induct.least_squares([0, 1], [0, 2]), [5, 6], [13, 9])
    3.0
    """
    model = model.best if isinstance(model, Result) else model
    table, actual = from_data(checked(X, y).X), np.asarray(y)
    with np.errstate(all="ignore"):
        if isinstance(model, Program):
            predicted = Predictions(model, table).of(model)
        elif isinstance(model, LeastSquares):
            predicted = model(*(c.cells for c in table.columns))
        elif hasattr(model, "predict"):
            predicted = model.predict(X)
        else:
            raise InputError(f"{excerpt(model)} is not a program, a result with one, or a fitted model")
        if holds_classes(Column("", actual)) or (isinstance(model, Program) and model.term.type == LABEL):
            return float(np.mean((predicted != actual) & (predicted.astype(str) != actual.astype(str))))
        return float(
            np.nan_to_num(root_mean_square(predicted - actual.astype(float)), nan=np.inf, posinf=np.inf)
        )


def _whole_numbers(given: object, name: str, default: Iterable[int] = ()) -> list[int]:
    numbers = (list(given) or list(default)) if isinstance(given, Iterable) else []
    if not numbers or not all(isinstance(number, Integral) for number in numbers):
        raise InputError(f"{name} must be a list of whole numbers, not {excerpt(given)}")
    return list(map(int, numbers))


def _parts(X: Any, y: Any, count: int, seed: int) -> Folds:
    whole = checked(X, y)
    return [(take(whole, train), take(whole, own)) for train, own in folds(y, count, seed)]


def _validated(parts: Folds, learner: Learner, options: dict[str, Any]) -> Validation:
    return _judged(_learnt(parts, learner, options), parts)


@checking(learner="function")
def _learnt(parts: Folds, learner: Learner, options: dict[str, Any]) -> list[Any]:
    checked_learner = checking()(learner) if options else learner
    with searches_as_steps():
        return [checked_learner(*train, **options) for train, _ in parts]


def _judged(models: list[Any], parts: Folds) -> Validation:
    train, unseen = (
        [error_of(m, *pair[side]) for m, pair in zip(models, parts, strict=True)] for side in (0, 1)
    )
    return Validation(train, unseen, models)
