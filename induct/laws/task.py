"""One whole fit: sets rows aside, searches the rest, and settles the winner's constants on them all."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from induct.driver.budget import Budget, WarmStart
from induct.driver.stops import Reason
from induct.errors import InputError, excerpt
from induct.language.terms import Term
from induct.language.types import Integers
from induct.laws.digits import with_deserved_digits
from induct.laws.fitting import Law, fit
from induct.laws.forms import as_guess, read_form, started
from induct.laws.formula import Input, Node, Product, Sum, as_sum, columns_of, free
from induct.laws.language import LawLanguage
from induct.laws.normal_form import normal
from induct.laws.pool import Pool
from induct.laws.rewrites import loosened
from induct.laws.sample import Sample
from induct.laws.search import LawSearch
from induct.laws.snapping import tidied
from induct.laws.units import Dimensions
from induct.measurements import Measurements
from induct.objectives.losses import Objective

LEAST_ROWS_TO_SPARE = 60
_SEARCHED_ROWS = 1000
_CHOOSING_ROWS = 10_000
_FITTED_ROWS = 100_000
_LEAST_GAIN = 4.0  # bits over the constant


@dataclass(frozen=True)
class Findings:
    law: Law  # fitted on `fitted_rows`
    fitted_rows: Integers
    blind: Node  # the same law before it met the unseen rows
    seen: Integers
    unseen: Integers
    gain: float  # in bits, over the constant
    frontier: list[Node]
    reason: Reason
    rounds: int  # that were finished
    notes: list[str]

    @property
    def is_law(self) -> bool:
        return self.gain > _LEAST_GAIN


class Study:
    def __init__(
        self,
        data: Measurements,
        language: LawLanguage,
        budget: Budget,
        dimensions: Dimensions | None,
        objective: Objective,
    ) -> None:
        self.data, self.language, self.budget, self.dimensions = data, language, budget, dimensions
        self.notes: list[str] = []
        self.inputs = [Input(i, bool(column.min() >= 0)) for i, column in enumerate(data.columns)]
        self.whole = Sample(
            data.columns, data.y, data.trust, self.inputs if dimensions else self._informative(), objective
        )

    def run(
        self, names: Mapping[str, int], guess: str | None, form: str | None, start: WarmStart
    ) -> Findings:
        """`names` are those by which a guess or a form may refer to the columns."""
        rows = len(self.data.y)
        order = np.random.default_rng(self.budget.seed).permutation(rows)
        spared = max(12, rows // 10) if rows >= LEAST_ROWS_TO_SPARE else 0
        seen, unseen = order[spared:], order[:spared]
        sample = self.whole.take(seen[:_SEARCHED_ROWS])
        self.budget.seconds -= min(self.budget.seconds / 2, 0.05 + 1.2 * min(1, rows / _FITTED_ROWS))
        starts = self._starts(sample, names, form or guess, is_form=form is not None)
        if form is None:
            earlier = (as_sum(self.language.formula(term, self.inputs)) for term in start.terms)
            starts += [formula for law in earlier for formula in (law, loosened(law))]
        search = LawSearch(
            sample, self.language, self.budget, self.dimensions, starts, is_form=form is not None
        )
        if form is None and (rows < 3 or not np.ptp(self.data.y)):
            self.notes.append("The target never changes." if rows > 2 else "A law needs at least three rows.")
            reason: Reason = "solved"
        else:
            reason = search.run(start.position)
        if form is not None and search.pool.best is None:
            raise InputError(
                f"the form {excerpt(form)} breaks the units or the size limit, or has too many constants"
            )

        constant = _constant(sample)
        best = search.pool.best or constant
        frontier = _frontier(search.pool) if form is None else []
        is_rushed = reason == "interrupted"
        if len(seen) > len(sample) and not is_rushed:
            sample = self.whole.take(seen[:_CHOOSING_ROWS])
            best, constant = self._chosen_again(best, search.pool, sample), _constant(sample)
        elif form is None and _gain(best, constant, sample) <= _LEAST_GAIN:
            gains = {
                law: _gain(law, constant, sample)
                for law in search.pool.ranked()
                if 3 * len(law.values) <= rows
            }
            laws = (law for law, gain in gains.items() if gain > _LEAST_GAIN + 3)
            best = next(filter(None, map(search.pool.presentable, laws)), best)
        gain = _gain(best, constant, sample)
        if gain <= _LEAST_GAIN and form is None:
            best = constant
        fitted_rows = np.sort(order[-(_CHOOSING_ROWS if is_rushed else _FITTED_ROWS) :])
        everything = self.whole.take(fitted_rows)
        final = _constant(everything) if best is constant else _refitted(best, everything, patient=True)
        if final is None:  # it is undefined on a row that it had not seen
            usable = (
                _refitted(law, everything, patient=True)
                for law in search.pool.ranked()
                if search.pool.presentable(law)
            )
            final = best = next(filter(None, usable), None) or _constant(everything)
            gain = _gain(final, _constant(everything), everything)
        rounds = search.round + (reason == "solved")
        return Findings(
            final, fitted_rows, best.formula, seen, unseen, gain, frontier, reason, rounds, self.notes
        )

    def bits_of(self, term: Term) -> float:
        """The description length of a formula as it stands."""
        sample = self.whole.take(slice(None, None, len(self.whole) // _CHOOSING_ROWS + 1))
        with np.errstate(all="ignore"):
            law = fit(normal(as_sum(self.language.formula(term, self.inputs))), sample, 0)
        return law.bits if law else math.inf

    def _informative(self) -> list[Input]:
        """Without the columns that never change, or that repeat another."""
        kept: dict[bytes, list[Input]] = {}
        for v, name, column in zip(self.inputs, self.data.names, self.data.columns, strict=True):
            alike = kept.setdefault(column[:: len(column) // 64 + 1].tobytes(), [])
            twin = next(
                (other for other in alike if np.array_equal(self.data.columns[other.column], column)), None
            )
            if twin:
                self.notes.append(
                    f"Left out {excerpt(name)}, which repeats {excerpt(self.data.names[twin.column])}."
                )
            elif column.min() < column.max():
                alike.append(v)
            elif len(column) > 1:
                self.notes.append(f"Left out {excerpt(name)}, which never changes.")
        return sorted(v for alike in kept.values() for v in alike)

    def _starts(
        self, sample: Sample, names: Mapping[str, int], text: str | None, is_form: bool
    ) -> list[Node]:
        if text is None:
            return []
        form = read_form(text, self.language, {name: self.inputs[i] for name, i in names.items()})
        if self.language.term(form) is None:
            raise InputError(f"{excerpt(text)} uses an operator that is not allowed")
        laws = started(form, sample, self.budget)
        if not laws:
            raise InputError(
                f"{excerpt(text)} is undefined on some rows, for every value of its constants that was tried"
            )
        return [law.formula for law in laws] if is_form else as_guess(laws[0].formula, self.language, sample)

    def _chosen_again(self, best: Law, pool: Pool, sample: Sample) -> Law:
        """More rows may pay for a longer law, or show that a constant was not a simple number after all."""
        rivals = [
            law for law in pool.ranked()[:12] if law.misfit.bits < best.misfit.bits and pool.presentable(law)
        ][:3]
        refits = [_refitted(law, sample) for law in (best, *rivals)]
        if (
            refits[0]
            and (loose := fit(loosened(refits[0].formula), sample))
            and loose.misfit.bits < refits[0].misfit.bits - 5
        ):
            refits.append(pool.presentable(tidied(loose, sample)))
        return min(filter(None, refits), key=lambda law: law.bits, default=best)


def _gain(law: Law, constant: Law, sample: Sample) -> float:
    """Strictness decides between laws. Whether there is any law is judged without it."""
    leniency = (law.form_bits - constant.form_bits) * (1 - 1 / sample.strictness)
    return constant.bits - law.bits + leniency if columns_of(law.formula) else 0.0


def _constant(sample: Sample) -> Law:
    """The mean, charged for its errors as any law is."""
    sample.scale, sample.kept = sample.scales[0], None
    law = fit(Sum([Product(free(sample.y[0]))]), sample, patient=True)
    if law is None:
        raise InputError("the target or its weights are too near the limits of floats; rescale them")
    others = (
        _refitted(replace(law, misfit=replace(law.misfit, scale=scale)), sample) for scale in sample.scales
    )
    return replace(
        law, misfit=replace(law.misfit, bits=min(other.misfit.bits for other in (law, *others) if other))
    )


def _refitted(law: Law, sample: Sample, patient: bool = False) -> Law | None:
    """On other rows, under the kind of noise that suited it, and without the outliers among them."""
    knee = law.misfit.scale.knee
    sample.scale = min(
        sample.scales, key=lambda s: abs(math.log(min(s.knee, 1e300)) - math.log(min(knee, 1e300)))
    )
    sample.kept = None
    refit = fit(law.formula, sample, 0)
    for _ in range(2):
        if refit:
            sample.assume(refit.misfit)
            refit = fit(refit.formula, sample, 300 if len(sample) < 2000 else 5, patient)
    return refit


def _frontier(pool: Pool) -> list[Node]:
    """For each length, the law that fits best; only those that beat every shorter one."""
    kept: list[Law] = []
    for law in sorted(pool.laws.values(), key=lambda law: (law.form_bits, law.misfit.bits)):
        if (not kept or law.misfit.bits < kept[-1].misfit.bits - 1) and (shown := pool.presentable(law)):
            kept.append(shown)
    return [with_deserved_digits(law)[0] for law in kept[:: len(kept) // 24 + 1]]
