"""Chooses a polynomial's degree by cross-validation."""

import math

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.algebra.least_squares import least_squares
from induct.errors import InputError
from induct.language.types import Floats

_FOLDS = 5
_MOST_TERMS = 220
_MOST_DEGREE = 10
_MOST_ROWS = 3000


def best_degree(X: Floats, y: Floats) -> int:
    """The rows must be in random order."""
    X, y = X[:_MOST_ROWS], y[:_MOST_ROWS]
    folds = np.arange(len(y)) % _FOLDS
    errors = {}
    for degree in range(1, _MOST_DEGREE + 1):
        if math.comb(X.shape[1] + degree, degree) > min(_MOST_TERMS, 0.75 * len(y)):
            break
        try:
            misses = [
                least_squares(X[folds != k], y[folds != k], degree)(*X[folds == k].T) - y[folds == k]
                for k in np.unique(folds)
            ]
        except (InputError, *NUMERICAL_FAILURES):
            break
        errors[degree] = (
            np.nan_to_num(root_mean_square(np.concatenate(misses)), nan=np.inf) + 1e-12 * np.abs(y).max()
        )
        if degree > min(errors, key=errors.__getitem__) + 1:
            break
    return next((degree for degree, error in errors.items() if error <= 1.01 * min(errors.values())), 1)


def root_mean_square(values: Floats) -> float:
    size = float(np.abs(values).max()) or 1.0
    return size * float(np.sqrt(np.mean((values / size) ** 2)))
