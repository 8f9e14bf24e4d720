"""Draws a result: what it fits, and its frontier."""

import os
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from induct.errors import InputError, needs_extra
from induct.language.program import Program
from induct.language.sequence_programs import SequenceProgram
from induct.language.terms import Variable, subterms, value_or_none, variables
from induct.language.types import NUMBER
from induct.measurements import Measurements, Observations
from induct.problem import Problem
from induct.report.pictures import saved
from induct.report.record import Boundaries, Record

Target = str | os.PathLike[str] | None

_MOST_POINTS = 5000
_DATA, _LAW = "#4477aa", "#cc3311"
_CLASSES = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#999999")


def new_figure(panels: int = 3) -> Any:
    with needs_extra("plot"):
        from matplotlib.figure import Figure

    return Figure(figsize=(1.6 + 3.8 * panels, 4.2), layout="constrained")


def plot(result: Record, path: Target = None) -> Any:
    if not result.frontier:
        raise InputError("there is no program to plot")
    best, measured, classified, problem = result.best, result.measured, result.classified, result.problem
    if best and measured and measured.data:
        *panels, frontier = (figure := new_figure(3)).subplots(1, 3)
        _law(panels, best, measured.data, measured.noise == "relative")
    elif best and classified and classified.data and any(v.type == NUMBER for v in best.space.inputs):
        axes, frontier = (figure := new_figure(2)).subplots(1, 2)
        _classes(axes, best, classified.data, classified.boundaries)
    elif best and problem and _is_drawable(problem):
        axes, frontier = (figure := new_figure(2)).subplots(1, 2)
        _examples(axes, best, problem)
    elif isinstance(best, SequenceProgram):
        axes, frontier = (figure := new_figure(2)).subplots(1, 2)
        _terms(axes, best)
    else:
        frontier = (figure := new_figure(1)).subplots()
    _frontier(frontier, result)
    name = f"{result.fitted.target} = " if result.fitted else ""
    figure.suptitle(
        textwrap.shorten(f"{name}{result.formula or 'No rule found'}", 200), parse_math=False, wrap=True
    )
    return saved(figure, path)


def plot_curve(name: str, rows: Sequence[tuple[int, float, float, float]], path: Target, axes: Any) -> Any:
    """A row has a place on the axis, the errors on seen and on unseen rows, and the standard error of the last."""
    axes = axes or new_figure(1).subplots()
    x, seen, unseen, spread = np.array(rows).T
    axes.plot(x, seen, "o-", color=_DATA, label="seen rows")
    axes.errorbar(x, unseen, np.minimum(spread, 0.9 * unseen), fmt="o-", color=_LAW, label="unseen rows")
    _label(axes, f"Error by {name}", name, "error")
    axes.set(yscale="log" if _is_wide(unseen[np.isfinite(unseen)]) else "linear")
    axes.legend()
    return saved(axes.figure, path)


def _law(panels: Sequence[Any], best: Program, data: Measurements, is_relative: bool) -> None:
    fit, residuals = panels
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
    is_relative = is_relative and (predicted != 0).all()
    residuals.scatter(x, (y - predicted) / (np.abs(predicted) if is_relative else 1), **dots)
    residuals.axhline(0, color=_LAW)
    _label(residuals, "Residuals", label, "relative error" if is_relative else "measured - predicted")
    for axes in panels:
        axes.set(xscale="log" if _is_wide(x) else "linear")


