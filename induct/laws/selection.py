"""Model selection: the best law of each shape, their weights, and their final constants."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from induct.driver.archive import posterior
from induct.driver.stops import Stop
from induct.errors import InputError
from induct.laws.fitting import Law, descend, fit, with_steps_placed
from induct.laws.formula import (
    ONE,
    Apply,
    Input,
    Node,
    Number,
    Product,
    Sum,
    as_sum,
    calls_by_row,
    columns_of,
    free,
    is_curve,
)
from induct.laws.population import Population
from induct.laws.prior import BITS_PER_COST
from induct.laws.rewrites import loosened, upright
from induct.laws.sample import Sample
from induct.laws.snapping import tidied
from induct.laws.study import Study
from induct.laws.tape import values_of
from induct.objectives.noise import Aim

_CHOOSING_ROWS = 10_000
_SHORTLIST = 5
_MOST_LOOKED_AT = 300
_MOST_ON_FRONTIER = 24
_WIDE = 0.1  # relative noise, below which its mean and its median are within half a percent
_CLOSE = 4.0  # bits
_REAL_GAIN = 5.0  # bits in the errors, without which more parts make no other shape


class Finalists(NamedTuple):
    """What one search hands in."""

    laws: list[Law]  # the best first
    front: list[Law]
    population: Population
    stop: Stop
    form: str | None  # as the user typed it


class Listed(NamedTuple):
    law: Law  # on all the fitted rows
    blind: Node  # the same law before it met the unseen rows
    bits: float  # on the rows that it was chosen by
    form: str | None


@dataclass(frozen=True)
class Choice:
    shortlist: list[Listed]
    sample: Sample  # of the final constants
    gain: float  # of the first, in bits, over the mean
    is_law: bool

    @property
    def weights(self) -> list[float]:
        return posterior([float(listed.bits) for listed in self.shortlist])


def finalists(population: Population, stop: Stop, form: str | None) -> Finalists:
    """Only now are laws other than the best worth the search for poles."""
    budget, archive, best = population.budget, population.archive, population.best

    def admitted(law: Law) -> Law | None:
        is_late = budget.elapsed > budget.seconds and calls_by_row(law.formula)
        archive.offer(candidate := None if is_late else population.candidate(law))
        return candidate.state if candidate else None

    front = population.front() if form is None else []
    for law in front:
        admitted(law)
    laws = list(filter(None, [population.shortest_tolerated() or best]))
    for law in population.ranked()[: _MOST_LOOKED_AT * (form is None and not (best and best.is_exact))]:
        # A law far behind is of use only as a shape that the user knows.
        is_wanted = (
            not laws
            or _is_one_curve(law.formula)
            or law.bits < laws[0].bits + _CLOSE
            or population.sample.choices > 1
        )
        if (
            len(laws) <= _SHORTLIST
            and is_wanted
            and columns_of(law.formula)
            and _is_new(law, laws, population.sample)
        ):
            law = tidied(population.under_own_noise(law), population.sample)
            if columns_of(law.formula) and _is_new(law, laws, population.sample):
                laws += filter(None, [admitted(law)])
    laws = [population.with_units(_upright(law, population.sample)) or law for law in laws]
    shown = [candidate.state for candidate in archive.front() if form is None]
    return Finalists(laws, shown[:: len(shown) // _MOST_ON_FRONTIER + 1], population, stop, form)


def _upright(law: Law, sample: Sample) -> Law:
    formula = upright(law.formula, sample.columns)
    return law if formula is law.formula else _refitted(replace(law, formula=formula), sample) or law


def _is_one_curve(formula: Node) -> bool:
    """A line, a parabola, or a named curve or a sum of it, with or without a baseline."""
    bases = [base for term in as_sum(formula).terms for base, _ in term.factors]
    is_plain = all(len(term.factors) < 2 for term in as_sum(formula).terms) and len(bases) <= 2
    exponents = {exponent for term in as_sum(formula).terms for _, exponent in term.factors}
    kinds = {base.operator.name if is_curve(base) else type(base) for base in bases}
    return is_plain and len(kinds) == 1 and not kinds & {Sum, Apply} and exponents <= {ONE, Number(2.0)}


def _is_new(law: Law, listed: Sequence[Law], sample: Sample) -> bool:
    """Whether it is more than one of those in other words, or with something idle added."""
    parts = Counter(_parts(law.formula))
    for other in listed:
        theirs, difference = Counter(_parts(other.formula)), np.abs(law.predicted - other.predicted)
        if parts == theirs or (theirs and parts > theirs and law.data_bits > other.data_bits - _REAL_GAIN):
            return False
        is_near = (difference * other.noise.model.weights).max() ** 2 < other.noise.variance
        if is_near and (_can_be(law, other, sample) or _can_be(other, law, sample)):
            return False
    return True


def _can_be(law: Law, other: Law, sample: Sample) -> bool:
    """Whether some constants give it the other's values on every row, though it has no more of them."""
    tape, aim = law.tape, Aim(np.array([other.predicted, other.noise.model.weights]), 0.0)
    numbers = tape.numbers_with(law.values[None])
    found = descend(tape.program[None], numbers, tape.about.copy(), tape.callbacks, sample.columns, aim, 10)
    return len(law.values) <= len(other.values) and bool(found.totals[0] < 1e-8 * other.noise.variance)


