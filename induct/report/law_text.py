"""The result of a fit in words: the law first, then how far to trust it."""

import math
from collections.abc import Iterator

from induct.language.types import write_number
from induct.report.layout import STOPPED, Line, page, rank_note
from induct.report.result import Comparison, Estimate, Measured, Result

_SHOWN_POINTS = 6
_LONGEST_SHOWN = 70
_WHY = {
    "exact": "it fits every row to the precision of floats",
    "approximate": "a law plus {noise} noise",
    "none": "nothing found beats a constant",
}


def describe_law(result: Result, measured: Measured) -> str:
    law = f"{measured.data.target} = {result.formula}"
    return page(f"No law found. {law}" if result.verdict == "none" else law, _lines(result, measured))


def _lines(result: Result, measured: Measured) -> Iterator[Line]:
    assert result.best
    yield "Verdict", f"{result.verdict}: {_WHY[result.verdict].format(noise=measured.noise)}"
    for i, constant in enumerate(measured.constants if len(measured.data.y) > 1 else []):
        yield "" if i else "Constants", _estimate(constant)
    unseen = (
        f"; {measured.unseen_error:.3g} on {measured.unseen_rows:,} unseen rows"
        if measured.unseen_error is not None
        else ""
    )
    rows = f"{len(measured.data.y):,} rows"
    yield (
        "Error",
        f"{measured.error:.3g} on {rows} (R² {measured.r_squared:.6g}){unseen}; size {result.best.size}",
    )
    if result.least_squares:
        yield "Line", _comparison(result.least_squares)
    degree = sum(measured.polynomial.fit.powers[-1])
    yield (
        "Polynomial",
        f"degree {degree}, {_comparison(measured.polynomial)}" if degree > 1 else "none beats the line",
    )
    chosen = next(i for i, point in enumerate(result.frontier) if point.program is result.best)
    near = (
        result.frontier[max(0, chosen - _SHOWN_POINTS + 2) : chosen + 2] if result.verdict != "none" else []
    )
    for i, point in enumerate(near if len(near) > 1 else []):
        mark = "*" if point.program is result.best else " "
        yield (
            "" if i else "Frontier",
            f"{mark} size {point.size:<3} error {point.error:<9.3g} {result.simplify(point.program)}",
        )
    stop = result.stop
    yield "Search", f"{STOPPED[stop.reason]}{stop.candidates:,} candidates in {stop.seconds:.2f} s."
    for note in result.notes:
        yield "Note", note


def _estimate(constant: Estimate) -> str:
    """To the second digit of its error."""
    value, error = constant.value, constant.error
    digits = (
        int(math.log10(abs(value)) // 1 - math.log10(error) // 1) + 2 if value and 0 < error < math.inf else 3
    )
    name = f"{constant.name} = " * bool(constant.name)
    shown = (write_number(float(f"{x:.{n}g}")) for x, n in ((value, min(max(digits, 2), 15)), (error, 2)))
    return f"{name}{' ± '.join(shown)} {constant.unit}".rstrip()


def _comparison(comparison: Comparison) -> str:
    unseen = f", {comparison.unseen_error:.3g} unseen" if comparison.unseen_error is not None else ""
    formula = str(comparison.fit)
    shown = (
        "the same function" if comparison.same_function else formula if len(formula) <= _LONGEST_SHOWN else ""
    )
    errors = f"error {comparison.error:.3g}{unseen}"
    return f"{errors}; size {comparison.size}{': ' * bool(shown)}{shown}{rank_note(comparison)}"
