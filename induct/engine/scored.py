"""The search where no program need be exact: the bank's programs by size, then changes to the best of them."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from induct.engine.budget import STOPS, Reason, Standing, Stopped, searches_as_steps
from induct.engine.catalogue import MILLISECOND, Catalogue
from induct.language.terms import Call, Constant, Term, replaced, subterms
from induct.language.types import NUMBER, Integers, exact

_PARENTS = 12
_LEAST_TRIES = 3000
_DONORS = 150  # of each nonterminal's smallest rows
_LARGEST = 80


class Scored(NamedTuple):
    cost: float  # with its length counted in; the less, the better
    size: int
    error: float
    term: Term


class ScoredSearch:
    def __init__(
        self, catalogue: Catalogue, error: Callable[[Term], float], cost: Callable[[Term, float], float],
        shortlist: Callable[[range], Iterable[int]] = iter, enough: float = -math.inf, in_floats: bool = False,
    ) -> None:  # fmt: skip
        """`shortlist` picks the rows of a size that are worth scoring. An error of `enough` ends the search."""
        self.catalogue, self.bank, self.budget = catalogue, catalogue.bank, catalogue.bank.budget
        self.error, self.cost, self.shortlist, self.enough, self.in_floats = (
            error,
            cost,
            shortlist,
            enough,
            in_floats,
        )
        self.frontier: dict[int, Scored] = {}
        self.leaders: list[Scored] = []
        self._errors: dict[bytes, tuple[float, int]] = {}  # by behaviour, with the least size that has it
        self._chance = random.Random(self.budget.seed)
        self._tries = self._improved_at = 0

    def run(self, start: Standing = Standing()) -> Reason:
        self.budget.follow(
            self.bank.space, lambda: Standing(tuple(s.term for s in self.leaders)), self.in_floats
        )
        try:
            for term in (term for term in start.terms if term.size <= self.budget.max_size):
                self._offer(term)
            for rows in self.catalogue.levels(200 * MILLISECOND):
                before = self._tries
                for count, row in enumerate(self.shortlist(rows), 1):
                    self.budget.check()
                    self._offer(self.catalogue.term(row), self.catalogue.shelf.rows[row])
                    if count % 200 == 0:
                        self._climb(200 + count)
                    if self._is_idle():
                        return "solved"
                self._climb(min(max(self._tries - before, len(rows) // 4), 300))
            if self.bank.complete_size == self.bank.size and not any(self.bank.space.patterns.values()):
                return "size" if self.bank.size >= self.budget.max_size else "exhausted"
            while not self._is_idle():
                self._climb(200)
            return "solved"
        except STOPS as stop:
            return self.budget.reason_for(stop)

    def _is_idle(self) -> bool:
        """Short of a stated goal, only the clock ends the search."""
        return self.enough == -math.inf and self._tries > _LEAST_TRIES + 3 * self._improved_at

    def _offer(self, term: Term, codes: Integers | None = None) -> None:
        self._tries += 1
        key = (self.bank.arithmetic.evaluate(term, self.bank.inputs) if codes is None else codes).tobytes()
        if key in self._errors and self._errors[key][1] <= term.size:
            return
        self.budget.candidates += codes is None
        with searches_as_steps():  # a reward may run searches of its own
            error = self.error(term)
        self._errors[key] = error, term.size
        if not error < math.inf:
            return
        scored = Scored(self.cost(term, error), term.size, error, term)
        if term.size not in self.frontier or error < self.frontier[term.size].error:
            self.frontier[term.size] = scored
        if not self.leaders or scored[:2] < self.leaders[0][:2]:
            self._improved_at = self._tries
        self.leaders = sorted([*self.leaders, scored], key=lambda s: s[:2])[:_PARENTS]
        if error <= self.enough:
            self._shorten()

    def _shorten(self) -> None:
        """The goal is met, so what is left is to drop the parts that it does not need."""
        self.enough, best = -math.inf, None
        while best is not self.leaders[0]:
            best = self.leaders[0]
            for place, part in enumerate(subterms(best.term)):
                for operand in part.operands if isinstance(part, Call) else ():
                    self._try(replaced(best.term, place, operand))
        raise Stopped("solved")

    def _try(self, term: Term) -> None:
        self.budget.check()
        admitted = self.bank.space.admit(term, self.bank.space.start)
        if admitted and admitted.size <= min(self.budget.max_size, _LARGEST):
            self._offer(admitted)
        else:
            self._tries += 1

    def _climb(self, tries: int) -> None:
        for _ in range(tries):
            self._tries += not self.leaders
            if not self.leaders or self._is_idle():
                return
            parents = (
                self.leaders
                if self._chance.random() < 0.7
                else [self.frontier[s] for s in sorted(self.frontier)]
            )
            term = parents[int(len(parents) * self._chance.random() ** 2)].term
            place, part = self._chance.choice(list(enumerate(subterms(term))))
            self._try(replaced(term, place, self._chance.choice([*self._changes(part)] or [part])))

    def _changes(self, part: Term) -> Iterator[Term]:
        """One of each kind: a new number, an operand in its place, a small program, and an operator around it."""
        space, chance = self.bank.space, self._chance
        if part.type == NUMBER:
            old = float(part.value or 1) if isinstance(part, Constant) and abs(part.value) < 1e300 else 1.0
            number = float(f"{old * math.exp(chance.gauss(0, chance.choice((0.1, 0.5, 1.5)))):.2g}")
            constant = Constant(number if self.in_floats else exact(float(round(number))))
            if isinstance(part, Constant):
                yield from [constant] * 4
            elif times := space.operator("mul"):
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
        rows = min(len(self.bank.shelves[head]), _DONORS)
        return self.bank.term(head, int(rows * self._chance.random() ** 3))
