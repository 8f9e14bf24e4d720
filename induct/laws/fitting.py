"""Fits a formula's free numbers by Levenberg-Marquardt, and gives its description length."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.driver.executor import Check
from induct.language.types import Floats, Integers
from induct.laws import kernel
from induct.laws.formula import Node, Number
from induct.laws.residuals import correlation
from induct.laws.sample import Sample
from induct.laws.tape import Callbacks, Tape
from induct.objectives.noise import Aim, LossModel, NoiseFit

_RIDGE = 4e-15
_FEW_DIGITS = 3.0
_WORTH_A_STEP = 0.3  # of one row's squared error: a fraction of a bit


@dataclass(frozen=True, eq=False)
class Law:
    """A formula whose free numbers are fitted to a sample."""

    formula: Node
    noise: NoiseFit
    form_bits: float
    digit_bits: Floats  # for each free number, as many as the data determine
    root: Floats  # the Cholesky factor of the precision of the tape's steps, each divided by its unit
    units: Floats
    tape: Tape
    values: Floats
    predicted: Floats
    has_converged: bool

    @property
    def length(self) -> float:
        """Its bits if every free number had just a few digits: a measure that does not depend on the noise."""
        return self.form_bits + _FEW_DIGITS * len(self.values)

    @property
    def model_bits(self) -> float:
        return self.form_bits + float(self.digit_bits.sum())

    @property
    def data_bits(self) -> float:
        return self.noise.negative_log_likelihood

    @property
    def bits(self) -> float:
        return self.model_bits + self.data_bits

    @property
    def is_exact(self) -> bool:
        return self.noise.is_rounding

    @property
    def axes(self) -> Floats:
        """A step of one standard error along each of some independent directions."""
        return np.linalg.inv(self.root) * self.units


class Descent(NamedTuple):
    numbers: Floats  # of each program's registers, from its best start
    totals: Floats  # of the squared errors
    steps: int  # this and the rest are of the last fit
    gram: Floats
    units: Floats
    predicted: Floats


def descend(
    programs: Integers, starts: Floats, about: Floats, callbacks: Callbacks, table: Floats, aim: Aim,
    steps: int, patient: bool = False, check: Check = lambda: None,
) -> Descent:  # fmt: skip
    """Fits each program from each start."""
    (count, size, _), rows = programs.shape, table.shape[1]
    (values, influences), fitted = np.empty((2, size, rows)), np.full((count, size + 1), np.nan)
    small = (1e-6 if patient else _WORTH_A_STEP) / rows
    with callbacks.serving(values, influences, check) as address:
        done, gram, units, _ = kernel.descend(
            programs, starts, about, table, *aim, steps, small, values, influences, address, fitted
        )
    return Descent(fitted[:, :-1], fitted[:, -1], done, gram, units, values[-1].copy())


def screened(
    tape: Tape, starts: Floats, sample: Sample, rows: int, steps: int, check: Check
) -> tuple[float, Floats]:
    """The least squared error that these starts lead to on the first rows, and the values that give it."""
    found = descend(
        tape.program[None], tape.numbers_with(starts), tape.about, tape.callbacks, *sample.head(rows), steps,
        check=check,
    )  # fmt: skip
    return float(found.totals[0]), found.numbers[0, tape.slots]


def fit(
    formula: Node, sample: Sample, steps: int = 20, patient: bool = False, check: Check = lambda: None
) -> Law | None:
    """None where the formula is undefined on a row, or a step fails."""
    try:
        return _fit(Tape(formula), sample, steps, patient, check)
    except NUMERICAL_FAILURES:
        return None


def warm_up() -> None:
    """Compiles or loads the kernel, so that this is not taken from a search's time."""
    tape, table = Tape(Number(1.0)), np.ones((1, 2))
    descend(
        tape.program[None], tape.numbers[None], tape.about, tape.callbacks, table, Aim(table[[0, 0]], 0.0), 0
    )
    tape.predicted(table)
    correlation(np.ones(9), np.arange(9))


def _fit(tape: Tape, sample: Sample, steps: int, patient: bool, check: Check) -> Law | None:
    def towards(aim: Aim, numbers: Floats, steps: int) -> Descent:
        return descend(
            tape.program[None],
            numbers,
            tape.about,
            tape.callbacks,
            sample.columns,
            aim,
            steps,
            patient,
            check,
        )

    model, count = sample.noise_model, len(tape.parameters)
    found = towards(sample.aim, tape.numbers[None], 0 if isinstance(model, LossModel) else steps)
    total, has_converged = float(found.totals[0]), found.steps < steps
    if isinstance(model, LossModel) and math.isfinite(total):
        total, aim = model.linearised(found.predicted)
        for _ in range(steps * bool(count)):
            moved = towards(aim, found.numbers, 2)
            for _ in range(6):
                if (trial := model.linearised(moved.predicted))[0] < total:
                    break
                moved = towards(aim, (moved.numbers + found.numbers) / 2, 0)
            if has_converged := not trial[0] < total * (
                1 - (1e-6 if patient else _WORTH_A_STEP) / len(sample)
            ):
                break
            found, (total, aim) = moved, trial
        found = towards(Aim(np.array([sample.y, model.sharpness(found.predicted)]), 0.0), found.numbers, 0)
    values = found.numbers[0, tape.slots]
    if not math.isfinite(total + values.sum()):
        return None
    noise = sample.noise_of(found.predicted)
    if not math.isfinite(noise.negative_log_likelihood):
        return None
    variance = max(total, model.floor * len(sample)) / max(len(sample) - count, 0.5)
    variance = noise.variance if noise.is_given else variance
    root = np.linalg.cholesky(found.gram + count * _RIDGE * np.eye(count)) / math.sqrt(variance)
    widths = [
        p.number.range.width or max(abs(value), p.factor is not None)
        for value, p in zip(values.tolist(), tape.parameters, strict=True)
    ]
    digit_bits = np.log2(2 + widths * root.diagonal() / found.units)
    # A number that no row feels, such as the place of a step, must still pick a gap between rows.
    digit_bits[found.gram.diagonal() == 0] = math.log2(len(sample))
    fitted = tape.with_values(values)
    return Law(
        fitted, noise, sample.form_bits(fitted), digit_bits, root, found.units, tape, values, found.predicted,
        has_converged,
    )  # fmt: skip