def _parts(formula: Node) -> Iterator[str]:
    """Its factors, without regard to their numbers."""

    def outline(node: Node) -> str:
        if isinstance(node, Apply):
            operands = node.operands[:1] if is_curve(node) else node.operands
            return f"{node.operator.name}{[*map(outline, operands)]}"
        return (
            node.key
            if isinstance(node, Input)
            else str(sorted([sorted(_parts(t)) for t in as_sum(node).terms]))
        )

    for term in as_sum(formula).terms:
        for base, exponent in term.factors:
            yield outline(base) + ("" if exponent.value == 1 else "^" if exponent.value > 0 else "/")


def choose(study: Study, found: Sequence[Finalists]) -> Choice:
    """The laws in order, by more rows if there are more. The mean comes first if no law gains enough on it."""
    sample, least = found[0].population.sample, study.whole.tuning.least_gain
    entries = [Listed(law, law.formula, law.bits, one.form) for one in found for law in one.laws]
    is_rushed = any(one.stop.reason == "interrupted" for one in found)
    is_rushed |= any(calls_by_row(entry.blind) for entry in entries[:1])
    if len(study.seen) > len(sample) and not is_rushed:
        sample = study.whole.take(study.seen[:_CHOOSING_ROWS])
        entries = [entry for one in found for entry in _chosen_again(one, sample)]
    entries = [entry for entry in entries if entry.form is not None or columns_of(entry.blind)]
    entries = sorted(list(_within_tolerance(entries, study)) or entries, key=lambda entry: entry.bits)
    means, has_forms = _means(sample), any(one.form is not None for one in found)
    gains = {entry.blind: _gain(entry.law, means, sample) for entry in entries}
    if entries and gains[entries[0].blind] <= least and not has_forms:
        # Strictness decides between laws, but a modest one that is clearly better than none should not lose by it.
        modest = (e for e in entries if gains[e.blind] > least + 3 and 3 * len(e.law.values) <= len(sample))
        first = next(modest, entries[0])
        entries = [first._replace(bits=entries[0].bits), *(entry for entry in entries if entry is not first)]
    everything = study.whole.take(np.sort(study.fitted[-_CHOOSING_ROWS if is_rushed else 0 :]))
    refits = ((entry, _final(entry.law, everything)) for entry in _shown(entries, sample))
    # A law may be undefined on a row that it had not seen.
    shortlist = [entry._replace(law=law) for entry, law in refits if law]
    gain = gains[shortlist[0].blind] if shortlist else 0.0
    if not shortlist or (gain <= least and not has_forms):
        bits = shortlist[0].bits + gain - least if shortlist else 0.0
        shortlist = [
            Listed(_means(everything)[0], means[0].formula, bits, None),
            *shortlist[: _SHORTLIST - 1],
        ]
    return Choice(shortlist, everything, gain, gain > least)


