"""The later laps of the search for a law. A lap's rounds start alike, so each is a pure unit for the executor."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from induct.bank.table import warm_up
from induct.driver.archive import Archive
from induct.driver.blas import one_blas_thread
from induct.driver.budget import Budget
from induct.driver.stops import Stopped
from induct.laws import fitting, strategies
from induct.laws.formula import Node
from induct.laws.population import Population
from induct.laws.rounds import EFFORTS, Round
from induct.laws.sample import Sample


class Snapshot(NamedTuple):
    """A population, as far as another needs it."""

    formulas: list[Node]
    grown: dict[str, int]
    hints: list[Node]
    candidates: int = 0  # that were tried on the way to it

    @staticmethod
    def of(population: Population, candidates: int = 0) -> "Snapshot":
        formulas = [law.formula for law in population.survivors()]
        return Snapshot(formulas, dict(population.grown), population.hints, candidates)

    def merge_into(self, population: Population) -> None:
        population.grown |= self.grown
        population.hints = self.hints
        population.budget.candidates += self.candidates
        # All are taken before the clock is read, so a round that it cut short still counts.
        for candidate in population.take(self.formulas):
            population.archive.offer(candidate)


class _Lap(NamedTuple):
    sample: Sample
    is_form: bool
    start: Snapshot

    def do_round(self, number: int, budget: Budget) -> Snapshot:
        population = Population(self.sample.take(slice(None)), budget, Archive(), self.is_form)
        population.round, before = number, budget.candidates
        try:
            self.start.merge_into(population)
            round_ = Round(population, number)
            for name, roles in strategies.needs(self.is_form).items():
                if name not in self.sample.tuning.without and self.sample.language.has(*roles):
                    for candidate in strategies.turn(name, round_):
                        population.archive.offer(candidate)
        except Stopped as stop:  # the search itself will see that the time is up, or that the law is found
            if stop.reason not in ("time", "solved"):
                raise
        candidates, budget.candidates = budget.candidates - before, before
        return Snapshot.of(population, candidates)


def later_rounds(population: Population, first: int) -> Iterator[Snapshot]:
    """What each round finds, from that one on. A lap starts from the population as it then is."""
    budget, executor = population.budget, population.budget.executor
    for start in itertools.count(first, len(EFFORTS)):
        lap = _Lap(population.sample.take(slice(None)), population.is_form, Snapshot.of(population))
        numbers = range(start, start + len(EFFORTS))
        if executor.client is None:
            yield from (lap.do_round(number, budget) for number in numbers)
        else:
            # A worker stops a little early, so that what it has found gets back in time.
            seconds = max(0.9 * (budget.seconds - budget.elapsed) - 0.1, 0.01)
            jobs = ((number, seconds, budget.max_size, budget.memory, budget.seed) for number in numbers)
            yield from executor.map_remotely(_do_remotely, jobs, budget.check, executor.shipped(lap))


def _do_remotely(lap: _Lap, job: tuple[int, float, int, int, int]) -> Snapshot:
    number, seconds, max_size, memory, seed = job
    warm_up()
    fitting.warm_up()
    with one_blas_thread(), np.errstate(all="ignore"):
        return lap.do_round(number, Budget(seconds, 1, max_size, memory, seed))
