"""Choosing a class: by a test, or by the highest score."""

from dataclasses import replace
from operator import add
from typing import Any

import numpy as np

from induct.language.library.logic import IF_ELSE
from induct.language.operators import Operator
from induct.language.terms import Call, Term
from induct.language.types import LABEL, NUMBER, Type

SCORES = Type("scores")  # (class, score) pairs


def scored(term: Term) -> list[tuple[Term, ...]]:
    """The (class, score) pairs of a term of type SCORES."""
    assert isinstance(term, Call)
    return [term.operands] if term.operator.role == "score" else [p for o in term.operands for p in scored(o)]


def argmax(scores: Any) -> Any:
    """The class with the highest score, or NaN where a score is not finite."""
    labels, values = zip(*scores, strict=True)
    table = np.array(np.broadcast_arrays(*values), float)
    best = np.stack([np.asarray(label, object) for label in labels])[table.argmax(axis=0), ...]
    return np.where(np.isfinite(table).all(axis=0), best, np.nan)


def _pair(label: Any, score: Any) -> Any:
    return ((label, score),)


OPERATORS = (
    replace(IF_ELSE.on(LABEL), name="class_if"),
    Operator(
        "score", (LABEL, NUMBER), SCORES, _pair, floats=_pair, role="score",
        python="[({0}, {1})]", sympy=lambda s, label, score: s.Tuple(s.Tuple(label, score)),
    ),
    Operator("more_scores", (SCORES, SCORES), SCORES, add, floats=add, python="{0} + {1}", sympy=lambda _, a, b: a + b),
    Operator(
        "argmax", (SCORES,), LABEL, lambda scores: max(scores, key=lambda pair: pair[1])[0], floats=argmax,
        role="argmax", python="max({0}, key=lambda pair: pair[1])[0]", numpy="argmax({0})",
    ),
)  # fmt: skip
