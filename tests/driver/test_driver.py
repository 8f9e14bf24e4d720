import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import RING, space_of

from induct.driver.archive import Archive, Candidate
from induct.driver.budget import Budget, WarmStart
from induct.driver.loop import run
from induct.driver.stops import Stopped
from induct.driver.task import Strategy, Task
from induct.driver.tuning import Tuning
from induct.driver.verdicts import verdict
from induct.errors import GrammarError
from induct.exact.tuning import ExactTuning
from induct.language.terms import Constant

CANDIDATES = st.builds(
    Candidate, st.builds(Constant, st.just(1), size=st.integers(1, 5)), st.integers(0, 9), st.integers(0, 9),
    st.integers(0, 4), st.integers(0, 5), can_win=st.booleans(),
)  # fmt: skip


@given(st.lists(CANDIDATES, max_size=25))
def test_the_archive_agrees_with_a_plain_list(candidates):
    archive = Archive()
    for candidate in candidates:
        archive.offer(candidate)
    contenders = [c for c in candidates if c.can_win]
    least = {key: min(c.bits for c in contenders if c.key == key) for key in {c.key for c in contenders}}
    assert [c.bits for c in archive.ranked()] == sorted(least.values())
    assert archive.best is min(contenders, key=lambda c: (c.bits, c.term.size), default=None)
    odds = [2**-bits for bits in sorted(least.values())]
    assert [weight for _, weight in archive.weighted()] == pytest.approx([o / sum(odds) for o in odds])
    points = {(c.term.size, c.error) for c in candidates}
    front = [p for p in points if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)]
    assert [(c.term.size, c.error) for c in archive.front()] == sorted(front)


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ((True, 20), "exact"), ((True, 4), "tentative"), ((True, 20, 0.8), "tentative"),
        ((True, 20, 1, True), "tentative"), ((False, 1), "approximate"), ((False, 0), "none"),
    ],
)  # fmt: skip
def test_verdicts(arguments, word):
    assert verdict(*arguments) == word


class Counting(Task):
    """The nearest number to seven, in two rounds."""

    def __init__(self, strategies, without=()):
        super().__init__(space_of(RING), Tuning(frozenset(without)))
        self.own = strategies

    def strategies(self):
        return self.own

    def score(self, term):
        return Candidate(term, 0, abs(term.value - 7), 0, term.value)

    def is_done(self):
        return "exhausted" if self.position >= 2 else None

    def conclude(self, stop):
        return [candidate.key for candidate in self.archive.by_key.values()], stop.reason


ROUNDS = Strategy("rounds", lambda round_: [Constant(round_)])
TENS = Strategy("tens", lambda round_: [Constant(10 + round_)], frozenset(["sum"]))
LOOPS = Strategy("loops", lambda _: [Constant(7)], frozenset(["loop"]))


def test_strategies_take_turns_if_they_suit_the_grammar_and_are_not_switched_off():
    assert run(Counting([ROUNDS, TENS, LOOPS]), Budget()) == ([0, 10, 1, 11], "exhausted")
    assert run(Counting([ROUNDS, TENS], ["tens"]), Budget(), WarmStart((Constant(5),), 1)) == (
        [5, 1],
        "exhausted",
    )
    with pytest.raises(GrammarError, match="loops needs loop"):
        run(Counting([LOOPS]), Budget())


def test_a_strategy_sees_its_last_proposal_and_may_end_the_search():
    def onwards(_):
        while task.archive.best is None or task.archive.best.bits:
            yield Constant(len(task.archive.by_key) + 5)
        raise Stopped("solved")

    task = Counting([Strategy("onwards", onwards), ROUNDS])
    assert run(task, Budget()) == ([5, 6, 7], "solved")


def test_each_ablation_changes_one_thing():
    ablations = ExactTuning().ablations()
    assert ablations["slices"] == ExactTuning(frozenset(["slices"]))
    assert ablations["probes"] == ExactTuning(probes=0)
