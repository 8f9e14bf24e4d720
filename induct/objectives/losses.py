"""What a wrong prediction costs, and how much that counts against the length of a program."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any, cast

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.types import Floats

LossFunction = Callable[[Any, Any], Any]  # of the predicted and the actual value
LossLike = str | LossFunction | None

HUBER_BEND = 1.345  # standard deviations; it keeps 95% of least squares' efficiency on Gaussian noise
_ALIASES = {"0_1": "zero_one", "mse": "squared", "l2": "squared", "mae": "absolute", "l1": "absolute"}


def squared(predicted: Any, actual: Any) -> Any:
    return (predicted - actual) ** 2


def absolute(predicted: Any, actual: Any) -> Any:
    return abs(predicted - actual)


def huber(predicted: Any, actual: Any, spread: float = 1.0) -> Any:
    """Squared for errors near the spread or below it, and absolute beyond."""
    error = abs(predicted - actual)
    near = np.minimum(error, HUBER_BEND * spread)
    return near * (2 * error - near)


def zero_one(predicted: Any, actual: Any) -> Any:
    return predicted != actual


def cross_entropy(predicted: Any, actual: Any) -> Any:
    """In bits. `predicted` has a score for each class in its last axis, and `actual` is a class's place."""
    own = np.take_along_axis(predicted, np.asarray(actual)[..., None], axis=-1)[..., 0]
    top = predicted.max(axis=-1)
    return (np.log(np.exp(predicted - top[..., None]).sum(axis=-1)) + top - own) / math.log(2)


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


NAMED: dict[str, LossFunction] = {f.__name__: f for f in (squared, absolute, huber, zero_one, cross_entropy)}


@dataclass(frozen=True)
class Objective:
    """The best program has the least `occam` times its own bits, plus the bits of its loss."""

    loss: LossFunction | None = None  # None leaves it to the kind of problem
    occam: float = 1.0

    @property
    def is_for_classes(self) -> bool:
        return self.loss in (zero_one, cross_entropy)

    @property
    def is_users(self) -> bool:
        return self.loss is not None and self.loss not in NAMED.values()

    def losses(self, predicted: Any, actual: Any) -> Floats:
        """On two columns, whether the user's function takes columns or only single values."""
        assert self.loss
        losses = np.empty(())
        with suppress(Exception):  # such as an `if` on a column
            losses = np.asarray(self.loss(predicted, actual), float) if actual.dtype != object else losses
        try:
            if losses.shape != np.shape(actual):
                losses = np.fromiter(map(self.loss, predicted.tolist(), actual.tolist()), float)
        except Exception as error:  # a user's function may raise anything
            raise InputError(f"the loss failed: {type(error).__name__}: {error}") from error
        return losses


def read_objective(loss: LossLike = None, occam: float = 1.0) -> Objective:
    if not isinstance(cast(object, occam), Real) or not 0 < occam < math.inf:
        raise InputError(f"occam must be a positive number, not {excerpt(occam)}")
    if loss is not None and not callable(loss):
        name = str(loss).strip().lower().replace("-", "_").replace(" ", "_")
        if (name := _ALIASES.get(name, name)) not in NAMED:
            raise InputError(f"the loss {excerpt(loss)} is neither a function nor one of {', '.join(NAMED)}")
        loss = NAMED[name]
    return Objective(loss, float(occam))
