"""Fits the leading forms to every group, and turns the best into a Result."""

import math
from dataclasses import replace

import numpy as np

from induct.driver.archive import posterior
from induct.driver.stops import Stop
from induct.driver.verdicts import ENOUGH_EVIDENCE, verdict
from induct.errors import InputError
from induct.groups.grouped import Group, Grouped, substituted
from induct.groups.mixed import Groups, Mixed
from induct.groups.task import GroupTask
from induct.language.program import Program
from induct.language.terms import Variable
from induct.language.types import NUMBER, Value
from induct.laws.constants import Named, curve_names
from induct.laws.estimates import with_digits
from induct.laws.formula import columns_of
from induct.laws.measured import YOURS
from induct.laws.result import written
from induct.measurements import categories_of, listed
from induct.report.record import Alternative
from induct.report.result import Result

_SHORTLIST = 5
_CLOSE = 8.0  # bits
_WHY = {
    "exact": "it fits every row to the precision of floats",
    "approximate": "one form plus {noise} noise",
    "none": "nothing found beats each group's mean",
}


def group_result(task: GroupTask, by: str, labels: list[Value], stop: Stop) -> Result:
    data, shortlist = task.study.data, _shortlist(task)
    evidence = task.level.bits - shortlist[0].bits if shortlist else 0.0
    is_law = evidence > task.tuning.least_gain
    if not is_law and not any(task.forms):
        shortlist = [task.level]
    rows = np.argsort(task.codes, kind="stable")
    groups, bits = task.groups, [mixed.bits for mixed in shortlist]
    if len(rows) > len(task.rows):
        groups = Groups(task.study.whole.take(rows), task.codes[rows], task.tuning.spread_bits)
        is_rushed = stop.reason in ("time", "interrupted") and task.budget.elapsed > task.budget.seconds - 1
        near = [m for m in shortlist[: 1 if is_rushed else 3] if m.bits < bits[0] + _CLOSE]
        refits = [(refit, old) for old in near if (refit := _on_all(old, task.groups, groups))]
        if not refits:
            raise InputError(
                "the law of the largest groups is undefined on some of the others; give a form or bounds"
            )
        refits.sort(key=lambda pair: pair[0].bits)
        behind = [m for m in shortlist if m not in near]
        lead = refits[0][0].bits - refits[0][1].bits  # the others keep their lag
        shortlist = [refit for refit, _ in refits] + behind
        bits = [refit.bits for refit, _ in refits] + [
            max(m.bits + lead, refits[0][0].bits + _CLOSE) for m in behind
        ]
    else:
        rows = task.rows
    best, weights = shortlist[0], posterior(bits)
    grouped = replace(
        _grouped(best, groups, task, by, labels), data=(data, np.searchsorted(groups.present, task.codes))
    )
    rivals = []
    for mixed, weight in zip(shortlist[1:], weights[1:], strict=True):
        named, name = Named(mixed.formula, task.language), _name(mixed, task)
        y = (groups if len(mixed.predicted) == len(groups.sample) else task.groups).sample.y
        text = written(named.form or named.program) + f"   ({name})" * bool(name)
        rivals.append(
            Alternative(named.program, weight, [], float(np.sqrt(np.mean((mixed.predicted - y) ** 2))), text)
        )
    notes = [*data.notes, *(note for note in task.study.notes if "repeated row" not in note)]
    if has_outliers := is_law and len(best.noise.outliers) > 0 and not best.variance < 1e-18:
        places = np.sort(data.places[rows[best.noise.outliers]])
        notes.append(f"Outliers, which the constants ignore: {listed(data.place_word, places)}.")
    is_exact = (
        is_law
        and best.noise.is_rounding
        and not has_outliers
        and len(rows) > len(groups) * best.varies.sum() + len(best.values)
    )
    result = Result(
        grouped.programs[data.target], verdict(is_exact, max(evidence, ENOUGH_EVIDENCE) * is_law),
        replace(stop, seconds=task.budget.elapsed), weight=weights[0], evidence=evidence, alternatives=rivals,
        notes=notes, ranges=data.ranges, categories=categories_of(data.inputs, data.columns), joint=grouped,
        simplify=written,
    )  # fmt: skip
    noise = ("additive" if best.noise.model.is_additive else "relative") + ", correlated" * bool(
        best.noise.correlation
    )
    return replace(
        result,
        sections=list(
            grouped.sections(result, f"{result.verdict}: {_WHY[result.verdict].format(noise=noise)}")
        ),
    )


