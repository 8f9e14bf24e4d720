"""Fits a formula's free numbers by Levenberg-Marquardt, and gives its description length."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.driver.executor import Check
from induct.language.types import Floats
from induct.laws.formula import Node
from induct.laws.sample import Sample
from induct.laws.tape import Tape
from induct.objectives.noise import NoiseFit, likeliest

_RIDGE = 1e-15
_FEW_DIGITS = 3.0


@dataclass(frozen=True, eq=False)
class Law:
    """A formula whose free numbers are fitted to a sample."""

    formula: Node
    noise: NoiseFit
    form_bits: float
    digit_bits: Floats  # for each free number, as many as the data determine
    covariance: Floats  # of the free numbers, each divided by its unit
    units: Floats
    tape: Tape
    values: Floats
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


def fit(
    formula: Node, sample: Sample, steps: int = 20, patient: bool = False, damping: float = 1e-12,
    check: Check = lambda: None,
) -> Law | None:  # fmt: skip
    """None where the formula is undefined on a row, or a step fails."""
    try:
        return _fit(formula, sample, steps, patient, damping, check)
    except NUMERICAL_FAILURES:
        return None


def _fit(
    formula: Node, sample: Sample, steps: int, patient: bool, damping: float, check: Check
) -> Law | None:
    tape, model, kept = Tape(formula, sample.columns), sample.noise_model, sample.kept

    def attempt(values: Floats) -> tuple[float, Floats, Floats, Floats, Callable[[Floats], Floats]]:
        check()
        predicted, jacobian = tape.forward(values)
        total, errors, slopes = model.linearised(predicted, kept)
        return total, predicted, errors, slopes, jacobian

    values = tape.start
    total, predicted, errors, slopes, jacobian = attempt(values)
    if not math.isfinite(total):
        return None
    identity = np.eye(len(values))
    # A gain that is worth less than a fraction of a bit is not worth another step.
    small = (1e-6 if patient else 0.3) / len(sample)
    gram, units, count = identity, np.ones(len(values)), 0
    for count in range(steps + 1 if len(values) else 0):
        matrix, norms, gram, units = _normalised(jacobian(slopes))
        gradient = matrix @ errors / norms
        if count == steps or total < 1e-30 * len(sample):
            break
        if not np.linalg.solve(gram + 1e-14 * identity, gradient) @ gradient > small * total:
            break
        for _ in range(7):
            inverse = np.linalg.inv(gram + damping * identity)
            step = inverse @ gradient
            moved = tape.moved(values, step * units)
            if (
                (trial := attempt(moved))[0] > total - 0.5 * step @ gradient
                and math.isfinite(trial[0])
                and len(values) > 1
            ):
                # The valley curves, so aim again with the error of the straight step taken into account.
                bend = inverse @ (matrix @ (trial[2] - errors + (step / norms) @ matrix) / norms)
                if (second := attempt(bent := tape.moved(values, (step + bend) * units)))[0] < trial[0]:
                    moved, trial = bent, second
            if trial[0] < total:
                break
            damping = max(damping * 20, 1e-7)
        else:
            break
        values, damping = moved, max(damping / 20, 1e-14)
        total, predicted, errors, slopes, jacobian = trial

    noise = likeliest(sample.noise_models, predicted)
    if not math.isfinite(noise.negative_log_likelihood) or not np.isfinite(values).all():
        return None
    if len(values) and (sharpness := model.sharpness(predicted)) is not None:
        _, _, gram, units = _normalised(jacobian(sharpness))
    variance = max(total, model.floor * len(sample)) / max(len(sample) - len(values), 0.5)
    root = np.linalg.cholesky(gram + (len(values) * 4 * _RIDGE) * identity)
    inverse = np.linalg.inv(root)
    ranges = np.array(
        [max(abs(v), p.factor is not None) for v, p in zip(values, tape.parameters, strict=True)]
    )
    sharpness = root.diagonal() / math.sqrt(variance) / units
    fitted = tape.with_values(values)
    return Law(
        fitted, noise, sample.form_bits(fitted), np.log2(2 + ranges * sharpness),
        variance * (inverse.T @ inverse), units, tape, values, count < steps,
    )  # fmt: skip


def _normalised(matrix: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The Jacobian with rows of a like size, their norms, their correlations, and the unit of each number."""
    lengths = np.abs(matrix).max(axis=1) + 1e-300
    matrix /= lengths[:, None]
    gram = matrix @ matrix.T
    norms = np.sqrt(gram.diagonal()) + 1e-150
    return matrix, norms, gram / norms / norms[:, None], 1 / (lengths * norms + 1e-300)
