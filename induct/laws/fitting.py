"""Fits a formula's free numbers by Levenberg-Marquardt, and gives its description length."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.driver.executor import Check
from induct.language.types import Floats, Integers
from induct.laws import kernel
from induct.laws.formula import Node, Number, Product, Sum
from induct.laws.residuals import correlation
from induct.laws.sample import Sample
from induct.laws.tape import Callbacks, Tape
from induct.objectives.noise import Aim, LossModel, NoiseFit

_RIDGE = 4e-15
_FEW_DIGITS = 3.0
_WORK = 16_000  # steps times rows times numbers: about as long as the rest of a fit takes
_LEAST_STEPS = 8
_POLISHING_STEPS = 3
_ROWS_THAT_OUTWEIGH_A_STRAY = 200
_STRAY_BITS = 14.0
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
    formula: Node,
    sample: Sample,
    steps: int | None = None,
    patient: bool = False,
    check: Check = lambda: None,
) -> Law | None:
    """None where the formula is undefined on a row, or a step fails. By default most steps see only the first rows."""
    rows = min(len(sample), sample.tuning.screening_rows)
    is_screened = (
        steps is None
        and formula.unknowns > 1
        and 2 * rows < len(sample)
        and not isinstance(sample.noise_model, LossModel)
    )
    if steps is None:
        steps = max(
            _LEAST_STEPS, _WORK // ((rows if is_screened else len(sample)) * max(formula.unknowns, 4))
        )
    try:
        tape = Tape(formula)
        if is_screened:
            head = descend(
                tape.program[None],
                tape.numbers[None],
                tape.about,
                tape.callbacks,
                *sample.head(rows),
                steps,
                check=check,
            )
            if law := _fit(tape, head.numbers, sample, _POLISHING_STEPS, patient, check):
                return law
        return _fit(tape, tape.numbers[None], sample, _LEAST_STEPS if is_screened else steps, patient, check)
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


def _fit(tape: Tape, start: Floats, sample: Sample, steps: int, patient: bool, check: Check) -> Law | None:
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
    found = towards(sample.aim, start, 0 if isinstance(model, LossModel) else steps)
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
    for place in np.flatnonzero(found.gram.diagonal() == 0).tolist():
        # No row feels a small move of a step, but it is known to within a gap between rows.
        if width := tape.parameters[place].number.range.width:
            found.gram[place, place], found.units[place] = 1, width / len(sample) / math.sqrt(variance)
    root = np.linalg.cholesky(found.gram + count * _RIDGE * np.eye(count)) / math.sqrt(variance)
    digit_bits = np.log2(2 + _prior_widths(tape, values, found, sample) * root.diagonal())
    fitted = tape.with_values(values)
    law = Law(
        fitted, noise, sample.form_bits(fitted), digit_bits, root, found.units, tape, values, found.predicted,
        has_converged,
    )  # fmt: skip
    if len(sample) < _ROWS_THAT_OUTWEIGH_A_STRAY and sample.strays and count > 1:
        # A constant that one far row alone decides is an outlier by another name, and pays as one.
        slopes = tape.jacobian(sample.columns[:, sample.strays], values, sample.weights[sample.strays])
        leverages = ((tape.changes(values, law.axes) @ slopes) ** 2).sum(axis=0) / variance
        digit_bits[0] += _STRAY_BITS * np.count_nonzero(leverages > 0.995)
    return law


def _prior_widths(tape: Tape, values: Floats, found: Descent, sample: Sample) -> Floats:
    """How wide each number's prior is about its value, in its unit.

    A term of the law is expected to be about as large as the target, by Cauchy's distribution. So a tiny correction
    is not cheap, and giants that cancel are dear. Of any other number, only its own size says anything.
    """
    pairs = zip(values.tolist(), tape.parameters, strict=True)
    widths = (
        np.array([p.number.range.width or max(abs(v), p.factor is not None) for v, p in pairs]) / found.units
    )
    terms = tape.formula.terms if isinstance(tape.formula, Sum) and sample.tuning.term_size else ()
    places = [i for i, p in enumerate(tape.parameters) if p.factor is None and p.owner in terms]
    if len(terms) > 1 and places:
        whole, varying = sample.sizes()
        expected = np.full(len(places), whole)
        for base in (
            i for i in places if isinstance(owner := tape.parameters[i].owner, Product) and not owner.factors
        ):
            # Beside a constant term, a term's level is free, and only its variation counts.
            expected = np.where(
                np.equal(places, base),
                whole,
                varying / np.sqrt(np.maximum(1 - found.gram[base, places] ** 2, 1e-12)),
            )
        expected = expected * sample.tuning.term_size + 1e-300
        widths[places] = (expected + widths[places] ** 2 / expected) / 2
    return widths
