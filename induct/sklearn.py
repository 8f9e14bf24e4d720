"""induct as a scikit-learn estimator."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np

from induct.api import fit
from induct.errors import needs_extra

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, RegressorMixin
    from sklearn.utils.validation import check_is_fitted, validate_data


class InductRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Finds a formula for y. The parameters are those of `induct.fit`.

    After `fit`, `program_` is the formula and `result_` is the whole result.
    """

    def __init__(
        self,
        seconds: float = 10,
        threads: int | None = None,
        max_size: int | None = None,
        operators: Collection[str] | None = None,
        units: Any = None,
        guess: str | None = None,
        form: str | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.seconds = seconds
        self.threads = threads
        self.max_size = max_size
        self.operators = operators
        self.units = units
        self.guess = guess
        self.form = form
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=np.float64)
        options = self.get_params()
        seed = options.pop("random_state") or 0
        table = (
            dict(zip(self.feature_names_in_, X.T, strict=True)) if hasattr(self, "feature_names_in_") else X
        )
        self.result_ = fit(table, y.astype(float), seed=seed, **options)
        self.program_ = self.result_.best
        return self

    def predict(self, X: Any) -> Any:
        check_is_fitted(self)
        assert self.program_
        return self.program_(*validate_data(self, X, reset=False, dtype=np.float64).T)
