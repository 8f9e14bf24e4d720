"""induct as scikit-learn estimators.

After `fit`, `program_` is the formula and `result_` the whole result. Ctrl-C sets both to the best so far, and is
then raised.
"""

from collections.abc import Collection
from numbers import Integral
from typing import Any, Self

import numpy as np

from induct.api.tables import classify, fit
from induct.errors import InputError, needs_extra
from induct.language.catalog import GrammarLike
from induct.language.types import Floats
from induct.objectives.losses import LossLike

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_array, check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def _search(self, search: Any, X: Any, y: Any, weights: Floats | None) -> Self:
        options = self.get_params(deep=False)
        state = options.pop("random_state")
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        names = list(getattr(self, "feature_names_in_", [])) or None  # all are inputs, even one named id
        table = dict(zip(names, X.T, strict=True)) if names else X
        self.result_ = search(table, y, inputs=names, weights=weights, seed=seed, **options)
        self.program_ = self.result_.best
        if self.result_.stop.reason == "interrupted":
            raise KeyboardInterrupt  # or a grid search would score this fit, and go on to the next
        return self

    def _columns(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=np.float64).T


class InductRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Finds a formula for y. The parameters are those of `induct.fit`, with `random_state` for its seed.

    >>> InductRegressor().fit([[1], [2], [3], [4], [5]], [2, 8, 18, 32, 50]).predict([[10]]).tolist()
    [200.0]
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
        random_state: int | np.random.RandomState | None = 0,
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

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, dtype=np.float64)
        return self._search(fit, X, y.astype(float), _weights(sample_weight, len(y)))

    def predict(self, X: Any) -> Any:
        columns = self._columns(X)
        return self.program_(*columns)


class InductClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Finds a rule for the class y. The parameters are those of `induct.classify`, with `random_state` for its seed.

    >>> InductClassifier().fit([[n] for n in range(12)], [0] * 5 + [1] * 7).predict([[1], [9]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        seconds: float = 10,
        threads: int | None = None,
        max_size: int | None = None,
        grammar: GrammarLike | None = None,
        loss: LossLike = None,
        occam: float = 1.0,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.seconds = seconds
        self.threads = threads
        self.max_size = max_size
        self.grammar = grammar
        self.loss = loss
        self.occam = occam
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        weights = _weights(sample_weight, len(y))
        self.classes_ = np.unique(y)
        self._has_weight = np.isin(self.classes_, y if weights is None else y[weights > 0])
        return self._search(classify, X, y, weights)

    def predict(self, X: Any) -> Any:
        places = self.predict_proba(X).argmax(axis=1)
        return self.classes_[places]

    def predict_proba(self, X: Any) -> Any:
        columns = self._columns(X)
        chances = np.zeros((columns.shape[1], len(self.classes_)))
        chances[:, self._has_weight] = self.result_.probabilities(*columns)
        return chances


def _weights(given: Any, rows: int) -> Floats | None:
    """None where all are alike, since any weights would settle that the noise is additive."""
    if given is None:
        return None
    weights = check_array(
        np.full(rows, given) if np.isscalar(given) else given,
        ensure_2d=False,
        dtype=np.float64,
        input_name="sample_weight",
    )
    if weights.shape != (rows,):
        raise InputError(f"sample_weight must have the shape {(rows,)}, not {weights.shape}")
    return None if weights.min() == weights.max() > 0 else weights
