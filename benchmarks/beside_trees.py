"""Five-fold accuracy and model size on the tables that scikit-learn ships, beside a decision tree of depth 3."""

import time

import numpy as np
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold, cross_validate, train_test_split
from sklearn.tree import DecisionTreeClassifier

from induct.sklearn import InductClassifier

# Folds in the order of the rows, and then four shuffles.
SPLITS = [StratifiedKFold(5), *(StratifiedKFold(5, shuffle=True, random_state=seed) for seed in range(4))]


def size(model):
    """A tree as induct would write it: a split is a choice, a comparison, an input and a number."""
    if isinstance(model, InductClassifier):
        return model.program_.size
    return 4 * (model.tree_.node_count - model.get_n_leaves()) + model.get_n_leaves()


def summary(model, X, y):
    runs = [cross_validate(model, X, y, cv=split, return_estimator=True) for split in SPLITS]
    scores = [run["test_score"].mean() for run in runs]
    sizes = [size(fitted) for run in runs for fitted in run["estimator"]]
    slowest = max(run["fit_time"].max() for run in runs)
    each = " ".join(f"{score:.3f}" for score in scores)
    return f"{np.mean(scores):.1%} ({each}), size {np.mean(sizes):.1f}, at most {slowest:.2f} s a fold"


if __name__ == "__main__":
    for name in ("iris", "wine", "breast_cancer"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        print(f"{name}: induct {summary(InductClassifier(seconds=10), X, y)}", flush=True)
        print(
            f"{name}: tree   {summary(DecisionTreeClassifier(max_depth=3, random_state=0), X, y)}", flush=True
        )

    X, unseen_X, y, unseen_y = train_test_split(*datasets.load_digits(return_X_y=True), random_state=0)
    start = time.perf_counter()
    model = InductClassifier(seconds=120).fit(X, y)
    seconds = time.perf_counter() - start
    print(
        f"digits: {model.score(unseen_X, unseen_y):.1%} of unseen images, size {size(model)}, {seconds:.1f} s"
    )
