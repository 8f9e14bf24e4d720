"""A rule for a sequence: a program for a(n), and the first terms, which it does not cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from induct.errors import UndefinedError
from induct.language.program import Program
from induct.language.terms import Term, Variable, evaluate, value_or_none, variables
from induct.language.types import Exact, Value, exact, whole_if_possible

Terms = Sequence[Exact | None]

INDEX = Variable("n", 0)
_FARTHEST = 1_000_000


def earlier(lag: int) -> Variable:
    return Variable(f"a(n-{lag})", lag)


def order_of(term: Term) -> int:
    return max((v.index for v in variables(term)), default=0)


def inputs_at(terms: Terms, place: int, first_index: int, order: int) -> tuple[Value, ...]:
    return place + first_index, *(terms[place - lag] if lag <= place else None for lag in range(1, order + 1))


def completed(term: Term, terms: Terms, first_index: int) -> tuple[list[Exact | None], int]:
    """The terms with their gaps filled by the rule, and how many at the start it does not give."""
    order, filled, start = order_of(term), list(terms), 0

    def at(place: int) -> Value:
        return value_or_none(term, inputs_at(filled, place, first_index, order))

    # A gap among the first terms is found backwards: most rules are linear in their oldest term.
    for place in reversed(
        [place for place in range(min(2 * order, len(terms) - order)) if terms[place] is None]
    ):
        trials = []
        for filled[place] in (1, 2):
            trials.append(at(place + order))
        wanted, filled[place] = filled[place + order], None
        if None not in (wanted, *trials) and trials[0] != trials[1]:
            filled[place] = whole_if_possible(1 + Fraction(wanted - trials[0], trials[1] - trials[0]))
            filled[place] = filled[place] if at(place + order) == wanted else None
    last_known = max(place for place, value in enumerate(terms) if value is not None)
    for place, known in enumerate(filled):
        value = at(place)
        if known is None:
            filled[place] = value
        if place <= last_known and (value is None or value != filled[place]):
            start = place + 1
    return filled, start


@dataclass(frozen=True, repr=False)
class SequenceProgram(Program):
    """Called with an index, it gives that term."""

    first_index: int = 1
    initial: tuple[Exact | None, ...] = ()

    @property
    def inputs(self) -> tuple[str, ...]:
        return ("n",)

    @property
    def used(self) -> list[Variable]:
        return [INDEX]

    def __call__(self, n: Value) -> Value:
        if np.ndim(n):
            return np.array(
                [np.nan if t is None else t for t in map(self.term_or_none, np.asarray(n).tolist())]
            )
        place, order = (
            exact(n.item() if isinstance(n, np.generic) else n) - self.first_index,
            order_of(self.term),
        )
        if not isinstance(place, int) or place < 0 or (order and place > _FARTHEST):
            raise UndefinedError(f"the sequence has no term {n}")
        if place >= len(self.initial) and not order:
            return evaluate(self.term, [place + self.first_index])
        terms = list(self.initial)
        while len(terms) <= place:
            terms.append(evaluate(self.term, inputs_at(terms, len(terms), self.first_index, order)))
        if terms[place] is None:
            raise UndefinedError(f"term {n} is not known")
        return terms[place]

    def term_or_none(self, n: Value) -> Value:
        try:
            return self(n)
        except UndefinedError:
            return None
