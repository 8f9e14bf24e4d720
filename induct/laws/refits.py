"""Fits a law again: on other rows, under its own noise, or for its final constants."""

import math
from dataclasses import replace

import numpy as np

from induct.errors import InputError
from induct.laws.fitting import Law, fit, screened
from induct.laws.formula import (
    Product,
    Sum,
    free,
    is_curve,
    walk,
)
from induct.laws.sample import Sample
from induct.laws.tape import values_of

_WIDE = 0.1  # relative noise, below which its mean and its median are within half a percent


def means_of(sample: Sample) -> list[Law]:
    """The plain mean, and then the like under each kind of noise."""
    sample.noise_model, sample.kept = sample.noise_models[0], None
    law = fit(Sum([Product(free(sample.y[0]))]), sample, patient=True)
    if law is None:
        raise InputError("the target or its weights are too near the limits of floats; rescale them")
    others = (refitted(replace(law, noise=replace(law.noise, model=m)), sample) for m in sample.noise_models)
    return [law, *filter(None, others)]


def final_fit(law: Law, sample: Sample) -> Law | None:
    """A fit to logarithms gives the median of wide relative noise. Weights from its own values give the mean."""
    refit = refitted(law, sample, patient=True)
    for _ in range(3):
        if refit and not refit.noise.model.is_additive and refit.noise.variance > _WIDE**2:
            sample.assume(noise := refit.noise)
            sample.around = refit.predicted
            moved = fit(refit.formula, sample, 10, patient=True)
            sample.around = None
            if moved:
                errors = np.delete(noise.model.errors(moved.predicted), noise.outliers)
                refit = replace(moved, noise=replace(noise, variance=float(np.mean(errors**2))))
    return refit


def refitted(law: Law, sample: Sample, patient: bool = False) -> Law | None:
    """On other rows, under the kind of noise that suited it, and without the outliers among them."""
    knee = law.noise.model.knee
    sample.noise_model = min(
        sample.noise_models, key=lambda s: abs(math.log(min(s.knee, 1e300)) - math.log(min(knee, 1e300)))
    )
    sample.kept = None
    refit = fit(law.formula, sample, 0)
    refit = refit and with_steps_placed(refit, sample)
    for _ in range(2):
        if refit:
            sample.assume(assumed := refit.noise)
            refit = fit(refit.formula, sample, 300 if len(sample) < 2000 else 5, patient)
            if (
                refit
                and refit.noise.model is assumed.model
                and np.array_equal(refit.noise.outliers, assumed.outliers)
            ):
                break
    return refit


def with_steps_placed(law: Law, sample: Sample) -> Law:
    """Descent cannot move the place of a step, so the gaps around it are tried, ever more finely."""
    arguments = {
        id(n): node.operands[0] for _, node in walk(law.tape.formula) if is_curve(node) for n in node.operands
    }
    places = [
        i for i, p in enumerate(law.tape.parameters) if p.number.range.width and id(p.number) in arguments
    ]
    slopes = law.tape.jacobian(sample.columns, law.values, sample.weights) if places else law.values
    values = law.values
    for place in (place for place in places if not slopes[place].any()):
        levels = np.unique(values_of(arguments[id(law.tape.parameters[place].number)], sample.columns))
        gaps = np.append((levels[1:] + levels[:-1]) / 2, values[place])
        for stride in sorted({len(gaps) // 800 + 1, len(gaps) // 16_000 + 1, 1}, reverse=True):
            near = gaps.take(gaps[:-1].searchsorted(values[place]) + stride * np.arange(-20, 21), mode="clip")
            starts = np.where(np.arange(len(values)) == place, near[:, None], values)
            values = screened(law.tape, starts, sample, len(sample), 0, lambda: None)[1]
    return law if values is law.values else fit(law.tape.with_values(values), sample, 8) or law
