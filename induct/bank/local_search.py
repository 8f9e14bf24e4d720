"""The base of tasks where no program need be exact: the bank's programs by size, and changes to the best of them."""

import itertools
import math
import random
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from induct.bank.bottom_up import MILLISECOND, BottomUp
from induct.driver.archive import Archive, Candidate
from induct.driver.budget import WarmStart
from induct.driver.loop import searches_as_steps
from induct.driver.stops import Reason
from induct.driver.task import Conclusion, Strategy, Task
from induct.driver.tuning import Tuning, tuned
from induct.language.terms import Call, Constant, Term, replaced, subterms
from induct.language.types import NUMBER, Integers, exact

_BATCH = 200  # rows between climbs
_LARGEST = 80


@dataclass(frozen=True)
class LocalTuning(Tuning):
    switches = ("hill climbing", "pruning")

    parents: int = tuned(12, 1, "the best programs, which are changed")
    front_share: float = tuned(0.3, 0.0, "of the parents come from the front, which keeps small ones in play")
    donors: int = tuned(150, 10**9, "of each nonterminal's smallest rows may take the place of a part")
    least_tries: int = tuned(3000, 0, "before a search with no goal may end for want of progress")


class LocalSearch(Task[Conclusion]):
    tuning: LocalTuning

    def __init__(self, bottom_up: BottomUp, tuning: LocalTuning, enough: float = -math.inf) -> None:
        """An error of `enough` ends the search."""
        super().__init__(bottom_up.bank.space, tuning, Archive(tuning.parents))
        self.bottom_up, self.bank, self.budget, self.enough = (
            bottom_up,
            bottom_up.bank,
            bottom_up.bank.budget,
            enough,
        )
        self._sizes: dict[bytes, int] = {}  # the least that has each behaviour
        self._chance = random.Random(self.budget.seed)
        self._batches: Iterator[tuple[list[int], int]] | None = None
        self._tries = self._improved_at = self._climbs = 0
        self._has_enough = self._has_all_sizes = False

    @abstractmethod
    def error(self, term: Term) -> float: ...

    @abstractmethod
    def bits(self, term: Term, error: float) -> tuple[float, float]:
        """Those of the program, and those of its error."""

    def shortlist(self, rows: range) -> Iterable[int]:
        """The rows of one size that are worth scoring."""
        return rows

    def strategies(self) -> Sequence[Strategy]:
        return [
            Strategy("enumeration", self._enumerate),
            Strategy("hill climbing", self._climb),
            Strategy("pruning", self._prune),
        ]

    def score(self, term: Term, codes: Integers | None = None) -> Candidate | None:
        self._tries += 1
        key = (self.bank.arithmetic.evaluate(term, self.bank.inputs) if codes is None else codes).tobytes()
        if self._sizes.get(key, math.inf) <= term.size or term.size > self.budget.max_size:
            return None
        self.budget.candidates += codes is None
        with searches_as_steps():  # a reward may run searches of its own
            error = self.error(term)
        self._sizes[key] = term.size
        if not error < math.inf:
            return None
        candidate, best = Candidate(term, *self.bits(term, error), error, (key, term.size)), self.archive.best
        if best is None or (candidate.bits, term.size) < (best.bits, best.term.size):
            self._improved_at = self._tries
        self._has_enough |= error <= self.enough
        return candidate

    def standing(self) -> WarmStart:
        return WarmStart(super().standing().terms)

    def is_done(self) -> Reason | None:
        if self._has_enough or self._is_idle():
            return "solved"
        if (
            self._has_all_sizes
            and self.bank.complete_size == self.bank.size
            and "constant" not in self.space.roles
        ):
            return "size" if self.bank.size >= self.budget.max_size else "exhausted"
        self._tries += self._has_all_sizes
        return None

    def release(self) -> None:
        self._batches = None

    def _is_idle(self) -> bool:
        """Short of a stated goal, only the clock ends the search."""
        return self.enough == -math.inf and self._tries > self.tuning.least_tries + 3 * self._improved_at

    def _in_batches(self) -> Iterator[tuple[list[int], int]]:
        """Rows, each batch with the number of changes to try after it."""
        for rows in self.bottom_up.levels(200 * MILLISECOND):
            before, count, waiting = self._tries, 0, iter(self.shortlist(rows))
            while len(batch := list(itertools.islice(waiting, _BATCH))) == _BATCH:
                yield batch, _BATCH + (count := count + _BATCH)
            yield batch, min(max(self._tries + len(batch) - before, len(rows) // 4), 300)
        self._has_all_sizes = True

    def _enumerate(self, _: int) -> Iterator[Candidate | None]:
        self._batches = self._batches or self._in_batches()
        rows, self._climbs = ([], 0) if self._has_enough else next(self._batches, ([], _BATCH))
        for row in rows:
            if not (self._has_enough or self._is_idle()):
                yield self.score(self.bottom_up.term(row), self.bottom_up.shelf.rows[row])

    def _climb(self, _: int) -> Iterator[Candidate | None]:
        chance = self._chance
        for _ in range(self._climbs):
            if self.archive.best is None or self._has_enough or self._is_idle():
                return
            is_from_front = chance.random() >= 1 - self.tuning.front_share
            parents = (
                [c for _, c in sorted(self.archive.by_size.items())]
                if is_from_front
                else self.archive.ranked()
            )
            term = parents[int(len(parents) * chance.random() ** 2)].term
            place, part = chance.choice(list(enumerate(subterms(term))))
            yield self._tried(replaced(term, place, chance.choice([*self._changes(part)] or [part])))

    def _prune(self, _: int) -> Iterator[Candidate | None]:
        """Once the goal is met, what is left is to drop the parts that it does not need."""
        best = None
        while self._has_enough and best is not self.archive.best and (best := self.archive.best):
            for place, part in enumerate(subterms(best.term)):
                for operand in part.operands if isinstance(part, Call) else ():
                    yield self._tried(replaced(best.term, place, operand))

    def _tried(self, term: Term) -> Candidate | None:
        if (admitted := self.space.admit(term, self.space.start)) and admitted.size <= _LARGEST:
            return self.score(admitted)
        self._tries += 1
        return None

    def _changes(self, part: Term) -> Iterator[Term]:
        """One of each kind: a new number, an operand in its place, a small program, and an operator around it."""
        space, chance = self.bank.space, self._chance
        if part.type == NUMBER:
            old = float(part.value or 1) if isinstance(part, Constant) and abs(part.value) < 1e300 else 1.0
            number = float(f"{old * math.exp(chance.gauss(0, chance.choice((0.1, 0.5, 1.5)))):.2g}")
            constant = Constant(number if self.in_floats else exact(float(round(number))))
            if isinstance(part, Constant):
                yield from [constant] * 4
            elif times := space.playing("product"):
                yield Call(times, (constant, part))
        if isinstance(part, Call) and (alike := [o for o in part.operands if o.type == part.type]):
            yield chance.choice(alike)
        heads = [head for head, shelf in self.bank.shelves.items() if len(shelf)]
        if fitting := [head for head in heads if space.types[head] == part.type]:
            yield self._small(chance.choice(fitting))
        usable = (p for p in space.productions if set(p.operands) <= set(heads))
        if around := [p for p in usable if p.operator.gives == part.type and part.type in p.operator.takes]:
            production = chance.choice(around)
            hole = chance.choice(
                [i for i, type_ in enumerate(production.operator.takes) if type_ == part.type]
            )
            operands = (
                part if i == hole else self._small(head) for i, head in enumerate(production.operands)
            )
            yield Call(production.operator, tuple(operands))

    def _small(self, head: str) -> Term:
        rows = min(len(self.bank.shelves[head]), self.tuning.donors)
        return self.bank.term(head, int(rows * self._chance.random() ** 3))
