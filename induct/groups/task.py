"""The task of one law for many groups: single groups and the pooled rows suggest forms, and all groups judge them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.algebra.validation import root_mean_square
from induct.driver.archive import Archive, Candidate
from induct.driver.budget import Budget, WarmStart
from induct.driver.executor import Check
from induct.driver.stops import Reason, Stop, Stopped
from induct.driver.task import Strategy, Task
from induct.driver.tuning import Tuning, tuned
from induct.errors import InputError, excerpt
from induct.groups.mixed import Groups, Mixed
from induct.language.floats import apply_floats
from induct.language.terms import Term
from induct.language.types import Floats, Integers
from induct.laws.brief import laws_of_a_round
from induct.laws.forms import Constants
from induct.laws.formula import (
    ONE,
    Apply,
    Node,
    Number,
    Product,
    Sum,
    as_sum,
    columns_of,
    free,
    replaced,
    scaled,
    walk,
)
from induct.laws.growth import Growth
from induct.laws.library import Library
from induct.laws.normal_form import normal
from induct.laws.rewrites import loosened, relaxed, removals, unfolded
from induct.laws.rounds import EFFORTS
from induct.laws.study import Study
from induct.laws.tape import Tape

Proposals = Iterator[Candidate | None]

_LEAST_GROUPS, _LEAST_ROWS, _MOST_ROWS_EACH = 10, 240, 60  # of the search
_ROWS_ALONE = 8  # with fewer, a group suggests no form of its own
_MOST_CONSTANTS = 7


@dataclass(frozen=True)
class GroupTuning(Tuning):
    switches = (
        "functions",  # parabolas and functions of a line, which all groups may show though none does alone
        "single groups",  # the search for a law, on one group in each round
        "pooled",  # the same on all rows as one, which groups too small to fit alone need
        "neighbours",  # the leader with a part more or less, judged with each group's constants free
        "gauges",  # the same formula with its constants placed otherwise, so that fewer need vary
    )

    spread_bits: float = tuned(4.0, 0.0, "for saying that a constant varies, and by how much")
    patience: int = tuned(2, 0, "groups whose own forms bring no gain")
    margin: float = tuned(
        15.0, 0.0, "bits by which a form may trail the leader and still have its numbers snapped"
    )
    least_gain: float = tuned(
        6.0, 0.0, "bits by which a law must beat each group's mean, since many are tried"
    )


class GroupTask(Task[Stop]):
    """A candidate's state is a `Mixed` fit, and its term the law of the typical group."""

    in_floats = True
    tuning: GroupTuning

    def __init__(
        self, study: Study, codes: Integers, budget: Budget, tuning: GroupTuning, guess: str | None,
        forms: Sequence[str | None], constants: Constants,
    ) -> None:  # fmt: skip
        """Among the forms, None is the free search."""
        super().__init__(study.language.space, tuning, Archive(40))
        self.study, self.language, self.codes, self.budget = study, study.language, codes, budget
        self.guess, self.forms, self.constants = guess, forms, constants
        self.rows = self._searched_rows()
        self.groups = Groups(study.whole.take(self.rows), codes[self.rows], tuning.spread_bits)
        mean = Sum([Product(free(float(self.groups.sample.y.mean())))])
        if (level := self.groups.fit(mean, self.groups.seated(mean)[0])) is None:
            raise InputError("the target or its weights are too near the limits of floats; rescale them")
        self.level = level  # each group's mean, which any law must beat
        self.typed: dict[str, str | None] = {}  # the user's form that each candidate came from
        self._fits: dict[str, int] = {}
        self._grown: set[str] = set()
        self._seats: dict[str, Floats] = {}  # each group's start, for a formula that is about to be fitted
        self._asked: list[int] = []
        self._improved_in = 0
        self._check: Check = lambda: None  # what a search starts from is fitted however short the time

    @property
    def best(self) -> Mixed | None:
        return self.archive.best.state if self.archive.best else None

    def strategies(self) -> Sequence[Strategy]:
        return [
            Strategy("functions", self._functions),
            Strategy("single groups", self._single_group),
            Strategy("neighbours", self._neighbours),
            Strategy("pooled", self._pooled),
            Strategy("neighbours", self._neighbours),
        ]

    def score(self, term: Term) -> Candidate | None:
        formula = loosened(normal(as_sum(self.language.formula(term, self.study.inputs))))
        return next(self._offer([formula], None), None) if None in self.forms else None

    def resume(self, start: WarmStart) -> Iterator[Term | Candidate | None]:
        if None in self.forms:
            yield self._candidate(self.level, None)
        yield from start.terms
        largest = int(self.groups.counts.argmax())
        for form in filter(None, self.forms):
            for group in [largest, None][int(self.groups.counts[largest] < _ROWS_ALONE) :]:
                yield from self._suggested(group, form, 0)
            if form not in self.typed.values():
                raise InputError(
                    f"the form {excerpt(form)} could not be fitted to every group; try bounds or initial values"
                )
        if (
            self.study.is_trivial
            or not self.study.whole.inputs
            or not any("?" in (f or "?") for f in self.forms)
        ):
            raise Stopped("solved")
        self._check = self.budget.check

    def is_done(self) -> Reason | None:
        best = self.best
        patience = 0 if self.budget.is_hasty or (best and best.noise.is_rounding) else self.tuning.patience
        return "solved" if self.position - self._improved_in > patience else None

    def conclude(self, stop: Stop) -> Stop:
        return stop

    def _searched_rows(self) -> Integers:
        """Some rows of the largest groups, in the order of the groups."""
        chance, counts = np.random.default_rng(self.budget.seed), np.bincount(self.codes)
        order = np.lexsort((chance.random(len(counts)), -counts.clip(max=_MOST_ROWS_EACH)))
        enough = int(np.searchsorted(counts[order].clip(max=_MOST_ROWS_EACH).cumsum(), _LEAST_ROWS)) + 1
        most = max(_MOST_ROWS_EACH, _LEAST_GROUPS * _MOST_ROWS_EACH // np.count_nonzero(counts))
        chosen = np.sort(order[: max(enough, _LEAST_GROUPS)])
        return np.concatenate(
            [chance.permutation(np.flatnonzero(self.codes == group))[:most] for group in chosen]
        )

    def _candidate(self, mixed: Mixed, form: str | None) -> Candidate | None:
        if (term := self.language.term(formula := mixed.formula)) is None:
            return None
        self.typed[formula.key] = form
        error = root_mean_square(mixed.predicted - self.groups.sample.y)
        return Candidate(term, mixed.model_bits, mixed.data_bits, error, formula.key, state=mixed)

    def _fit(self, formula: Node) -> Mixed | None:
        """None also where even constants of each group's own would leave it far behind."""
        groups, best, sample = self.groups, self.best, self.groups.sample
        self._fits[formula.key] = times = self._fits.get(formula.key, 0) + 1
        is_shorter = best and formula.unknowns < len(best.values)  # the leader may only be its luckier twin
        seats = self._seats.pop(formula.key, None)
        if (seats is None and times > (5 if is_shorter else 2)) or (
            isinstance(formula, Sum) and formula.unknowns > _MOST_CONSTANTS
        ):
            return None
        self.budget.candidates += 1
        self._check()
        own, variance = groups.seated(formula, best.variance if best and columns_of(best.formula) else 0.0)
        own = own if seats is None else seats
        if best and isinstance(formula, Sum) and variance:
            lag = (
                len(sample) / 2 * math.log2(variance / best.variance)
                + sample.form_bits(formula)
                - best.model_bits
            )
            # Its constants will take at least a good part of what the leader's do.
            if (
                not lag
                + 0.5 * (best.model_bits - sample.form_bits(best.formula)) * (not best.noise.is_rounding)
                < 0
            ):
                return None
        to_beat = best.bits if best else math.inf
        mixed = groups.fit(formula, own, to_beat)
        if (
            mixed
            and mixed.varies.sum() > 1
            and "gauges" not in self.tuning.without
            and isinstance(formula, Sum)
        ):
            is_near = mixed.bits < to_beat + mixed.model_bits * 0.7
            for other in _gauges(mixed.formula) if is_near else ():
                refit = groups.fit(other, groups.seated(other, mixed.variance)[0], mixed.bits)
                mixed = refit if refit and refit.bits < mixed.bits - 1 else mixed
        return mixed

    def _offer(self, formulas: Iterable[Node], form: str | None) -> Proposals:
        for formula in formulas:
            best = self.best
            if not columns_of(formula) and form is None:
                continue
            if (mixed := self._fit(formula)) is None:
                continue
            while (
                mixed.bits
                < (best.bits if best else math.inf) + self.tuning.margin + mixed.digit_bits.sum() / 2
            ):
                bits, tidier = mixed.bits, (self._fit(normal(f)) for f in mixed.snapped(self.groups.sample))
                if not (better := next((one for one in tidier if one and one.bits < bits - 0.01), None)):
                    break
                mixed = better
            yield self._candidate(mixed, form)
            if self.best is mixed:
                self.groups.sample.assume(mixed.noise)
                if best is None or mixed.bits < best.bits - 3:
                    self._improved_in = self.position

    def _suggested(self, group: int | None, form: str | None, depth: int) -> Proposals:
        """By a round of the search for a law, on one group or on all."""
        data, rows = self.study.data, self.rows[slice(None) if group is None else self.groups.rows(group)]
        rows, whole = np.sort(rows), self.study.whole
        part = replace(
            data, columns=[column[rows] for column in data.columns], y=data.y[rows], places=data.places[rows],
            trust=None if data.trust is None else data.trust[rows],
        )  # fmt: skip
        study = Study(
            part, self.language, whole.objective, whole.tuning, whole.requirements, self.budget.seed
        )
        try:
            laws = laws_of_a_round(study, self.budget, WarmStart((), depth), self.guess, form, self.constants)
        except InputError:
            if group is None:
                raise
            return  # the pooled rows will tell whether the form is at fault
        exact = [law for law in laws if law.is_exact][:2]
        # One group's rows can pay for little, so its longer laws mostly follow its noise.
        most = min((law.bits for law in laws), default=0) + 3 * self.tuning.margin
        laws = sorted((law for law in laws if law.bits < most), key=lambda law: law.length)
        yield from self._offer((normal(loosened(law.formula)) for law in exact or laws), form)

    def _functions(self, number: int) -> Proposals:
        sample, language = self.groups.sample, self.language
        least, size = min((f.cost for f in language.functions), default=0), free(float(sample.y.std()))
        for v in sample.inputs[:3] if number == 0 and None in self.forms else ():
            rate = 3 / float(np.ptp(column := sample.columns[v.column]))
            powers = [Product(size), *(scaled(v, size, Number(float(n))) for n in (1, 2))]
            line = Sum([scaled(v, free(rate)), Product(free(1 - rate * column.min()))])
            parts = [Apply(function, line) for function in language.functions if function.cost == least]
            forms = [Sum(powers[:2]), Sum(powers), *(Sum([scaled(part, size)]) for part in parts)]
            if exp := language.playing.get("exponential"):  # a wave may die away
                decay = Apply(exp, Sum([scaled(v, free(-rate))]))
                forms += [
                    Sum([Product(size, [(p, ONE), (decay, ONE)])]) for p in parts if p.operator.shape.period
                ]
            for function in (
                part.operator for part in parts
            ):  # the search for a law has these as its offsets
                if origin := float(
                    np.nan_to_num(apply_floats(function, [np.zeros(1)])[0], neginf=0, posinf=0)
                ):
                    rise = Sum(
                        [scaled(Apply(function, Sum([scaled(v, free(rate))]))), Product(Number(-origin))]
                    )
                    forms += [Sum([scaled(rise, size, Number(power))]) for power in (1.0, -1.0)]
            yield from self._offer(map(normal, forms), None)

    def _single_group(self, number: int) -> Proposals:
        groups, best = self.groups, self.best or self.level
        misses = np.add.reduceat(best.noise.model.errors(best.predicted) ** 2, groups.edges) / groups.counts
        # In turn the group that the leader suits worst, and the one with the strongest signal.
        order = np.argsort(-(groups.sizes if number % 2 == 0 else misses)).tolist()
        order = [group for group in order if groups.counts[group] >= _ROWS_ALONE]
        for group in sorted(order, key=self._asked.count)[:1]:
            self._asked.append(group)
            for form in (form for form in self.forms if "?" in (form or "?")):
                yield from self._suggested(group, form, self._asked.count(group) - 1)

    def _pooled(self, number: int) -> Proposals:
        is_needed = number == 1 or not self._asked
        if is_needed and None in self.forms and not (self.best and self.best.noise.is_rounding):
            yield from self._suggested(None, None, number)

    @cached_property
    def _library(self) -> Library:
        sample = self.groups.sample
        return Library(sample, sample.inputs, (), EFFORTS[0]._replace(rows=len(sample)), self.budget)

    def _neighbours(self, _: int) -> Proposals:
        """Of the leader, a few times if it changes, and of one runner-up."""
        for spare in (0, 0, 0, 1):
            leaders = [c for c in self.archive.ranked()[: 1 + 2 * spare] if c.key not in self._grown]
            for candidate in leaders[:1]:
                self._grown.add(candidate.key)
                with suppress(*NUMERICAL_FAILURES):
                    yield from self._offer(
                        map(normal, self._near(candidate.state)), self.typed[candidate.key]
                    )

    def _near(self, mixed: Mixed) -> Iterator[Node]:
        groups, sample, formula = self.groups, self.groups.sample, mixed.formula
        # A smaller formula starts from each group's own constants, or it might lose to the leader by its start alone.
        each = (
            removals(mixed.tape.with_values(values), sample.columns) for values in (mixed.values, *mixed.own)
        )
        for versions in zip(*each, strict=True):
            smaller, *own = (normal(loosened(version)) for version, _ in versions)
            if all(one.key == smaller.key for one in own):
                self._seats[smaller.key] = np.array([Tape(one).start for one in own])
            yield smaller
        if isinstance(formula, Sum):
            yield from unfolded(formula, self.language)
        if mixed.noise.is_rounding:
            return
        if isinstance(formula, Sum) and self.language.has("power"):
            yield relaxed(formula, sample, False)
        for path, node in walk(
            formula
        ):  # an offset or a phase may be nothing on average, yet differ by group
            if isinstance(node, Sum) and all(term.factors for term in node.terms):
                yield loosened(replaced(formula, path, Sum([*node.terms, Product(free(0.01))])))
        values, influences = groups.run(mixed.tape, mixed.own, sample.weights)
        members = groups.codes == np.arange(len(groups))[:, None]
        slopes = influences[mixed.tape.slots]
        freedoms = np.vstack([slopes[~mixed.varies], *(members * slope for slope in slopes[mixed.varies])])
        yield from Growth(formula, self._library, linearised=(values, influences, freedoms)).proposals(5)


def _gauges(formula: Node) -> Iterator[Node]:
    """With the scale of a sum taken out of it. Often only that varies, as the gain of an instrument does."""

    def unscaled(total: Sum, size: float, place: int) -> Sum:
        numbers = [free(term.coefficient.value / size) for term in total.terms]
        numbers[place] = Number(math.copysign(1, numbers[place].value))
        return Sum(map(Product, numbers, (term.factors for term in total.terms)))

    scales = [term.coefficient.value for term in as_sum(formula).terms]
    if len(scales) > 1 and (size := max(scales)):
        yield Sum([Product(free(size), [(unscaled(as_sum(formula), size, scales.index(size)), ONE)])])
    for path, node in walk(formula):
        for i, (base, exponent) in enumerate(
            node.factors if isinstance(node, Product) and node.coefficient.free else ()
        ):
            for place, term in enumerate(
                base.terms if isinstance(base, Sum) and len(base.terms) == 2 and not exponent.free else ()
            ):
                assert isinstance(node, Product) and isinstance(base, Sum)
                if term.coefficient.free and (size := abs(term.coefficient.value)):
                    outer = Product(free(node.coefficient.value * size**exponent.value), node.factors)
                    yield replaced(formula, path, replaced(outer, (i,), unscaled(base, size, place)))
