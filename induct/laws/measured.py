"""How well a law fits its table, and its report: the law first, then how far to trust it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from induct.language.program import Program
from induct.language.types import write_number
from induct.laws.plot import law_panels
from induct.measurements import Measurements
from induct.report import usual
from induct.report.plots import Panel
from induct.report.record import Comparison, no_comparison
from induct.report.result import Result
from induct.sections.data import named
from induct.sections.kinds import Formula, Row, Section

_LONGEST_SHOWN = 70
_WHY = {
    "exact": "it fits every row to the precision of floats",
    "approximate": "a law plus {noise} noise",
    "none": "nothing found beats a constant",
}


@dataclass(frozen=True)
class Estimate:
    """A fitted constant: its `name` in a form, its `value`, its standard `error` and its `unit`."""

    name: str
    value: float
    error: float
    unit: str

    def __str__(self) -> str:
        """To the second digit of its error."""
        value, error, digits = self.value, self.error, 3
        if value and 0 < error < math.inf:
            digits = int(math.log10(abs(value)) // 1 - math.log10(error) // 1) + 2
        shown = (write_number(float(f"{x:.{n}g}")) for x, n in ((value, min(max(digits, 2), 15)), (error, 2)))
        return (f"{self.name} = " * bool(self.name) + f"{' ± '.join(shown)} {self.unit}").rstrip()


@dataclass(frozen=True)
class Measured:
    """How well a law fits the `rows` of its `target`.

    `error` is the root mean square on all rows, and `unseen_error` that on the `unseen_rows`, which the search
    set aside. The `noise` is additive or relative. The `constants` have their standard errors.

    >>> measured = induct.fit([1, 2, 3, 4, 5], [3.7, 7.4, 11.1, 14.8, 18.5]).measured
    >>> measured.rows, round(measured.constants[0].value, 6)
    (5, 3.7)
    """

    target: str
    rows: int
    error: float
    unseen_error: float | None
    unseen_rows: int
    r_squared: float
    noise: Literal["additive", "relative"]
    constants: list[Estimate]
    compare: Callable[[], Comparison | None] = no_comparison
    data: Measurements | None = None  # it is not saved

    @cached_property
    def polynomial(self) -> Comparison | None:
        """Of the degree that cross-validates best."""
        return self.compare()

    def report(self, result: Result) -> Iterator[Section]:
        assert result.best
        name = "No law found. " * (result.verdict == "none") + self.target
        yield Formula("", result.best, name, str(result.formula))
        yield Row("Verdict", f"{result.verdict}: {_WHY[result.verdict].format(noise=self.noise)}")
        yield Row("Constants", self.constants * (self.rows > 1))
        error = f"{self.error:.3g} on {self.rows:,} rows (R² {self.r_squared:.6g})"
        if self.unseen_error is not None:
            error += f"; {self.unseen_error:.3g} on {self.unseen_rows:,} unseen rows"
        yield Row("Error", f"{error}; size {result.best.size}")
        yield from self.comparisons(result)
        yield from (usual.rivals(result), usual.frontier(result))

    def comparisons(self, result: Result) -> Iterator[Row]:
        if result.least_squares:
            yield Row("Line", _beside_law(result.least_squares))
        if self.polynomial:
            degree = sum(self.polynomial.fit.powers[-1])
            text = f"degree {degree}, {_beside_law(self.polynomial)}" if degree > 1 else "none beats the line"
            yield Row("Polynomial", text)

    def summary(self, best: Program) -> dict[str, Any]:
        return {
            "target": self.target,
            "inputs": best.inputs,
            **named(self, "rows error unseen_error r_squared noise"),
            "constants": list(map(vars, self.constants)),
            "polynomial": self.polynomial and self.polynomial.summary(),
        }

    def panels(self, best: Program) -> Sequence[Panel]:
        return law_panels(best, self.data, self.noise == "relative") if self.data else ()


def _beside_law(line: Comparison) -> str:
    unseen = f", {line.unseen_error:.3g} unseen" if line.unseen_error is not None else ""
    formula = "the same function" if line.same_function else str(line.fit)
    shown = f": {formula}" * (len(formula) <= _LONGEST_SHOWN)
    return f"error {line.error:.3g}{unseen}; size {line.size}{shown}{line.rank_note}"
