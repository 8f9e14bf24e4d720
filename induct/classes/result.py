"""Judges the classifier that a search chose on every row of the table."""

from dataclasses import replace

import numpy as np

from induct.classes.boundaries import Boundaries, Boxed
from induct.classes.classified import Classified
from induct.driver.verdicts import verdict
from induct.language.program import Program
from induct.language.types import NUMBER, Integers
from induct.measurements import Observations
from induct.report.record import FrontierPoint, falling
from induct.report.result import Result

_MOST_POINTS = 24
_MOST_BOXED_VALUES = 100_000
_MOST_BOXED_INPUTS = 64  # the smallest box has a test for each
_AFFIRMING = ("yes", "y", "true", "1", "+", "positive")


def class_result(searched: Result, data: Observations, constant: Program) -> Result:
    """`searched` is the result on the rows that were searched."""
    best, count = searched.best or constant, len(data.labels)
    predicted = predicted_places(best, data)
    is_flawless = (predicted == data.y).all() and 1 < count <= max(2, len(data.y) / 2)
    word = verdict(is_flawless, searched.evidence, searched.weight)
    if word == "none":
        searched = replace(searched, weight=0.0, alternatives=[])
        best, predicted = constant, predicted_places(constant, data)
    wrong, points = predicted != data.y, searched.frontier
    # A row on which it is undefined is a mistake, and is counted under the next class.
    cells = data.y * count + np.where(predicted < 0, (data.y + 1) % count, predicted)
    return replace(
        searched, best=best, verdict=word, notes=list(data.notes),
        frontier=falling(points[:: len(points) // _MOST_POINTS + 1], FrontierPoint(best, float(wrong.mean()))),
        classified=Classified(
            data.target, data.labels, np.bincount(cells, minlength=count**2).reshape(count, count).tolist(),
            data.places[wrong].tolist(), data.place_word, _boundaries(data), data,
        ),
    )  # fmt: skip


def predicted_places(program: Program, data: Observations) -> Integers:
    predicted, places = program(*data.columns), np.full(len(data.y), -1)
    for place, label in enumerate(data.labels):
        places[predicted == label] = place
    return places


def _boundaries(data: Observations) -> Boundaries | None:
    """Of two classes, where a box holds one of them: the one that means yes, or else the rarer."""
    is_small = len(data.y) * len(data.names) <= _MOST_BOXED_VALUES and len(data.names) <= _MOST_BOXED_INPUTS
    if len(data.labels) != 2 or not is_small or any(v.type != NUMBER for v in data.inputs):
        return None
    points = np.column_stack(data.columns)
    for k in sorted(
        (1, 0), key=lambda k: (str(data.labels[k]).lower() not in _AFFIRMING, (data.y == k).sum())
    ):
        if (boxed := Boxed(data.inputs, points, data.y == k)).exists:
            return boxed.boundaries(data.labels[k])
    return None
