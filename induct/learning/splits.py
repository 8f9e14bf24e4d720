"""Parts rows at random into those to learn from and those to judge by."""

from collections.abc import Sized
from typing import Any, NamedTuple

import numpy as np

from induct.arguments import checking
from induct.errors import InputError, excerpt
from induct.language.types import Integers


class Part(NamedTuple):
    """Some rows: their inputs and their targets."""

    X: Any
    y: Any


class Split(NamedTuple):
    """The rows to learn from, those to choose a model by, and those to judge it by."""

    train: Part
    validation: Part
    test: Part


@checking(validation="number", test="number")
def split(X: Any, y: Any, validation: float = 0.2, test: float = 0.2, seed: int = 0) -> Split:
    """Parts rows at random into `train`, `validation` and `test`, each with its share of every class.

    Parameters
    ----------
    X, y : the inputs and the targets. Data frames and mappings keep their names.
    validation, test : their shares of all rows.
    seed : of the order.

    Examples
    --------
    >>> [len(part.y) for part in induct.split(range(10), range(10))]
    [6, 2, 2]
    """
    whole = checked(X, y)
    if not (validation >= 0 and test >= 0 and validation + test < 1):
        raise InputError(
            f"validation and test are shares that must leave rows to train on, not {validation} and {test}"
        )
    order = shuffled(whole.y, seed)
    ends = np.round(len(order) * np.array([1 - validation - test, 1 - test])).astype(int)
    return Split(*(take(whole, np.sort(rows)) for rows in np.split(order, ends)))


def folds(y: Any, count: int, seed: int) -> list[tuple[Integers, Integers]]:
    """For each fold, the other rows in random order, and its own."""
    if not isinstance(count, int) or not 2 <= count <= len(y):
        raise InputError(f"folds must be a whole number from 2 to the {len(y)} rows, not {excerpt(count)}")
    parts = np.array_split(shuffled(y, seed), count)
    return [(np.concatenate(parts[k + 1 :] + parts[:k]), parts[k]) for k in range(count)]


@checking(seed="natural number")
def shuffled(y: Any, seed: int) -> Integers:
    """Such that any stretch of it has about its share of each class."""
    order = np.random.default_rng(seed).permutation(len(y))
    labels = np.asarray(y)[order]
    if labels.dtype.kind == "f" and (labels % 1 != 0).any():
        return order
    _, classes, counts = np.unique(labels.astype(str), return_inverse=True, return_counts=True)
    ranks = np.empty(len(y))
    ranks[np.argsort(classes, kind="stable")] = np.arange(len(y)) - np.repeat(
        counts.cumsum() - counts, counts
    )
    return (
        order[np.argsort((ranks + 0.5) / counts[classes], kind="stable")]
        if 2 * len(counts) < len(y)
        else order
    )


def checked(X: Any, y: Any) -> Part:
    columns = [*(X.values() if isinstance(X, dict) else [X]), y]
    if unsuited := [given for given in columns if isinstance(given, str) or not isinstance(given, Sized)]:
        raise InputError(f"X and y must hold a value for each row, not {excerpt(unsuited[0])}")
    if len(lengths := set(map(len, columns))) > 1:
        raise InputError(f"X must have one row for each value of y, but the lengths are {sorted(lengths)}")
    return Part(X, y)


def take(part: Part, rows: Integers) -> Part:
    """Data frames and mappings keep their names."""

    def of(data: Any) -> Any:
        if isinstance(data, dict):
            return {name: of(column) for name, column in data.items()}
        return data.iloc[rows] if hasattr(data, "iloc") else np.asarray(data)[rows]

    return Part(*map(of, part))
