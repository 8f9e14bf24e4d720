"""The task of finding equations of motion: weak forms propose them, and simulation fits and ranks them."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.bank.selection import smallest
from induct.driver.archive import Archive, Candidate
from induct.driver.budget import Budget, WarmStart
from induct.driver.stops import Reason, Stop, Stopped
from induct.driver.task import Strategy, Task
from induct.errors import InputError
from induct.language.grammar import Grammar
from induct.language.terms import Term
from induct.language.types import Floats
from induct.laws.brief import laws_of_a_round
from induct.laws.features import Features, joined
from induct.laws.formula import ONE, Product, Sum, as_sum, free
from induct.laws.normal_form import normal_sum
from induct.laws.regression import orthonormal
from induct.laws.stack import Stack, unstacked
from induct.laws.tape import finite, values_of
from induct.laws.vocabulary import Vocabulary, as_term, study_of
from induct.motion.curves import CurveTerms
from induct.motion.steps import radau
from induct.motion.system import Path, Shooting, System
from induct.motion.track import Track
from induct.motion.tuning import MotionTuning
from induct.motion.weak_forms import WeakForm, against_bumps, along

Proposals = Iterator[Candidate | None]
Terms = Sequence[Product]

_WIDTHS = (7, 15, 35)  # rows under a bump: narrow ones follow fast changes, and wide ones average noise
_DEGREES = (2, 3, 5)
_SIMULATED = 3  # of the proposals for one equation, at each turn
_REFINED = 8  # curves, beside each ground
_BITS_PER_CONSTANT = 5
_MOST_CONSTANTS = 5  # in an equation, and two more for each state; longer sums only mimic
_KEPT = 12


class MotionTask(Task[Stop]):
    """A candidate's state is a `System`, its term the largest equation, and its key the shapes of its terms."""

    in_floats = True
    tuning: MotionTuning

    def __init__(self, track: Track, grammar: Grammar, budget: Budget, tuning: MotionTuning) -> None:
        self.study = study_of(grammar, track.inputs, track.table, track.times)
        super().__init__(self.study.language.space, tuning, Archive(_KEPT))
        self.track, self.budget, self.language = track, budget, self.study.language
        self.vocabulary = Vocabulary(self.study.whole)
        self.shooting = Shooting(track, self.vocabulary, tuning)
        if (rest := self.shooting.fit(track.at_rest, self.shooting.start)) is None:
            raise InputError("the states or the times are too near the limits of floats; rescale them")
        rest = self.shooting.fit(track.at_rest, rest.path) or rest  # its noise is slow to settle
        self.rest = self.leader = rest  # the leader is the best system, with its coefficients free
        self._proposed: dict[int, dict[str, Terms]] = {state: {} for state in track.learnt}
        self._done: dict[object, int] = {}  # how often each system was fitted, and each turn was taken
        self._improved_in = 0

    def strategies(self) -> Sequence[Strategy]:
        return [
            Strategy("weak form", self._weak_forms),
            Strategy("sums", partial(self._in_turn, self._sums)),
            Strategy("curves", partial(self._in_turn, self._curves), frozenset({"product"})),
            Strategy("laws", self._laws),
        ]

    def score(self, term: Term) -> Candidate | None:
        """One term is no system; `resume` takes them together."""
        return None

    def resume(self, start: WarmStart) -> Proposals:
        yield self.candidate(self.rest)
        given = [normal_sum(as_sum(self.language.formula(term, self.study.inputs))) for term in start.terms]
        for proposed in self._proposed.values():
            proposed |= {equation.key: equation.terms for equation in given}
        if len(given) >= len(self.track.at_rest):
            changes = {state: given[state] for state in self.track.learnt}
            yield from self._offer(changes, self.shooting.start, lambda: None)

    def standing(self) -> WarmStart:
        best = self.archive.best.state if self.archive.best else self.rest
        return WarmStart(tuple(filter(None, map(self.language.term, best.equations))), self.position)

    def is_done(self) -> Reason | None:
        """Errors that are noise leave nothing to gain, once a round has found no shorter equations."""
        patience = self.tuning.patience if self._is_open and not self.budget.is_hasty else 1
        return "solved" if self.position - self._improved_in > patience else None

    def conclude(self, stop: Stop) -> Stop:
        return stop

    def candidate(self, system: System | None) -> Candidate | None:
        if system is None or not math.isfinite(system.bits):
            return None
        terms = list(filter(None, map(self.language.term, system.equations)))
        if len(terms) < len(system.equations):
            return None
        error = float(np.sqrt(np.mean(system.likelihood.variances / self.track.scales**2)))
        largest = max(terms, key=lambda term: term.size)
        return Candidate(
            largest, system.model_bits, system.data_bits, error, _key(system.equations), state=system
        )

    @property
    def _is_open(self) -> bool:
        """Whether the errors may be an equation that the cheap strategies cannot reach."""
        return (
            self.leader.has_pattern
            or self.leader.is_exact
            or (self.track.is_discrete and self.leader is self.rest)
        )

    def _is_first_time(self, *what: object, times: int = 1) -> bool:
        self._done[what] = self._done.get(what, 0) + 1
        return self._done[what] <= times

    def _loose(self, equations: Sequence[Sum]) -> list[Sum]:
        return [_freed(one) if state in self._proposed else one for state, one in enumerate(equations)]

    def _offer(
        self, changes: dict[int, Sum], start: Path, check: Callable[[], None] | None = None
    ) -> Proposals:
        """Fits the leader with these equations in place of its own, and tidies the outcome if it comes near."""
        leader, fit = self.leader, partial(self.shooting.fit, check=check or self.budget.check)
        equations = self._loose([changes.get(state, one) for state, one in enumerate(leader.equations)])
        # Another start may end in another minimum.
        if not self._is_first_time(
            _key(equations), start is self.shooting.start, times=1 + _has_inner(equations)
        ):
            return
        if max(one.unknowns for one in equations) > _MOST_CONSTANTS + 2 * len(equations):
            return
        self.budget.candidates += 1
        if (loose := fit(equations, start, leader.bits + self.tuning.margin)) is None:
            return
        idle = np.abs(loose.values) < 3 * np.linalg.norm(loose.axes, axis=0)
        if loose.bits > leader.bits + self.tuning.margin + (loose.digit_bits + 10) @ idle:
            return
        system: System = loose
        while better := self._tidier(system, fit):
            system = better
        yield (candidate := self.candidate(system))
        if candidate is None or self.archive.best is not candidate:
            return
        if _key(system.equations) != _key(loose.equations):
            loose = fit(self._loose(system.equations), system.path) or system
        if loose.bits < leader.bits - 3:
            self._improved_in = self.position
        self.leader = loose

    def _tidier(self, system: System, fit: Callable[..., System | None]) -> System | None:
        for formula in itertools.islice(system.snapped(self.study.whole), 3):
            other = fit(list(map(normal_sum, unstacked(formula))), system.path, system.bits)
            if other and other.bits < system.bits and len(other.values) < len(system.values):
                return other
        return None

    def _tiers(self, table: Floats) -> Callable[[WeakForm], Iterator[tuple[Features, bool]]]:
        """Ever larger sets of terms, since a true sum is easily lost among lookalikes; and whether each is small."""
        powers = self.vocabulary.polynomials(table)
        functions = cache(partial(self.vocabulary.functions, table))

        def tiers(form: WeakForm) -> Iterator[tuple[Features, bool]]:
            for degree in _DEGREES:
                yield (low := form.features(powers.take(self.vocabulary.degrees <= degree))), True
            every = joined([low, form.features(functions())])
            yield from ((some, False) for some in (every.take(smallest(every.bits, len(every) // 4)), every))

        return tiers

    def _weak_forms(self, _: int) -> Proposals:
        track, tiers = self.track, self._tiers(self.track.table)
        longest = max(map(len, track.pieces))
        widths = (
            (2,) if track.is_discrete else [w for w in _WIDTHS if w <= longest / 3] + [3] * (longest < 50)
        )
        for width in widths if self._is_first_time("weak form") else ():
            forms = list(against_bumps(track, width, self.tuning.precision))
            for tier in zip(*map(tiers, forms), strict=True):
                if self.is_solved:
                    return
                with suppress(*NUMERICAL_FAILURES):
                    sums = [
                        form.sums(some, is_small, self.budget)
                        for form, (some, is_small) in zip(forms, tier, strict=True)
                    ]
                    for state, picks in zip(track.learnt, sums, strict=True):
                        self._proposed[state] |= {Sum(terms).key: terms for terms in picks}
                    # On clean rows, a lenient sum is only a long one.
                    systems = list(zip(*sums, strict=True))[:-1]
                    for system in (
                        systems[::2]
                        if self.leader.is_correlated and self.leader is not self.rest
                        else systems[: 3 + tier[0][1]]
                    ):
                        fits = (
                            form.fitted(terms).equation for form, terms in zip(forms, system, strict=True)
                        )
                        yield from self._offer(
                            dict(zip(track.learnt, fits, strict=True)), self.shooting.start
                        )
            if width == widths[0] and self.leader.is_correlated and "curves" not in self.tuning.without:
                # The rows are cleaner than the leader is right, so they are the better guide.
                with suppress(*NUMERICAL_FAILURES):
                    fits = (
                        self._ranked(f, s, self._curves(f, s))[0][1]
                        for f, s in zip(forms, track.learnt, strict=True)
                    )
                    yield from self._offer(dict(zip(track.learnt, fits, strict=True)), self.shooting.start)

    def _in_turn(self, propose: Callable[[WeakForm, int], Iterable[Terms]], _: int) -> Proposals:
        """For each equation, unless it has had this turn under the same leader."""
        for state in self.track.learnt:
            if self._is_first_time(propose.__name__, state, _key(self.leader.equations)):
                # Slight disturbances may be a small term that is missing, which shows only without them.
                undisturbed = self.shooting.undisturbed(self.leader) if propose == self._sums else None
                for guide in filter(None, [self.leader, undisturbed]):
                    with suppress(*NUMERICAL_FAILURES):
                        form = along(guide, state, self.tuning.precision)
                        yield from self._screen(form, state, propose(form, state), guide.path)
        if self.is_solved:
            raise Stopped("solved")

    @property
    def is_solved(self) -> bool:
        """The more states, the longer an equation can be without following their trajectory by accident."""
        lengths = (
            self.shooting.form_bits(one) + _BITS_PER_CONSTANT * one.unknowns for one in self.leader.equations
        )
        return (
            self.leader.is_exact and max(lengths) < self.tuning.short_equation * len(self.track.learnt) ** 0.7
        )

    def _ranked(self, form: WeakForm, state: int, proposed: Iterable[Terms]) -> list[tuple[float, Sum]]:
        """By their estimated bits. The leader's own equation is among them."""
        shared, found, tried = self._shared(state), dict[str, tuple[float, Sum]](), set[str]()
        for terms in (self.leader.equations[state].terms, *proposed):
            if _key([Sum(terms)]) not in tried or _has_inner([Sum(terms)]):
                self.budget.check()
                tried.add(_key([Sum(terms)]))
                equation, bits = form.fitted(terms)
                paid = equation.unknowns - sum(term.shape in shared for term in equation.terms)
                bits += self.shooting.form_bits(equation) + _BITS_PER_CONSTANT * paid
                found[equation.key] = min(
                    found.get(equation.key, (bits, equation)), (bits, equation), key=lambda pair: pair[0]
                )
        return sorted(found.values(), key=lambda pair: pair[0])

    def _screen(self, form: WeakForm, state: int, proposed: Iterable[Terms], start: Path) -> Proposals:
        """Simulates the few that the weak form ranks near the leader."""
        ranked, present = self._ranked(form, state, proposed), _key([self.leader.equations[state]])
        own = next((bits for bits, equation in ranked if _key([equation]) == present), math.inf)
        near = [one for bits, one in ranked if bits < own + self.tuning.margin and _key([one]) != present]
        for equation in near[:_SIMULATED]:
            yield from self._offer({state: equation}, start)

    def _shared(self, state: int) -> dict[str, Product]:
        """The terms of the other equations."""
        others = (one for other, one in enumerate(self.leader.equations) if other != state)
        terms = (Product(ONE, term.factors) for one in others for term in one.terms if term.factors)
        return {term.shape: term for term in terms if "sharing" not in self.tuning.without}

    def _with(self, form: WeakForm, features: Features, terms: Terms, bits: Floats) -> Features:
        terms = [Product(ONE, term.factors) for term in terms]
        own = Features(Stack(terms).each(form.table), bits, terms.__getitem__)
        return joined([form.features(own), features]) if terms else features

    def _sums(self, form: WeakForm, state: int) -> Iterator[Terms]:
        own, shared = self.leader.equations[state].terms, list(self._shared(state).values())
        yield from self._proposed[state].values()
        yield from ([other for other in own if other is not term] for term in own)
        yield from ([*own, term] for term in shared if term.shape not in {t.shape for t in own})
        known = [*shared, *own]
        bits = np.append(np.full(len(shared), 8.0), self.vocabulary.bits(own))
        for features, is_small in self._tiers(form.table)(form):
            # In a small set, which is fitted whole, a term must not stand twice.
            yield from form.sums(
                features if is_small else self._with(form, features, known, bits), is_small, self.budget
            )
        # One trajectory may tie its states together, so that another term can stand in for one of these.
        low = form.features(self.vocabulary.polynomials(form.table).take(self.vocabulary.degrees <= 3))
        shapes = np.array([as_term(low.node(i)).shape for i in range(len(low))])
        for term in own:
            yield form.sums(low.take(shapes != term.shape), True, self.budget)[0]

    @cached_property
    def _curve_terms(self) -> CurveTerms:
        names = [v.name for v in self.track.inputs]
        time = self.track.series.time.name
        return CurveTerms(self.vocabulary, names.index(time) if time in names else None)

    def _curves(self, form: WeakForm, state: int) -> Iterator[Terms]:
        """A curve's constants are refined beside the present equation, or beside all low powers."""
        equation, degrees = self.leader.equations[state], self.vocabulary.degrees
        powers = form.features(self.vocabulary.polynomials(form.table).take(degrees <= 3))
        slopes = (
            form.integrated(Stack([equation]).linearised(form.table)[2])
            if equation.unknowns
            else powers.values[:0]
        )
        # On clean rows every curve looks good until it is refined.
        count = _REFINED * (3 if self.leader.is_correlated or self.leader.is_exact else 1)
        grounds = [slopes, *(powers.values[: int((degrees <= degree).sum())] for degree in (0, 1, 2))]
        beside, *alone = self._curve_terms.promising(
            form, list(map(orthonormal, grounds)), count, self.budget
        )
        for term in beside[:3]:
            yield [*equation.terms, term]
        for term in (term for terms in alone for term in terms[:3]):
            features = self._with(form, powers, [term], np.zeros(1))
            yield from form.sums(features, True, self.budget)[:2]

    def _laws(self, number: int) -> Proposals:
        """The rates that would have taken each step to its end are the leader's, plus its disturbances."""
        for state in self.track.learnt if number > self._improved_in and self._is_open else ():
            leader, track = self.leader, self.track
            likelihood, steps = leader.likelihood, leader.likelihood.steps
            if (
                likelihood.variances[state] < 4 * (self.tuning.precision * track.scales[state]) ** 2
                and not leader.is_exact
            ):
                continue
            if track.is_discrete:
                table, rates = track.table[:, :-1], track.values[1:, state]
            else:
                stages = steps.nodes.shape[1]
                table = steps.table.reshape(len(steps.table), -1, stages) @ radau(stages).integrals[-1]
                lacking = np.linalg.pinv(steps.pull.sum(axis=2)) @ likelihood.wandering[..., None]
                rates = values_of(leader.equations[state], table) + lacking[:, state, 0]
            study = study_of(
                self.language.grammar, track.inputs, table[:, track.is_joined], finite(rates)[track.is_joined],
                self.budget.seed,
            )  # fmt: skip
            start = WarmStart(self.standing().terms[state : state + 1], number - self._improved_in - 1)
            laws = [as_sum(law.formula) for law in laws_of_a_round(study, self.budget, start)]
            with suppress(*NUMERICAL_FAILURES):
                if track.is_discrete:
                    for law in laws[:_SIMULATED]:
                        yield from self._offer({state: law}, self.shooting.start)
                else:
                    form = along(self.leader, state, self.tuning.precision)
                    yield from self._screen(form, state, [law.terms for law in laws], leader.path)


def _freed(equation: Sum) -> Sum:
    return Sum([Product(free(term.coefficient.value), term.factors) for term in equation.terms])


def _key(equations: Sequence[Sum]) -> str:
    return ";".join(
        "+".join(sorted(term.shape for term in one.terms)) + "." * bool(one.terms) for one in equations
    )


def _has_inner(equations: Sequence[Sum]) -> bool:
    return any(term.unknowns > term.coefficient.free for one in equations for term in one.terms)
