"""One law for many groups as users hold it: to show, to predict with, and to calibrate for a further group."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.program import Program
from induct.language.terms import Call, Constant, Term, Variable
from induct.language.types import NUMBER, Floats
from induct.laws.bands import NUDGE, Band
from induct.laws.language import without_minus
from induct.laws.measured import Estimate
from induct.names import matches
from induct.report.joint import COLOURS, Joint, legend
from induct.report.plots import MOST_POINTS, Panel, is_wide, label_axes
from induct.report.result import Result
from induct.sections.data import named
from induct.sections.kinds import Formula, Row, Section, Table
from induct.sections.text import lines_of

if TYPE_CHECKING:
    from induct.tables.table import Table as Rows

_SHOWN = 20  # groups, in a terminal
_STARTS = 8


@dataclass(frozen=True)
class Group:
    """The `values` of all the constants for one group, their `covariance`, and the `deviation` of its noise."""

    label: Any
    rows: int
    error: float
    values: list[float]
    covariance: list[list[float]]
    deviation: float


@dataclass(frozen=True)
class Grouped(Joint):
    """One law for the `members`, which are the groups that the column `by` names.

    `general` takes the inputs and then every constant; `form` is its text. The `typical` group stands for one that has
    not been measured: its values are the centres, and its covariance holds how far the groups spread.
    """

    target: str
    by: str
    general: Program
    form: str
    name: str  # of its curves
    names: list[str]
    varying: list[str]
    members: list[Group]
    typical: Group
    knee: float
    freedom: float
    data: Any = None  # the measurements, and each row's place among the members; it is not saved

    @property
    def inputs(self) -> tuple[str, ...]:
        return (*self.general.inputs[: len(self.general.inputs) - len(self.names)], self.by)

    @property
    def programs(self) -> dict[str, Program]:
        """With the shared constants filled in, and the others as its last inputs."""
        shared = {n: v for n, v in zip(self.names, self.typical.values, strict=True) if n not in self.varying}
        return {self.target: _bound(self.general, shared)}

    @property
    def leaders(self) -> list[Program]:
        return [self.program(self.typical.values)]

    @property
    def has_data(self) -> bool:
        return self.data is not None

    def program(self, values: Sequence[float] | Floats) -> Program:
        return _bound(self.general, dict(zip(self.names, map(float, values), strict=True)))

    def constants(self, group: Group) -> list[Estimate]:
        errors = np.sqrt(np.abs(np.diagonal(np.reshape(group.covariance, (len(self.names),) * 2)))).tolist()
        return [Estimate(*parts, "") for parts in zip(self.names, group.values, errors, strict=True)]

    def summary(self) -> dict[str, Any]:
        def described(group: Group) -> dict[str, Any]:
            constants = list(map(vars, self.constants(group)))
            return named(group, "label rows error") | {
                "program": self.program(group.values),
                "constants": constants,
            }

        own = named(self, "target by form name varying")
        return own | {"groups": list(map(described, self.members)), "typical": described(self.typical)}

    def sections(self, result: Result, why: str) -> Iterator[Section]:
        assert result.best
        text = self.form + f"   ({self.name})" * bool(self.name)
        yield Formula("", self.general, "No law found. " * (result.verdict == "none") + self.target, text)
        yield Row("Verdict", why)
        typical = self.constants(self.typical)
        yield Row("Shared", [c for c in typical if c.name not in self.varying])
        spread = [f"{c} from group to group" for c in typical if c.name in self.varying]
        yield Row("Varying", spread or f"nothing: one set of constants serves every {self.by}")
        own = (
            [replace(c, name="") for c in self.constants(g) if c.name in self.varying] for g in self.members
        )
        rows = [
            (str(g.label), g.rows, *cells, f"{g.error:.3g}")
            for g, cells in zip(self.members, own, strict=True)
        ]
        columns = [self.by, "rows", *self.varying, "error"]
        more = [f"... and {len(rows) - _SHOWN:,} more"] * (len(rows) > _SHOWN)
        yield Table("Groups", columns, rows, [*lines_of(Table("", columns, rows[:_SHOWN])), *more])
        counts, errors = np.array([(g.rows, g.error) for g in self.members]).T
        error = math.sqrt(counts @ errors**2 / counts.sum())
        yield Row("Error", f"{error:.3g} on {int(counts.sum()):,} rows in {len(rows):,} groups")
        rivals = [(f"{r.weight:.0%}", f"{r.error:.3g}", r.name) for r in result.alternatives]
        lines = [
            f"{w:>4}  error {e:<9} {name}"
            for (w, e, name), r in zip(rivals, result.alternatives, strict=True)
            if r.weight >= 0.005 or "your form" in name
        ]
        yield Table("Rivals", ["Weight", "Error", "Form"], rivals, lines)

    def _band(self, group: Group) -> Band:
        sizes, directions = np.linalg.eigh(_correlations(group, units := _units(group)))
        axes = (directions * np.sqrt(sizes.clip(0))).T * units
        nudged = [self.program(group.values + NUDGE * axis) for axis in axes]
        return Band(1.0, self.program(group.values), nudged, group.deviation, self.knee, self.freedom)

    def _labels(self, table: "Rows") -> tuple[list[Any], np.ndarray]:
        """As the members spell them. Without the column, the rows are of one new group."""
        if not matches(self.by, table.names):
            return ["new"], np.zeros(len(table.places), int)
        known = {str(group.label): group.label for group in self.members}
        words = tuple(label for label in known.values() if isinstance(label, str))
        labels, codes = table[self.by].labels(table.is_typed, words)
        return [known.get(str(label), label) for label in labels], codes

    def predicted(
        self, result: Result, table: "Rows", level: float | None
    ) -> tuple[dict[str, Any], list[str]]:
        """A row of an unknown group gets the typical law, with an interval as wide as the groups spread."""
        from induct.report.predictions import Predictions

        read = Predictions(self.program(self.typical.values), table)
        labels, codes = self._labels(table)
        members, outside = {group.label: group for group in self.members}, read.outside(result)
        found = np.full((3, len(codes)), np.nan)
        for code in np.unique(codes).tolist():
            group, rows = (
                members.get(labels[code], self.typical) if code >= 0 else self.typical,
                codes == code,
            )
            inputs = [column[rows] for column in read.arguments]
            found[0, rows] = self.program(group.values)(*inputs)
            outside[rows] |= group is self.typical and bool(self.varying)
            if level is not None:
                with np.errstate(all="ignore"):
                    found[1:, rows] = self._band(group).ends(inputs, (1 - level) / 2)
        names = ["value", "low", "high"][: 1 if level is None else 3]
        return dict(zip(names, found, strict=False)) | {"is_outside": outside}, read.notes

    def calibrated(self, table: "Rows") -> "Grouped":
        """With the table's groups too, each in place of any member of its label."""

        from induct.report.predictions import Predictions

        inputs, target = (
            Predictions(self.program(self.typical.values), table).arguments,
            Variable(self.target, 0),
        )
        if not matches(self.target, table.names):
            raise InputError(
                f"calibration needs measured values, but there is no column {excerpt(self.target)}"
            )
        reading = Program(target, self.general.space.grammar.space([target], NUMBER), in_floats=True)
        y, (labels, codes) = Predictions(reading, table).arguments[0], self._labels(table)
        is_usable = np.isfinite(y + self.program(self.typical.values)(*inputs)) & (codes >= 0)
        if not is_usable.any():
            raise InputError(f"no row has a value of {self.target} and of every input")
        members = {group.label: group for group in self.members}
        for code in np.unique(codes[is_usable]).tolist():
            rows = is_usable & (codes == code)
            members[labels[code]] = self._calibrated(
                labels[code], [column[rows] for column in inputs], y[rows]
            )
        return replace(self, members=list(members.values()), data=None)

    @np.errstate(all="ignore")
    def _calibrated(self, label: Any, inputs: list[np.ndarray], y: Floats) -> Group:
        """The likeliest constants, given the rows and how the known groups spread. The shared ones stay."""
        from scipy.optimize import least_squares

        centre, units, varies = (
            np.array(self.typical.values),
            _units(self.typical),
            np.isin(self.names, self.varying),
        )
        deviation = self.typical.deviation

        def errors(shares: Floats) -> Floats:
            predicted = self.general(*inputs, *(centre + units * shares))
            misses = (
                predicted - y
                if math.isinf(self.knee)
                else np.arcsinh(predicted / self.knee) - np.arcsinh(y / self.knee)
            )
            return np.append(np.nan_to_num(misses / deviation, nan=1e30), shares)

        def own_errors(own: Floats) -> Floats:
            return errors(own @ np.eye(len(centre))[varies])

        starts = [centre, *(group.values for group in self.members[:_STARTS])]
        fits = [
            least_squares(own_errors, ((s - centre) / units)[varies], method="lm")
            for s in starts * bool(varies.any())
        ]
        shares = min(fits, key=lambda fit: fit.cost).x @ np.eye(len(centre))[varies] if fits else 0 * centre
        steps = 1e-6 * np.where(centre, np.abs(centre), units) / units
        slopes = np.array(
            [(errors(shares + step) - errors(shares)) / step.sum() for step in np.diag(steps)]
        ).reshape(len(centre), -1)
        # The shared constants keep their errors, and the others follow them.
        own = np.linalg.inv(slopes[varies] @ slopes[varies].T)
        follows = np.diag(~varies).astype(float)
        follows[np.ix_(varies, ~varies)] = -own @ slopes[varies] @ slopes[~varies].T
        covariance = follows @ _correlations(self.typical, units) @ follows.T
        covariance[np.ix_(varies, varies)] += own
        digits = 2 - np.floor(np.log10(np.sqrt(np.abs(covariance.diagonal())) * units + 1e-300)).astype(int)
        values = np.where(
            varies, list(map(round, (centre + units * shares).tolist(), digits.tolist())), centre
        )
        error = float(np.sqrt(np.mean((self.general(*inputs, *values) - y) ** 2)))
        return Group(
            label, len(y), error, values.tolist(), (covariance * np.outer(units, units)).tolist(), deviation
        )

    def panels(self, result: Result) -> Sequence[Panel]:
        data, codes = self.data
        law = self.program(self.typical.values)
        used = law.used or law.space.inputs[:1]
        is_curve = len(used) == 1 and used[0].type == NUMBER
        shown = []
        for code, (group, colour) in enumerate(zip(self.members, COLOURS, strict=False)):
            rows, program = np.flatnonzero(codes == code)[: MOST_POINTS // 5], self.program(group.values)
            predicted = program(*(column[rows] for column in data.columns))
            shown.append(
                (
                    group,
                    colour,
                    program,
                    data.columns[used[0].index][rows] if is_curve else predicted,
                    data.y[rows],
                    predicted,
                )
            )
        xs = np.concatenate([one[3] for one in shown])
        label, scale = (
            used[0].name if is_curve else f"predicted {self.target}",
            "log" if is_wide(xs) else "linear",
        )
        grid = (np.geomspace if is_wide(xs) else np.linspace)(xs.min(), xs.max(), 300)

        def fit(axes: Any) -> None:
            for group, colour, program, x, y, _ in shown:
                axes.plot(x, y, "o", color=colour, markersize=4, label=f" {group.label}")
                axes.plot(grid, program(**{label: grid}) if is_curve else grid, color=colour, linewidth=1)
            some = f" of the first {len(shown)}" * (len(shown) < len(self.members))
            label_axes(axes, f"Fit{some}", label, self.target)
            axes.set(xscale=scale, yscale="linear" if is_curve else scale)
            legend(axes, self.by)

        def residuals(axes: Any) -> None:
            for _, colour, _, x, y, predicted in shown:
                axes.plot(x, y - predicted, "o", color=colour, markersize=4)
            axes.axhline(0, color="black", linewidth=1)
            label_axes(axes, "Residuals", label, "measured - predicted")
            axes.set(xscale=scale)

        return [fit, residuals]


def _units(group: Group) -> Floats:
    return np.sqrt(np.abs([row[i] for i, row in enumerate(group.covariance)])) + 1e-150


def _correlations(group: Group, units: Floats) -> Floats:
    return np.reshape(group.covariance, (len(units),) * 2) / np.outer(units, units)


def _bound(program: Program, values: Mapping[str, float]) -> Program:
    """With numbers in the places of those inputs."""
    kept = [v for v in program.space.inputs if v.name not in values]
    space = program.space.grammar.space([replace(v, index=i) for i, v in enumerate(kept)], NUMBER)
    return replace(program, term=substituted(program.term, values, space), space=space)


def substituted(term: Term, values: Mapping[str, float], space: Any) -> Term:
    """Other variables become the space's of the same name. A negative number turns a sum into a difference."""
    if isinstance(term, Variable):
        if term.name not in values:
            return next(v for v in space.inputs if v.name == term.name)
        size = Constant(abs(values[term.name]))
        if values[term.name] >= 0:
            return size
        minus = space.playing("negation")
        return Call(minus, (size,)) if minus else Constant(values[term.name])
    if isinstance(term, Constant):
        return term
    operands = [substituted(operand, values, space) for operand in term.operands]
    role = term.operator.role
    if role in ("sum", "difference", "negation") and (plain := without_minus(operands[-1])):
        if role == "negation":
            return plain
        if other := space.playing("sum" if role == "difference" else "difference"):
            return Call(other, (operands[0], plain))
    return Call(term.operator, tuple(operands))
