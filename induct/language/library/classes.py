"""Choosing a class: by a test, or by the highest score."""

from dataclasses import replace
from operator import add
from typing import Any

import numpy as np

from induct.language.library.logic import IF_ELSE
from induct.language.operators import Operator
from induct.language.types import LABEL, NUMBER, Type

SCORES = Type("scores")  # (class, score) pairs


def _highest(scores: Any) -> Any:
    labels, values = zip(*scores, strict=True)
    table = np.array(np.broadcast_arrays(*values))
    return np.where(np.isfinite(table).all(axis=0), np.stack(labels)[table.argmax(axis=0), ...], np.nan)


def _pair(label: Any, score: Any) -> Any:
    return ((label, score),)


OPERATORS = (
    replace(IF_ELSE.on(LABEL), name="class_if"),
    Operator(
        "score", (LABEL, NUMBER), SCORES, _pair, floats=_pair,
        python="[({0}, {1})]", sympy=lambda s, label, score: s.Tuple(s.Tuple(label, score)),
    ),
    Operator("more_scores", (SCORES, SCORES), SCORES, add, floats=add, python="{0} + {1}", sympy=lambda _, a, b: a + b),
    Operator(
        "argmax", (SCORES,), LABEL, lambda scores: max(scores, key=lambda pair: pair[1])[0], floats=_highest,
        python="max({0}, key=lambda pair: pair[1])[0]", sympy=lambda s, scores: s.Function("argmax")(*scores),
    ),
)  # fmt: skip
