"""Equations of motion as users hold them: to simulate, and to draw against the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.program import Program
from induct.language.sources import Source
from induct.language.types import Floats
from induct.laws.measured import Estimate
from induct.names import find_column, matches, stem
from induct.report.joint import COLOURS, Joint, legend
from induct.report.plots import MOST_POINTS, Panel, label_axes
from induct.report.result import Result
from induct.sections.data import named
from induct.series import Series

_TOLERANCE = 1e-10
_MOST_STEPS = 1_000_000
_MOST_RUNS = 6  # in a plot
_POINTS = 1500


@dataclass(frozen=True)
class Motion(Joint):
    """The `equations` of a flow or a map, by state. For the second `order`, the hidden states follow the measured.

    `forms` are the same with the names of the `constants`. By state, `noise` is the standard deviation of a reading,
    and `disturbance` that of what moves the state itself in a typical `step`. Simulated from each run's start,
    the equations follow the data with that `r_squared`.
    """

    time: str
    clock: Source
    order: int
    is_discrete: bool
    step: float
    scales: list[float]
    equations: dict[str, Program]
    forms: dict[str, str]
    constants: list[Estimate]
    noise: dict[str, float]
    disturbance: dict[str, float]
    rows: int
    r_squared: float
    data: Any = None  # the series and its smoothed states; it is not saved

    @property
    def programs(self) -> dict[str, Program]:
        return {self.left_side(state): program for state, program in self.equations.items()}

    @property
    def has_data(self) -> bool:
        return self.data is not None

    def left_side(self, state: str) -> str:
        states, count = list(self.equations), len(self.equations) // self.order
        name = stem(state if self.is_discrete else states[states.index(state) % count])
        if self.is_discrete:
            return f"next {name}"
        name = name if len(name) < 3 else f"({name})"
        return f"d{name}/dt" if states.index(state) < count else f"d²{name}/dt²"

    def summary(self) -> dict[str, Any]:
        own = named(self, "time order is_discrete equations forms noise disturbance rows r_squared")
        return own | {"constants": list(map(vars, self.constants))}

    def simulate(self, start: Any, times: Any, inputs: Mapping[str, Any] | None = None) -> Floats:
        from induct.motion.track import interpolated

        states, given = list(self.equations), dict(inputs or {})
        if hasattr(start, "keys"):
            names = list(map(str, start.keys()))
            start = [
                start[list(start.keys())[find_column(state, names)]] if matches(state, names) else None
                for state in states
            ]
        start = _numbers(start, f"start must be a number for each of {', '.join(states)}", len(states))
        times = _numbers(times, "times must be a list of numbers", None, self.clock)
        if not len(times) or not (
            (np.diff(times) > 0).all() or ((np.diff(times) < 0).all() and not self.is_discrete)
        ):
            raise InputError("times must be in order, with none repeated; the first is that of the start")
        drivers: list[Any] = []
        for name in self.inputs[len(states) :]:
            if name == self.time or not any(name == v.name for p in self.equations.values() for v in p.used):
                drivers.append(lambda time: time)
            elif name not in given:
                raise InputError(
                    f"the equations need the input {excerpt(name)}: a function of time, a number, or one for each time"
                )
            elif callable(given[name]):
                drivers.append(lambda time, function=given[name]: function(float(time)))
            else:
                values = given[name] if np.ndim(given[name]) else [given[name]] * len(times)
                values = _numbers(
                    values, f"the input {excerpt(name)} must have a number for each time", len(times)
                )
                drivers.append(interpolated(np.sort(times), values[np.argsort(times)]))
        if unknown := [name for name in given if name not in self.inputs[len(states) :]]:
            raise InputError(f"the equations have no input {excerpt(unknown[0])}")
        return self.follow(start, times, drivers)[0]

    def follow(
        self, start: Floats, times: Floats, drivers: Sequence[Any], tolerance: float = _TOLERANCE,
        most_steps: int = _MOST_STEPS,
    ) -> tuple[Floats, bool]:  # fmt: skip
        from induct.motion.simulation import Simulator

        simulator = Simulator(list(self.equations.values()), self.is_discrete, np.array(self.scales))
        if not self.is_discrete:
            return simulator.follow(start, times, drivers, tolerance, most_steps)
        steps = np.round((times - times[0]) / self.step).astype(int)
        if (np.diff(steps) < 1).any() or steps[-1] > _MOST_STEPS:
            raise InputError(f"this map takes steps of {self.step:g}, and at most {_MOST_STEPS:,} of them")
        every = np.interp(np.arange(steps[-1] + 1), steps, times)
        path, is_lost = simulator.follow(start, every, drivers, tolerance, most_steps)
        return path[steps], is_lost

    def panels(self, result: Result) -> Sequence[Panel]:
        from induct.motion.track import interpolated

        series: Series = self.data[0]
        runs, names = [], list(self.equations)
        for rows in [rows for rows in series.rows_by_run if len(rows) > 1][:_MOST_RUNS]:
            times = series.times[rows]
            fine = times if self.is_discrete else np.linspace(times[0], times[-1], max(_POINTS, len(rows)))
            drivers = [interpolated(times, column) for column in series.driven[rows].T]
            path = self.follow(self.data[1][rows[0]], fine, drivers, 1e-9, 50_000)[0]
            # A hidden state has no readings, so the fit's own values stand in for them.
            readings = np.hstack([series.values[rows], self.data[1][rows, len(series.states) :]])
            runs.append((times, readings, fine, path))
        some = slice(None, None, len(series) // MOST_POINTS + 1)

        def draw(
            axes: Any, data: tuple[Floats, Floats], model: tuple[Floats, Floats], colour: int, label: str = ""
        ) -> None:
            style = {"color": COLOURS[colour % len(COLOURS)], "markersize": 3}
            axes.plot(data[0][some], data[1][some], "o", alpha=0.5, **style)
            axes.plot(
                *model, "x" if self.is_discrete and not label else "-", linewidth=1, label=label, **style
            )

        def limited(axes: Any, values: Floats, axis: str) -> None:
            """A simulation that runs away must not squeeze the data."""
            low, high, (least, most) = np.nanmin(values), np.nanmax(values), getattr(axes, f"get_{axis}lim")()
            if (span := high - low) > 0:
                axes.set(**{f"{axis}lim": (max(least, low - span / 2), min(most, high + span / 2))})

        def course(axes: Any) -> None:
            for number, (times, readings, fine, path) in enumerate(runs):
                for i, v in enumerate(series.states):
                    draw(axes, (times, readings[:, i]), (fine, path[:, i]), i, "_" if number else v.name)
            limited(axes, series.values, "y")
            label_axes(axes, "Simulation and data", self.time, "")
            legend(axes)

        def phases(i: int, j: int, axes: Any) -> None:
            for number, (_, readings, _, path) in enumerate(runs):
                draw(axes, (readings[:, i], readings[:, j]), (path[:, i], path[:, j]), number)
            for axis, state in (("x", i), ("y", j)):
                limited(axes, self.data[1][:, state], axis)
            label_axes(axes, "Phase plane", names[i], names[j])

        def phase_line(axes: Any) -> None:
            rate = self.equations[names[0]]
            for number, (times, readings, _, _) in enumerate(runs):
                x = readings[:, 0]
                data = (
                    (x[:-1], x[1:])
                    if self.is_discrete
                    else ((x[:-1] + x[1:]) / 2, np.diff(x) / np.diff(times))
                )
                draw(axes, data, (x[:0], x[:0]), number)
            grid = np.linspace(np.nanmin(series.values), np.nanmax(series.values), 300)
            axes.plot(grid, rate(grid, *series.driven.mean(axis=0)), color=COLOURS[1])
            label_axes(
                axes,
                "Rate, at the mean inputs" if series.drivers else "Rate",
                names[0],
                self.left_side(names[0]),
            )

        pairs = [(0, j) for j in range(1, len(names))][:2] if self.order == 1 else [(0, len(series.states))]
        return [course, *(partial(phases, *pair) for pair in pairs)] if pairs else [course, phase_line]


def _numbers(given: Any, message: str, count: int | None, source: Source = Source()) -> Floats:
    try:
        numbers = np.atleast_1d(np.asarray(source.number(given), float))
    except (TypeError, ValueError):
        raise InputError(message) from None
    if numbers.ndim > 1 or not np.isfinite(numbers).all() or len(numbers) != (count or len(numbers)):
        raise InputError(message)
    return numbers
