"""Draws the rows of each class, and the regions that a classifier gives them."""

from collections import Counter
from typing import Any

import numpy as np

from induct.classes.boundaries import Boundaries
from induct.language.program import Program
from induct.language.terms import Variable, subterms
from induct.language.types import NUMBER
from induct.measurements import Observations
from induct.report.plots import MOST_POINTS, label_axes

_CLASSES = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#999999")


def draw_classes(best: Program, data: Observations, boxes: Boundaries | None, axes: Any) -> None:
    """On the two inputs that it uses most. Regions are drawn where it uses no others."""
    uses = Counter(part.index for part in subterms(best.term) if isinstance(part, Variable))
    numeric = sorted((v.index for v in best.space.inputs if v.type == NUMBER), key=lambda i: -uses[i])
    across, up = sorted((numeric * 2)[:2])
    data = data.take(np.arange(0, len(data.y), len(data.y) // MOST_POINTS + 1))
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
    label_axes(axes, "Classes", data.names[across], data.names[up])
    axes.legend(fontsize="small")
