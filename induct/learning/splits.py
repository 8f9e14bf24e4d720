"""Parts rows at random into those to learn from and those to judge by."""

from typing import Any, NamedTuple

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.types import Integers


class Part(NamedTuple):
    X: Any
    y: Any


class Split(NamedTuple):
    train: Part
    validation: Part
    test: Part


def split(X: Any, y: Any, validation: float = 0.2, test: float = 0.2, seed: int = 0) -> Split:
    """The shares are of all rows. Each class is spread evenly over the parts."""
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
    if len(lengths := {*(map(len, X.values()) if isinstance(X, dict) else [len(X)]), len(y)}) > 1:
        raise InputError(f"X must have one row for each value of y, but the lengths are {sorted(lengths)}")
    return Part(X, y)


def take(part: Part, rows: Integers) -> Part:
    """Data frames and mappings keep their names."""

    def of(data: Any) -> Any:
        if isinstance(data, dict):
            return {name: of(column) for name, column in data.items()}
        return data.iloc[rows] if hasattr(data, "iloc") else np.asarray(data)[rows]

    return Part(*map(of, part))
