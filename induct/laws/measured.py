"""How well a law fits its table, and its report: the law first, then how far to trust it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist
from typing import Any, Literal

import numpy as np

from induct.language.program import Program
from induct.language.types import Floats, write_number
from induct.laws.bands import Band, interval
from induct.laws.plot import law_panels
from induct.measurements import Measurements
from induct.report import usual
from induct.report.plots import Panel
from induct.report.record import Alternative, Comparison, no_comparison
from induct.report.result import Result
from induct.sections.data import named
from induct.sections.kinds import Formula, Row, Section, Table
from induct.sections.text import show

_LONGEST_SHOWN = 70
YOURS = "your form"
_SHOWN = 0.001
_OPEN = 0.01  # the weight of a rival that is worth a measurement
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
class ChiSquared:
    """The sum of the squared misses, each in units of its error bar: its `value`, on so many degrees of `freedom`."""

    value: float
    freedom: int

    @property
    def reduced(self) -> float:
        return self.value / self.freedom

    @property
    def chance(self) -> float:
        """Of a value at least this large, if the law and the error bars are right; by Wilson and Hilferty's formula."""
        variance = 2 / (9 * self.freedom)
        return 1 - NormalDist(1 - variance, math.sqrt(variance)).cdf(self.reduced ** (1 / 3))

    def __str__(self) -> str:
        chance = f"p = {self.chance:.2g}" if self.chance > 0.001 else "p < 0.001"
        return f"{self.value:.4g} on {self.freedom:,} degrees of freedom ({chance})"


@dataclass(frozen=True)
class Measured:
    """How well a law fits the `rows` of its `target`.

    `error` is the root mean square on all rows, and `unseen_error` that on the `unseen_rows`, which the search
    set aside. The `noise` is additive or relative, and it `is_correlated` if neighbouring rows err alike.
    The `form` is the formula with the names of its `constants`, which have their standard errors, as do the
    `readings` that follow from them. `name` is that of its curves. With error bars, it has a `chi_squared`.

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
    name: str = ""
    form: str = ""
    readings: list[Estimate] = field(default_factory=list)
    chi_squared: ChiSquared | None = None
    is_correlated: bool = False
    bits: float = math.nan  # its description length
    bands: list[Band] = field(default_factory=list)  # its own, and then those of its rivals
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
        noise = self.noise + ", correlated" * self.is_correlated
        yield Row("Verdict", f"{result.verdict}: {_WHY[result.verdict].format(noise=noise)}")
        if self.form and result.best.used:
            yield Row(
                "Form",
                self.form + f"   ({YOURS if self.name.startswith(YOURS) else self.name})" * bool(self.name),
            )
        yield Row("Constants", [*self.constants, *self.readings] * (self.rows > 1))
        error = f"{self.error:.3g} on {self.rows:,} rows (R² {self.r_squared:.6g})"
        if self.unseen_error is not None:
            error += f"; {self.unseen_error:.3g} on {self.unseen_rows:,} unseen rows"
        yield Row("Error", f"{error}; size {result.best.size}")
        if self.chi_squared:
            yield Row("χ²", self.chi_squared)
        yield from self.comparisons(result)
        yield from (*self.shortlist(result), usual.frontier(result))

    def shortlist(self, result: Result, everything: bool = False) -> Iterator[Section]:
        """Unless `everything` is asked for, a terminal gets only the user's forms and the laws with some weight."""
        assert result.best
        entries = [Alternative(result.best, result.weight, [], self.error, self.name), *result.alternatives]
        rows = [
            (f"{e.weight:.0%}" if e.weight >= 0.005 else "<1%", f"{e.error:.3g}", e.program, e.name)
            for e in entries * bool(result.alternatives)
        ]
        lines = [
            f"{weight:>4}  error {error:<9} {result.simplify(program)}" + f"   ({name})" * bool(name)
            for (weight, error, program, name), entry in zip(rows, entries, strict=False)
            if everything or entry.weight >= _SHOWN or entry.name.startswith(YOURS)
        ]
        yield Table("Shortlist", ["Weight", "Error", "Law", "Shape"], rows, lines * (len(lines) > 1))
        open_ = ((n, e.parting) for n, e in enumerate(entries, 1) if e.parting and e.weight >= _OPEN)
        if (rival := next(open_, None)) and result.verdict != "none":
            number, parting = rival
            at = ", ".join(f"{name} = {show(value)}" for name, value in parting.at.items())
            yield Row(
                "To decide",
                f"measure at {at}: the first gives {parting.best:.3g}, and number {number} gives {parting.rival:.3g}",
            )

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
            **named(self, "rows error unseen_error r_squared noise is_correlated name form"),
            "constants": list(map(vars, self.constants)),
            "readings": list(map(vars, self.readings)),
            "chi_squared": self.chi_squared and named(self.chi_squared, "value freedom chance"),
            "polynomial": self.polynomial and self.polynomial.summary(),
        }

    def interval(self, inputs: Sequence[np.ndarray], level: float) -> tuple[Floats, Floats]:
        return interval(self.bands, inputs, level)

    def panels(self, result: Result) -> Sequence[Panel]:
        return law_panels(result, self.bands, self.data, self.noise == "relative") if self.data else ()


def _beside_law(line: Comparison) -> str:
    unseen = f", {line.unseen_error:.3g} unseen" if line.unseen_error is not None else ""
    formula = "the same function" if line.same_function else str(line.fit)
    shown = f": {formula}" * (len(formula) <= _LONGEST_SHOWN)
    return f"error {line.error:.3g}{unseen}; size {line.size}{shown}{line.rank_note}"
