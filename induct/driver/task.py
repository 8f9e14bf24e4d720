"""What a kind of problem must say for the driver to search it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from induct.driver.archive import Archive, Candidate
from induct.driver.budget import WarmStart
from induct.driver.stops import Reason, Stop
from induct.driver.tuning import Tuning
from induct.language.grammar import Space
from induct.language.operators import Role
from induct.language.program import Program
from induct.language.terms import Term

Conclusion = TypeVar("Conclusion")

_LEADERS = 8


@dataclass(frozen=True)
class Strategy:
    """A source of programs. It gets a turn in each round, if the grammar has the roles that it needs.

    The driver scores and archives each program as it comes, so a strategy sees the effect of its last. Long work
    calls `budget.check`, and goes to `budget.executor` as pure units. To end the search, it raises `Stopped`.
    """

    name: str
    propose: Callable[[int], Iterable[Term | Candidate | None]]  # given the round
    needs: frozenset[Role] = frozenset()


class Task(ABC, Generic[Conclusion]):
    """A kind of problem: examples, a sequence, a law, classes or a reward."""

    in_floats = False  # whether its programs compute in floats

    def __init__(self, space: Space, tuning: Tuning, archive: Archive | None = None) -> None:
        self.space, self.tuning, self.archive = space, tuning, archive or Archive()
        self.position = 0  # the rounds that are done, which a later search need not do again

    @abstractmethod
    def strategies(self) -> Sequence[Strategy]: ...

    @abstractmethod
    def score(self, term: Term) -> Candidate | None:
        """None for a program that is of no use. It also serves warm starts, checkpoints and the REPL's `try`."""

    @abstractmethod
    def is_done(self) -> Reason | None:
        """Asked after each round."""

    @abstractmethod
    def conclude(self, stop: Stop) -> Conclusion: ...

    def program(self, term: Term) -> Program:
        return Program(term, self.space, in_floats=self.in_floats)

    def resume(self, start: WarmStart) -> Iterable[Term | Candidate | None]:
        """What to archive first, however short the time."""
        return start.terms

    def standing(self) -> WarmStart:
        """For progress and checkpoints."""
        return WarmStart(
            tuple(candidate.term for candidate in self.archive.ranked()[:_LEADERS]), self.position
        )

    def release(self) -> None:
        """Lets go of the large tables, which the conclusion does not need."""
