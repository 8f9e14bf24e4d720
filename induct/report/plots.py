"""Draws a law's fit, its residuals and the frontier."""

import os
import warnings
from typing import Any

import numpy as np

from induct.errors import InputError, needs_extra
from induct.language.terms import variables
from induct.report.result import Result

_MOST_POINTS = 5000
_DATA, _LAW = "#4477aa", "#cc3311"


def new_figure() -> Any:
    with needs_extra("plot"):
        from matplotlib.figure import Figure
    return Figure(figsize=(13, 4.2), layout="constrained")


def plot(result: Result, path: str | os.PathLike[str] | None = None) -> Any:
    if result.measured is None or result.best is None:
        raise InputError("only the result of a fit can be plotted")
    figure, data, best = new_figure(), result.measured.data, result.best
    fit, residuals, frontier = figure.subplots(1, 3)
    some = slice(None, None, len(data.y) // _MOST_POINTS + 1)
    columns, y = [column[some] for column in data.columns], data.y[some]
    predicted = best(*columns)
    used = [v.index for v in variables(best.term)] or [0]
    x, label = (
        (columns[used[0]], data.names[used[0]]) if len(used) == 1 else (predicted, f"predicted {data.target}")
    )
    grid = (np.geomspace if _is_wide(x) else np.linspace)(x.min(), x.max(), 400)
    dots = {"s": 18 if len(y) < 200 else 4, "color": _DATA}

    fit.scatter(x, y, **dots)
    fit.plot(grid, best(*[grid] * len(columns)) if len(used) == 1 else grid, color=_LAW)
    _label(fit, "Fit", label, data.target)
    fit.set(yscale="log" if _is_wide(y) else "linear")
    is_relative = result.measured.noise == "relative" and (predicted != 0).all()
    residuals.scatter(x, (y - predicted) / (np.abs(predicted) if is_relative else 1), **dots)
    residuals.axhline(0, color=_LAW)
    _label(residuals, "Residuals", label, "relative error" if is_relative else "measured - predicted")
    for axes in (fit, residuals):
        axes.set(xscale="log" if _is_wide(x) else "linear")

    floor = 1e-16 * np.abs(y).max() + 1e-300
    frontier.step(
        [p.size for p in result.frontier],
        [p.error + floor for p in result.frontier],
        "o-",
        where="post",
        color=_DATA,
    )
    frontier.plot(best.size, result.measured.error + floor, "*", markersize=16, color=_LAW, label="chosen")
    _label(frontier, "Frontier", "size", "root mean squared error")
    frontier.set(yscale="log")
    frontier.legend()
    figure.suptitle(f"{data.target} = {result.formula}", parse_math=False, wrap=True)
    if path is not None:
        try:
            with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
                figure.savefig(path, dpi=110)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot write {path}: {getattr(error, 'strerror', error)}") from None
    return figure


def _is_wide(values: np.ndarray) -> bool:
    return bool(values.min() > 0 and values.max() > 50 * values.min())


def _label(axes: Any, title: str, x: str, y: str) -> None:
    axes.set_title(title)
    axes.set_xlabel(x, parse_math=False)
    axes.set_ylabel(y, parse_math=False)
