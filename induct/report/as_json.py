"""A result as plain data."""

from dataclasses import asdict
from fractions import Fraction
from typing import Any

from induct.language.types import Value
from induct.report.result import Result


def as_json(result: Result) -> dict[str, Any]:
    comparison, nearest = result.least_squares, result.nearest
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
        "frontier": [{"program": str(p.program), "size": p.size, "error": p.error} for p in result.frontier],
        "nearest": nearest and {
            "program": str(nearest.program),
            "answers": _plain(nearest.answers),
            "mistakes": [
                {"place": m.place, "expected": _plain(m.expected), "got": _plain(m.got)} for m in nearest.mistakes
            ],
        },
        "least_squares": comparison and {
            "formula": str(comparison.fit),
            "coefficients": _plain(comparison.coefficients),
            "size": comparison.size,
            "error": comparison.error,
            "program_error": comparison.program_error,
            "same_function": comparison.same_function,
            "dependent": comparison.fit.dependent,
        },
        "stop": asdict(result.stop),
        "notes": result.notes,
    }  # fmt: skip


def _plain(value: Value) -> Any:
    """A fraction becomes text such as "1/3", since a JSON number would round it."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Fraction):
        return float(value) if abs(value) < 2**53 and Fraction(str(float(value))) == value else str(value)
    return value if value is None or isinstance(value, int | float | str) else repr(value)
