"""Turns the models of a search for classes into a Result."""

import numpy as np

from induct.classes.boundaries import Boxed
from induct.classes.task import ClassSearch
from induct.driver.stops import Reason, Stop
from induct.driver.verdicts import ENOUGH_EVIDENCE, Verdict
from induct.language import catalog
from induct.language.grammar import Space
from induct.language.program import Program
from induct.language.terms import Term
from induct.language.types import BOOL, NUMBER, Integers
from induct.measurements import Observations
from induct.report.record import Boundaries, Classified, FrontierPoint, falling
from induct.report.result import Result

_LEAST_GAIN = 4.0  # bits over naming the commonest class
_MOST_POINTS = 24
_MOST_BOXED_VALUES = 100_000
_AFFIRMING = ("yes", "y", "true", "1", "+", "positive")


def class_result(data: Observations, search: ClassSearch, reason: Reason) -> Result:
    def program(term: Term) -> Program:
        return Program(term, search.space, in_floats=True)

    chosen, gain = program(search.best.term), search.constant.bits - search.best.bits
    predicted = predicted_places(chosen, data)
    is_flawless = (predicted == data.y).all() and 1 < len(data.labels) <= max(2, len(data.y) / 2)
    verdict: Verdict = "approximate" if gain > _LEAST_GAIN else "none"
    if is_flawless:
        verdict = "exact" if gain > ENOUGH_EVIDENCE + _LEAST_GAIN else "tentative"
    elif verdict == "none":
        chosen = program(search.constant.term)
        predicted = predicted_places(chosen, data)
    count, wrong = len(data.labels), predicted != data.y
    # A row on which it is undefined is a mistake, and is counted under the next class.
    cells = data.y * count + np.where(predicted < 0, (data.y + 1) % count, predicted)
    by_size = {
        model.term.size: model.term
        for model in sorted([*search.models, search.constant], key=lambda m: -m.bits)
    }
    others = [program(by_size[size]) for size in sorted(by_size)[:: len(by_size) // _MOST_POINTS + 1]]
    points = [
        FrontierPoint(p, float(np.mean(predicted_places(p, search.data) != search.data.y))) for p in others
    ]
    return Result(
        best=chosen,
        verdict=verdict,
        stop=Stop(reason, 0, search.budget.candidates, search.budget.elapsed),
        evidence=gain,
        frontier=falling(points, FrontierPoint(chosen, float(wrong.mean()))),
        notes=list(data.notes),
        classified=Classified(
            data.target, data.labels, np.bincount(cells, minlength=count**2).reshape(count, count).tolist(),
            data.places[wrong].tolist(), data.place_word, _boundaries(data, search.space), data,
        ),
    )  # fmt: skip


def predicted_places(program: Program, data: Observations) -> Integers:
    predicted, places = program(*data.columns), np.full(len(data.y), -1)
    for place, label in enumerate(data.labels):
        places[predicted == label] = place
    return places


def _boundaries(data: Observations, space: Space) -> Boundaries | None:
    """Of two classes, where a box holds one of them: the one that means yes, or else the rarer."""
    is_small = len(data.y) * len(data.names) <= _MOST_BOXED_VALUES
    if len(data.labels) != 2 or not is_small or any(v.type != NUMBER for v in space.inputs):
        return None
    points, tests = np.column_stack(data.columns), catalog.grammar("classes").space(space.inputs, BOOL)
    for k in sorted(
        (1, 0), key=lambda k: (str(data.labels[k]).lower() not in _AFFIRMING, (data.y == k).sum())
    ):
        if (boxed := Boxed(space.inputs, points, data.y == k)).exists:
            general, is_all = boxed.general()
            specific, *others = (
                Program(term, tests, in_floats=True) for term in (boxed.specific(), *general)
            )
            return Boundaries(data.labels[k], specific, others, is_all)
    return None
