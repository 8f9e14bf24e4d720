"""Draws a law over its data, and its residuals."""

from typing import Any

import numpy as np

from induct.language.program import Program
from induct.language.terms import variables
from induct.measurements import Measurements
from induct.report.plots import DATA, MODEL, MOST_POINTS, Panel, is_wide, label_axes


def law_panels(best: Program, data: Measurements, is_relative: bool) -> list[Panel]:
    some = slice(None, None, len(data.y) // MOST_POINTS + 1)
    columns, y = [column[some] for column in data.columns], data.y[some]
    predicted = best(*columns)
    used = [v.index for v in variables(best.term)] or [0]
    x, label = (
        (columns[used[0]], data.names[used[0]]) if len(used) == 1 else (predicted, f"predicted {data.target}")
    )
    dots, scale = {"s": 18 if len(y) < 200 else 4, "color": DATA}, "log" if is_wide(x) else "linear"
    is_relative = is_relative and (predicted != 0).all()

    def fit(axes: Any) -> None:
        grid = (np.geomspace if is_wide(x) else np.linspace)(x.min(), x.max(), 400)
        axes.scatter(x, y, **dots)
        axes.plot(grid, best(*[grid] * len(columns)) if len(used) == 1 else grid, color=MODEL)
        label_axes(axes, "Fit", label, data.target)
        axes.set(xscale=scale, yscale="log" if is_wide(y) else "linear")

    def residuals(axes: Any) -> None:
        axes.scatter(x, (y - predicted) / (np.abs(predicted) if is_relative else 1), **dots)
        axes.axhline(0, color=MODEL)
        label_axes(axes, "Residuals", label, "relative error" if is_relative else "measured - predicted")
        axes.set(xscale=scale)

    return [fit, residuals]
