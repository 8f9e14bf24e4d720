"""One round of the search for a law, as a source of formulas for a larger task."""

from contextlib import suppress

from induct.driver import loop
from induct.driver.budget import Budget, WarmStart
from induct.driver.stops import Reason, Stopped
from induct.laws.fitting import Law
from induct.laws.forms import Constants
from induct.laws.study import Study
from induct.laws.task import LawTask

_LEADERS = 6


class _OneRound(LawTask):
    def is_done(self) -> Reason | None:
        return "solved"


def laws_of_a_round(
    study: Study, budget: Budget, start: WarmStart = WarmStart(), guess: str | None = None,
    form: str | None = None, constants: Constants = Constants(),
) -> list[Law]:  # fmt: skip
    """The best, the front, and the best of those with curves and without: other rows may rank them otherwise."""
    task = _OneRound(study, budget, guess, form, constants)
    with suppress(Stopped):  # the larger task will see for itself that the time is up
        loop.explore(task, budget, start)
    population = task.population
    ranked = population.ranked()
    laws = [
        *ranked[:_LEADERS], *population.front(), *population.front(2, False),
        *(law for law in ranked[:100] if law.tape.curves == 1 and law.length < ranked[0].length + 25),
    ]  # fmt: skip
    return list({law.formula.key: law for law in laws}.values())