def _classes(axes: Any, best: Program, data: Observations, boxes: Boundaries | None) -> None:
    """On the two inputs that it uses most. Regions are drawn where it uses no others."""
    uses = Counter(part.index for part in subterms(best.term) if isinstance(part, Variable))
    numeric = sorted((v.index for v in best.space.inputs if v.type == NUMBER), key=lambda i: -uses[i])
    across, up = sorted((numeric * 2)[:2])
    data = data.take(np.arange(0, len(data.y), len(data.y) // _MOST_POINTS + 1))
    for k, label in enumerate(data.labels):
        x, y = (data.columns[i][data.y == k] for i in (across, up))
        name = str(label).replace("$", r"\$").lstrip("_")
        axes.scatter(x, y, s=18, marker="os^Dv"[k % 5], color=_CLASSES[k % 7], label=name, zorder=2)
    x, y = np.meshgrid(*(np.linspace(low, high, 400) for low, high in (axes.get_xlim(), axes.get_ylim())))
    inputs = [{up: y, across: x}.get(i, column[0]) for i, column in enumerate(data.columns)]
    if boxes and len(inputs) == 2:
        verdicts = boxes(*inputs)
        for name, region, shade in (
            ("doubt", verdicts == "doubt", "#eeeebb"),
            ("S", verdicts == "yes", "#bbccee"),
        ):
            axes.contourf(x, y, region, [0.5, 1.5], colors=[shade])
            axes.fill([], [], shade, label=name)
        for box in boxes.general:
            axes.contour(x, y, box(*inputs), [0.5], colors="#777777", linestyles="dashed", linewidths=0.7)
        axes.plot([], [], "--", color="#777777", linewidth=0.7, label="G")
    if uses.keys() <= {across, up} and len(uses):
        predicted = best(*inputs)
        for k, label in enumerate(data.labels):
            if boxes and len(inputs) == 2:
                axes.contour(x, y, predicted == label, [0.5], colors="black", linewidths=0.7)
            else:
                axes.contourf(x, y, predicted == label, [0.5, 1.5], colors=[_CLASSES[k % 7]], alpha=0.15)
    _label(axes, "Classes", data.names[across], data.names[up])
    axes.legend(fontsize="small")


def _is_drawable(problem: Problem) -> bool:
    return problem.output == NUMBER and all(abs(example.output) < 1e300 for example in problem.examples)


def _examples(axes: Any, best: Program, problem: Problem) -> None:
    examples = problem.examples[:_MOST_POINTS]
    places = np.arange(1, len(examples) + 1)
    given = (value_or_none(best.term, example.inputs) for example in examples)
    axes.scatter(places, [float(e.output) for e in examples], s=60, color=_DATA, label="example")
    axes.plot(
        places,
        list(map(_height, given)),
        "x",
        color=_LAW,
        label="program",
    )
    _label(axes, "Fit", "example", "output")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.legend()


def _terms(axes: Any, best: SequenceProgram) -> None:
    places = range(best.first_index, best.first_index + len(best.initial) + 20)
    terms = np.array([_height(best.term_or_none(n)) for n in places])
    axes.plot(places, terms, "o", color=_LAW)
    _label(axes, "Terms", "n", "a(n)")
    axes.set(yscale="log" if _is_wide(terms) else "linear")
    axes.xaxis.get_major_locator().set_params(integer=True)


def _height(value: Any) -> float:
    return np.nan if value is None or abs(value) > 1e300 else float(value)


def _frontier(axes: Any, result: Record) -> None:
    names, values = zip(*map(result.measure, result.frontier), strict=True)
    heights = np.maximum(values, 1e-16 * max(values) + 1e-300) if result.measured else np.array(values)
    axes.step([point.size for point in result.frontier], heights, "o-", where="post", color=_DATA)
    for point, height in zip(result.frontier, heights, strict=True):
        if point.program == result.best:
            axes.plot(point.size, height, "*", markersize=16, color=_LAW, label="chosen")
            axes.legend()
    _label(axes, "Frontier", "size", "root mean squared error" if result.measured else names[0])
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set(yscale="log" if result.measured else "linear")


def _is_wide(values: np.ndarray) -> bool:
    return bool(len(values) and values.min() > 0 and values.max() > 50 * values.min())


def _label(axes: Any, title: str, x: str, y: str) -> None:
    axes.set_title(title)
    axes.set_xlabel(x, parse_math=False)
    axes.set_ylabel(y, parse_math=False)