def _within_tolerance(entries: Sequence[Listed], study: Study) -> Iterator[Listed]:
    """Among those, only size counts."""
    whole = study.whole
    for entry in entries if whole.requirements.tolerance else ():
        if whole.requirements.tolerates(values_of(entry.blind, whole.columns), whole.y):
            yield entry._replace(bits=BITS_PER_COST * study.language.program(entry.blind).size)


def _shown(entries: list[Listed], sample: Sample) -> list[Listed]:
    """Every form of the user's, and as many of the search's laws as there is room for, if they are other laws."""
    forms = [entry for entry in entries if entry.form is not None]
    own = [e for e in entries if e.form is None and _is_new(e.law, [form.law for form in forms], sample)]
    kept = {id(entry) for entry in (*forms, *own[: max(1, _SHORTLIST - len(forms))])}
    return [entry for entry in entries if id(entry) in kept]


def _chosen_again(found: Finalists, sample: Sample) -> Iterator[Listed]:
    """More rows may pay for a longer law, or show that a constant was not a simple number after all."""
    population = found.population
    longer = [
        law for law in population.ranked()[:12] if found.laws and law.data_bits < found.laws[0].data_bits
    ]
    admitted = filter(None, map(population.candidate, longer[:3]))
    refits = list(
        filter(None, (_refitted(law, sample) for law in (*found.laws, *(c.state for c in admitted))))
    )
    loose = refits and fit(loosened(refits[0].formula), sample)
    if loose and loose.data_bits < refits[0].data_bits - _REAL_GAIN:
        # Its poles and its units are judged on the rows of the search.
        looser = population.candidate(fit(tidied(loose, sample).formula, population.sample, 0))
        refits += filter(None, [_refitted(looser.state, sample)] if looser else [])
    listed: list[Law] = []
    for law in sorted((population.with_units(law) or law for law in refits), key=lambda law: law.bits)[
        : None if found.form is None else 1
    ]:
        if _is_new(law, listed, sample):
            listed.append(law)
            yield Listed(law, law.formula, law.bits, found.form)


def _gain(law: Law, means: Sequence[Law], sample: Sample) -> float:
    """Over the mean. Strictness decides between laws, but whether there is any law is judged without it.

    Two series that merely wander leave errors that wander too. So only against such a law may the mean's do so.
    """
    bits = min(
        mean.bits
        + (likeness.saved if (likeness := mean.noise.correlation) and not law.noise.correlation else 0)
        for mean in means
    )
    leniency = (1 - 1 / sample.strictness) * (law.form_bits - means[0].form_bits)
    return bits - law.bits + leniency if columns_of(law.formula) else 0.0


def _means(sample: Sample) -> list[Law]:
    """The plain mean, and then the like under each kind of noise."""
    sample.noise_model, sample.kept = sample.noise_models[0], None
    law = fit(Sum([Product(free(sample.y[0]))]), sample, patient=True)
    if law is None:
        raise InputError("the target or its weights are too near the limits of floats; rescale them")
    others = (_refitted(replace(law, noise=replace(law.noise, model=m)), sample) for m in sample.noise_models)
    return [law, *filter(None, others)]


def _final(law: Law, sample: Sample) -> Law | None:
    """A fit to logarithms gives the median of wide relative noise. Weights from its own values give the mean."""
    refit = _refitted(law, sample, patient=True)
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


def _refitted(law: Law, sample: Sample, patient: bool = False) -> Law | None:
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
