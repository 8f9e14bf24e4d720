"""A result as plain data."""

import math
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from induct.language.program import Program
from induct.language.types import Value
from induct.report.record import Classified, Comparison, Measured, Record


def as_json(result: Record) -> dict[str, Any]:
    nearest = result.nearest
    return {
        "verdict": result.verdict,
        "program": result.best and str(result.best),
        "formula": result.formula,
        "size": result.best and result.best.size,
        "answers": _plain(result.answers),
        "weight": result.weight,
        "alternatives": [
            {"program": str(rival.program), "weight": rival.weight, "answers": _plain(rival.answers)}
            for rival in result.alternatives
        ],
        "frontier": [{"program": str(p.program), "size": p.size, "error": _plain(p.error)} for p in result.frontier],
        "nearest": nearest and {
            "program": str(nearest.program),
            "answers": _plain(nearest.answers),
            "mistakes": [
                {"place": m.place, "expected": _plain(m.expected), "got": _plain(m.got)} for m in nearest.mistakes
            ],
        },
        "least_squares": result.least_squares and _comparison(result.least_squares),
        "stop": asdict(result.stop),
        "notes": result.notes,
        "reading": result.reading,
        **(_law(result.best, result.measured) if result.best and result.measured else {}),
        **(_classes(result.classified) if result.classified else {}),
        **{name: _plain(value) for name in ("loss", "reward") if (value := getattr(result, name)) is not None},
    }  # fmt: skip


def _law(best: Program, measured: Measured) -> dict[str, Any]:
    return {
        "target": measured.target,
        "inputs": best.inputs,
        "rows": measured.rows,
        "error": _plain(measured.error),
        "unseen_error": _plain(measured.unseen_error),
        "r_squared": _plain(measured.r_squared),
        "noise": measured.noise,
        "constants": [
            {**asdict(constant), "error": _plain(constant.error)} for constant in measured.constants
        ],
        "polynomial": measured.polynomial and _comparison(measured.polynomial),
    }


def _classes(classified: Classified) -> dict[str, Any]:
    boxes = classified.boundaries
    return {
        **{
            name: getattr(classified, name)
            for name in ("target", "labels", "rows", "accuracy", "confusion", "mistakes")
        },
        "boundaries": boxes
        and {"label": boxes.label, "specific": str(boxes.specific), "general": list(map(str, boxes.general))},
    }


def _comparison(comparison: Comparison) -> dict[str, Any]:
    return {
        "formula": str(comparison.fit),
        "coefficients": _plain(comparison.coefficients),
        "size": comparison.size,
        "error": _plain(comparison.error),
        "unseen_error": _plain(comparison.unseen_error),
        "program_error": _plain(comparison.program_error),
        "same_function": comparison.same_function,
        "dependent": comparison.fit.dependent,
    }


def _plain(value: Value) -> Any:
    """A fraction becomes text such as "1/3", since a JSON number would round it."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, Fraction):
        return float(value) if abs(value) < 2**53 and Fraction(str(float(value))) == value else str(value)
    return value if value is None or isinstance(value, int | float | str) else repr(value)
