"""The reward task: a user's function judges each program."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from induct.bank.bottom_up import BottomUp
from induct.bank.local_search import LocalSearch, LocalTuning
from induct.driver.stops import Stop
from induct.errors import InputError, UndefinedError, excerpt
from induct.language.floats import RoundedFloats
from induct.language.program import Program
from induct.language.terms import Term
from induct.report.record import front_of
from induct.report.result import Result


class RewardTask(LocalSearch[Result]):
    def __init__(
        self,
        reward: Callable[[Program], Any],
        bottom_up: BottomUp,
        enough: float,
        occam: float,
        tuning: LocalTuning,
    ) -> None:
        super().__init__(bottom_up, tuning, -enough)
        self.reward, self.occam, self.in_floats = (
            reward,
            occam,
            isinstance(self.bank.arithmetic, RoundedFloats),
        )

    def error(self, term: Term) -> float:
        try:
            with np.errstate(all="ignore"):
                value = self.reward(self.program(term))
        except (UndefinedError, ArithmeticError):
            return math.inf
        if not isinstance(value, Real | np.bool_ | None):
            raise InputError(f"the reward must be one number, not {excerpt(value)}")
        return math.inf if value is None else -float(value)

    def bits(self, term: Term, error: float) -> tuple[float, float]:
        return self.occam * term.size, error

    def conclude(self, stop: Stop) -> Result:
        if (best := self.archive.best) is None:
            return Result(None, "none", stop, notes=["No program had a reward."])
        frontier = front_of(self.archive, self.program)
        return Result(
            self.program(best.term), "approximate", stop, frontier=frontier, reward=0.0 - best.error
        )
