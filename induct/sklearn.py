"""induct as scikit-learn estimators. After `fit`, `program_` is the formula and `result_` the whole result."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np

from induct.api.tables import classify, fit
from induct.errors import needs_extra
from induct.language.catalog import GrammarLike
from induct.objectives.losses import LossLike

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def _search(self, search: Any, X: Any, y: Any) -> Self:
        options = self.get_params()
        seed = options.pop("random_state") or 0
        table = (
            dict(zip(self.feature_names_in_, X.T, strict=True)) if hasattr(self, "feature_names_in_") else X
        )
        self.result_ = search(table, y, seed=seed, **options)
        self.program_ = self.result_.best
        return self

    def _columns(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=np.float64).T


class InductRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Finds a formula for y. The parameters are those of `induct.fit`."""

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
        loss: LossLike = None,
        occam: float = 1.0,
    ) -> None:
        self.seconds = seconds
        self.threads = threads
        self.max_size = max_size
        self.operators = operators
        self.units = units
        self.guess = guess
        self.form = form
        self.random_state = random_state
        self.loss = loss
        self.occam = occam

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=np.float64)
        return self._search(fit, X, y.astype(float))

    def predict(self, X: Any) -> Any:
        columns = self._columns(X)
        return self.program_(*columns)


class InductClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Finds a rule for the class y. The parameters are those of `induct.classify`."""

    def __init__(
        self,
        seconds: float = 10,
        threads: int | None = None,
        max_size: int | None = None,
        grammar: GrammarLike | None = None,
        loss: LossLike = None,
        occam: float = 1.0,
        random_state: int | None = 0,
    ) -> None:
        self.seconds = seconds
        self.threads = threads
        self.max_size = max_size
        self.grammar = grammar
        self.loss = loss
        self.occam = occam
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        return self._search(classify, X, y)

    def predict(self, X: Any) -> Any:
        places = self.predict_proba(X).argmax(axis=1)
        return self.classes_[places]

    def predict_proba(self, X: Any) -> Any:
        columns = self._columns(X)
        return self.result_.probabilities(*columns)