def _shortlist(task: GroupTask) -> list[Mixed]:
    """Every form of the user's, and those others that are more than a leader in other words."""
    listed_: list[Mixed] = []
    for candidate in task.archive.ranked():
        mixed, form = candidate.state, task.typed[candidate.key]
        if form is not None:
            is_new = form not in (task.typed[other.formula.key] for other in listed_)
        else:
            gaps = (
                (np.abs(mixed.predicted - other.predicted) * other.noise.model.weights).max() ** 2
                / other.variance
                for other in listed_
            )
            is_new = (
                len(listed_) < _SHORTLIST and bool(columns_of(mixed.formula)) and min(gaps, default=1) > 0.1
            )
        listed_ += [mixed] * bool(is_new)
    return listed_


def _on_all(mixed: Mixed, searched: Groups, groups: Groups) -> Mixed | None:
    """More groups may show that another constant varies."""
    models, place = groups.sample.noise_models, searched.sample.noise_models.index(mixed.noise.model)
    is_last = place + 1 == len(searched.sample.noise_models)
    groups.sample.noise_model = models[-1 if is_last and place else min(place, len(models) - 1)]
    enough = mixed.variance * (mixed.noise.model.unit / groups.sample.noise_model.unit) ** (
        2 * mixed.noise.model.is_additive
    )
    return groups.fit(mixed.formula, groups.seated(mixed.formula, enough)[0])


def _name(mixed: Mixed, task: GroupTask) -> str:
    return YOURS if task.typed.get(mixed.formula.key) else curve_names(mixed.formula)


def _grouped(mixed: Mixed, groups: Groups, task: GroupTask, by: str, labels: list[Value]) -> Grouped:
    language, model, varies, is_exact = (
        task.language,
        mixed.noise.model,
        mixed.varies,
        mixed.noise.is_rounding,
    )
    named, count = Named(mixed.formula, language), len(varies)
    order = [named.names.index(name) for name in named.written_names]
    inputs = language.space.inputs
    space = language.grammar.space(
        [*inputs, *(Variable(n, len(inputs) + i) for i, n in enumerate(named.written_names))], NUMBER
    )
    general = Program(substituted(language.symbolic(named.named), {}, space), space, in_floats=True)
    # Errors that are alike do not average out.
    likeness = mixed.noise.correlation
    inflation = (
        1 + 2 * likeness.share * min(likeness.memory / (1 - likeness.memory), groups.counts.mean() / 4)
        if likeness
        else 1
    )
    typical = (
        np.where(np.outer(varies, varies), 0, mixed.centre_covariance)
        * np.outer(~varies, ~varies)
        * inflation
    )
    typical += np.diag(varies * (mixed.spreads**2 + mixed.centre_covariance.diagonal()))
    own = mixed.own.copy()
    # No constant makes up for another here, so each may move only within its error when the others are held.
    held = [_held(covariance) for covariance in mixed.covariances]
    centre = with_digits(
        mixed.values,
        np.diag(np.where(varies, np.sqrt(typical.diagonal()), np.min(held, axis=0) / math.sqrt(len(held)))),
        is_exact,
    )
    own[:, ~varies] = centre[~varies]
    for values, errors in zip(own, held, strict=True):
        values[varies] = with_digits(values[varies], np.diag(errors[varies]), is_exact)
    misses = groups.run(mixed.tape, own)[0][-1] - groups.sample.y
    errors = np.sqrt(np.add.reduceat(misses**2, groups.edges) / groups.counts)
    scales = (
        np.add.reduceat(1 / model.weights, groups.edges) / groups.counts
        if model.is_additive
        else np.ones(len(groups))
    )
    deviations = math.sqrt(mixed.variance) * scales

    def group(
        label: Value, rows: int, error: float, values: np.ndarray, covariance: np.ndarray, deviation: float
    ) -> Group:
        return Group(
            label,
            int(rows),
            float(error),
            values[order].tolist(),
            covariance[np.ix_(order, order)].tolist(),
            float(deviation),
        )

    members = [
        group(labels[code], *parts)
        for code, *parts in zip(
            groups.present, groups.counts, errors, own, mixed.covariances * inflation, deviations, strict=True
        )
    ]
    return Grouped(
        task.study.data.target, by, general, written(general), _name(mixed, task), named.written_names,
        [named.names[i] for i in order if varies[i]], members,
        group(None, 0, math.nan, centre, typical, float(np.sqrt(np.mean(deviations**2)))), model.knee,
        float(max(len(misses) - count - len(groups) * varies.sum(), len(groups) - 1, 1)),
    )  # fmt: skip


def _held(covariance: np.ndarray) -> np.ndarray:
    """Each constant's standard error if the others were known."""
    units = np.sqrt(np.abs(covariance.diagonal())) + 1e-150
    return units / np.sqrt(
        np.abs(np.linalg.inv(covariance / np.outer(units, units) + 1e-12 * np.eye(len(units))).diagonal())
    )
