"""Model selection: sets rows aside, chooses among the archive's laws, and settles the winner's constants."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from induct.errors import InputError
from induct.language.types import Integers
from induct.laws.fitting import Law, fit
from induct.laws.formula import Node, Product, Sum, calls_by_row, columns_of, free
from induct.laws.population import Population
from induct.laws.rewrites import loosened
from induct.laws.sample import Sample
from induct.laws.snapping import tidied

SEARCHED_ROWS = 1000
FITTED_ROWS = 100_000
_CHOOSING_ROWS = 10_000
_LEAST_ROWS_TO_SPARE = 60


class Split(NamedTuple):
    seen: Integers
    unseen: Integers
    fitted: Integers  # for the final constants; they may be of either kind

    @staticmethod
    def of(rows: int, seed: int) -> "Split":
        order = np.random.default_rng(seed).permutation(rows)
        spared = max(12, rows // 10) if rows >= _LEAST_ROWS_TO_SPARE else 0
        return Split(order[spared:], order[:spared], order[-FITTED_ROWS:])


@dataclass(frozen=True)
class Choice:
    law: Law
    blind: Node  # the same law before it met the unseen rows
    split: Split
    gain: float  # in bits, over the constant
    is_law: bool


def choose(population: Population, whole: Sample, split: Split, is_rushed: bool) -> Choice:
    """The archive's best, or a rival that more rows prefer; or the mean, if no law gains enough on it."""
    sample, least = population.sample, whole.tuning.least_gain
    ranked: list[Law] = [candidate.state for candidate in population.archive.ranked()]
    constant = _constant(sample)
    best = population.best or constant
    is_rushed |= calls_by_row(best.formula)
    if len(split.seen) > len(sample) and not is_rushed:
        sample = whole.take(split.seen[:_CHOOSING_ROWS])
        best, constant = _chosen_again(best, ranked, population, sample), _constant(sample)
    elif not population.is_form and _gain(best, constant, sample) <= least:
        modest = (law for law in ranked if 3 * len(law.values) <= len(whole))
        best = next((law for law in modest if _gain(law, constant, sample) > least + 3), best)
    gain = _gain(best, constant, sample)
    if gain <= least and not population.is_form:
        best = constant
    split = split._replace(fitted=np.sort(split.fitted[-_CHOOSING_ROWS if is_rushed else 0 :]))
    everything = whole.take(split.fitted)
    final = _constant(everything) if best is constant else _refitted(best, everything, patient=True)
    if final is None:  # it is undefined on a row that it had not seen
        usable = (_refitted(law, everything, patient=True) for law in ranked)
        final = best = next(filter(None, usable), None) or _constant(everything)
        gain = _gain(final, _constant(everything), everything)
    return Choice(final, best.formula, split, gain, gain > least)


def _chosen_again(best: Law, ranked: list[Law], population: Population, sample: Sample) -> Law:
    """More rows may pay for a longer law, or show that a constant was not a simple number after all."""
    rivals = [law for law in ranked[:12] if law.data_bits < best.data_bits][:3]
    refits = [_refitted(law, sample) for law in (best, *rivals)]
    loose = refits[0] and fit(loosened(refits[0].formula), sample)
    if refits[0] and loose and loose.data_bits < refits[0].data_bits - 5:
        # Its poles and its units are judged on the rows of the search.
        looser = population.candidate(fit(tidied(loose, sample).formula, population.sample, 0))
        refits += [_refitted(looser.state, sample)] if looser else []
    return min(filter(None, refits), key=lambda law: law.bits, default=best)


def _gain(law: Law, constant: Law, sample: Sample) -> float:
    """Strictness decides between laws. Whether there is any law is judged without it."""
    leniency = (law.form_bits - constant.form_bits) * (1 - 1 / sample.strictness)
    return constant.bits - law.bits + leniency if columns_of(law.formula) else 0.0


def _constant(sample: Sample) -> Law:
    """The mean, charged for its errors as any law is."""
    sample.noise_model, sample.kept = sample.noise_models[0], None
    law = fit(Sum([Product(free(sample.y[0]))]), sample, patient=True)
    if law is None:
        raise InputError("the target or its weights are too near the limits of floats; rescale them")
    others = (_refitted(replace(law, noise=replace(law.noise, model=m)), sample) for m in sample.noise_models)
    least = min(other.data_bits for other in (law, *others) if other)
    return replace(law, noise=replace(law.noise, negative_log_likelihood=least))


def _refitted(law: Law, sample: Sample, patient: bool = False) -> Law | None:
    """On other rows, under the kind of noise that suited it, and without the outliers among them."""
    knee = law.noise.model.knee
    sample.noise_model = min(
        sample.noise_models, key=lambda s: abs(math.log(min(s.knee, 1e300)) - math.log(min(knee, 1e300)))
    )
    sample.kept = None
    refit = fit(law.formula, sample, 0)
    for _ in range(2):
        if refit:
            sample.assume(refit.noise)
            refit = fit(refit.formula, sample, 300 if len(sample) < 2000 else 5, patient)
    return refit
