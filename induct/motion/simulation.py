"""Follows equations of motion from a start, with SciPy's LSODA, which changes its method where they are stiff."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from scipy.integrate import LSODA

from induct.language.program import Program
from induct.language.types import Floats
from induct.laws.formula import Input, literally
from induct.laws.stack import Stack

Driver = Callable[[Floats], Floats]


class Simulator:
    def __init__(self, rates: Sequence[Program], is_discrete: bool, scales: Floats) -> None:
        inputs = [Input(v.index, False) for v in rates[0].space.inputs]
        self._stack = Stack(literally(rate.term, inputs) for rate in rates)
        self.is_discrete, self.scales = is_discrete, scales

    @np.errstate(all="ignore")
    def follow(
        self, start: Floats, times: Floats, drivers: Sequence[Driver], tolerance: float, most_steps: int
    ) -> tuple[Floats, bool]:
        """The states at each time, NaN from where they cannot be followed; and whether that is since they ran away."""

        def rates(time: float, states: Floats) -> Floats:
            row = np.array([*states, *(driver(np.asarray(time)) for driver in drivers)], float)
            return self._stack.each(row[:, None])[:, 0]

        def is_lost(states: Floats) -> bool:
            return not (np.abs(states) < 1e100 * self.scales).all()

        path, done = np.full((len(times), len(start)), np.nan), 1
        path[0] = start
        if self.is_discrete or len(times) < 2:
            for row in range(1, len(times)):
                if is_lost(following := rates(times[row - 1], path[row - 1])):
                    return path, True
                path[row] = following
            return path, False
        longest = np.abs(np.diff(times)).max() if drivers else np.inf  # or it might step over a pulse
        solver = LSODA(
            rates,
            times[0],
            start,
            times[-1],
            rtol=tolerance,
            atol=1e-3 * tolerance * self.scales,
            max_step=longest,
        )
        with warnings.catch_warnings(action="ignore"):
            for _ in range(most_steps):
                solver.step()
                if solver.status == "failed" or is_lost(solver.y) or solver.t == solver.t_old:
                    return path, True
                if (
                    reached := int(
                        np.searchsorted(solver.direction * times, solver.direction * solver.t, "right")
                    )
                ) > done:
                    path[done:reached], done = solver.dense_output()(times[done:reached]).T, reached
                if solver.status == "finished":
                    break
        return path, bool((np.abs(solver.y) > 1e3 * self.scales).any()) and done < len(times)
