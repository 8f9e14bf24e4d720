"""How sure a classifier is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from induct.language.program import Program
from induct.language.terms import Call, Constant, subterms
from induct.language.types import Floats, Integers, Value
from induct.objectives.losses import softmax


def class_chances(
    program: Program, labels: list[Value], confusion: Integers, inputs: Sequence[Any]
) -> Floats:
    """The softmax of its scores; or for rules, how the rows that got the same answer were labelled.

    Where it is undefined, they are the shares of the classes among all rows.
    """
    columns = [np.atleast_1d(column) for column in inputs]
    predicted = program(*columns)
    chances = np.tile(confusion.sum(axis=1) / confusion.sum(), (len(predicted), 1))
    scores = {
        part.operands[0].value: replace(program, term=part.operands[1])(*columns)
        for part in subterms(program.term)
        if isinstance(part, Call) and part.operator.name == "score" and isinstance(part.operands[0], Constant)
    }
    for place, label in enumerate(labels):
        rows = predicted == label
        if len(scores) == len(labels):
            chances[rows] = softmax(np.column_stack([scores[other][rows] for other in labels]))
        else:
            counts = confusion[:, place] + 0.5
            counts[place] = max(counts[place], np.delete(counts, place).max(initial=0) + 0.5)
            chances[rows] = counts / counts.sum()
    return chances if np.ndim(inputs[0]) else chances[0]
