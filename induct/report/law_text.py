"""The result of a fit in words: the law first, then how far to trust it."""

import math
from collections.abc import Iterator

from induct.language.types import write_number
from induct.report.layout import Line, effort, frontier_lines, note_lines, page, rank_note
from induct.report.record import Comparison, Estimate, Measured, Record

_LONGEST_SHOWN = 70
_WHY = {
    "exact": "it fits every row to the precision of floats",
    "approximate": "a law plus {noise} noise",
    "none": "nothing found beats a constant",
}


def describe_law(result: Record, measured: Measured) -> str:
    law = f"{measured.target} = {result.formula}"
    return page(f"No law found. {law}" if result.verdict == "none" else law, _lines(result, measured))


def _lines(result: Record, measured: Measured) -> Iterator[Line]:
    assert result.best
    yield "Verdict", f"{result.verdict}: {_WHY[result.verdict].format(noise=measured.noise)}"
    for i, constant in enumerate(measured.constants if measured.rows > 1 else []):
        yield "" if i else "Constants", _estimate(constant)
    unseen = (
        f"; {measured.unseen_error:.3g} on {measured.unseen_rows:,} unseen rows"
        if measured.unseen_error is not None
        else ""
    )
    rows = f"{measured.rows:,} rows"
    yield (
        "Error",
        f"{measured.error:.3g} on {rows} (R² {measured.r_squared:.6g}){unseen}; size {result.best.size}",
    )
    if result.least_squares:
        yield "Line", line_beside_law(result.least_squares)
    yield from polynomial_line(measured)
    yield from frontier_lines(result)
    yield "Search", effort(result.stop)
    yield from note_lines(result)


def polynomial_line(measured: Measured) -> Iterator[Line]:
    if measured.polynomial:
        degree = sum(measured.polynomial.fit.powers[-1])
        yield (
            "Polynomial",
            f"degree {degree}, {line_beside_law(measured.polynomial)}"
            if degree > 1
            else "none beats the line",
        )


def _estimate(constant: Estimate) -> str:
    """To the second digit of its error."""
    value, error = constant.value, constant.error
    digits = (
        int(math.log10(abs(value)) // 1 - math.log10(error) // 1) + 2 if value and 0 < error < math.inf else 3
    )
    name = f"{constant.name} = " * bool(constant.name)
    shown = (write_number(float(f"{x:.{n}g}")) for x, n in ((value, min(max(digits, 2), 15)), (error, 2)))
    return f"{name}{' ± '.join(shown)} {constant.unit}".rstrip()


def line_beside_law(comparison: Comparison) -> str:
    unseen = f", {comparison.unseen_error:.3g} unseen" if comparison.unseen_error is not None else ""
    formula = str(comparison.fit)
    shown = (
        "the same function" if comparison.same_function else formula if len(formula) <= _LONGEST_SHOWN else ""
    )
    errors = f"error {comparison.error:.3g}{unseen}"
    return f"{errors}; size {comparison.size}{': ' * bool(shown)}{shown}{rank_note(comparison)}"
