"""A rule for a sequence: a program for a(n), and the first terms, which it does not cover."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from induct.errors import UndefinedError
from induct.language.program import Program
from induct.language.terms import Call, Term, Variable, evaluate, value_or_none
from induct.language.types import LIST, Exact, Value, exact, whole_if_possible

Terms = Sequence[Exact | None]

INDEX = Variable("n", 0)
MOST_LAG = 96
HISTORY = Variable("a", MOST_LAG + 1, LIST, implied=True)  # all earlier terms, by their indices
_FARTHEST = 1_000_000
_FARTHEST_BY_HISTORY = 2000


def earlier(lag: int) -> Variable:
    return Variable(f"a(n-{lag})", lag)


def reach_of(term: Term, most: int = MOST_LAG + 1) -> int:
    """How many inputs it needs, besides the index."""
    if isinstance(term, Call):
        return max([reach_of(operand, most) for operand in term.operands], default=0)
    return term.index if isinstance(term, Variable) and 0 < term.index <= most else 0


def order_of(term: Term) -> int:
    """The largest lag that it names."""
    return reach_of(term, MOST_LAG)


def inputs_at(terms: Terms, place: int, first_index: int, reach: int) -> tuple[Value, ...]:
    lagged = (terms[place - lag] if lag <= place else None for lag in range(1, min(reach, MOST_LAG) + 1))
    history = [(*[0] * first_index, *terms[max(-first_index, 0) : place])] if reach > MOST_LAG else []
    return place + first_index, *lagged, *history


def completed(term: Term, terms: Terms, first_index: int) -> tuple[list[Exact | None], list[Exact | None]]:
    """The terms with their gaps filled by the rule, and what it gives at each place."""
    order, reach, filled, given = order_of(term), reach_of(term), list(terms), []

    def at(place: int) -> Value:
        return value_or_none(term, inputs_at(filled, place, first_index, reach))

    def backwards(place: int) -> Value:
        """From a later term: most rules are linear in each earlier one, or in its reciprocal."""
        for later, power in itertools.product(range(place + 1, len(terms))[:order], (1, -1)):
            trials = []
            for filled[place] in (1, 2):
                trials.append(at(later))
            if None not in (wanted := filled[later], *trials) and trials[0] != trials[1]:
                raised = 1 + (Fraction(2) ** power - 1) * (wanted - trials[0]) / (trials[1] - trials[0])
                filled[place] = whole_if_possible(raised**power if raised else raised)
                if at(later) == wanted:
                    return filled[place]
        return None

    for place in reversed(range(min(order, len(terms)))):
        if terms[place] is None:
            filled[place] = backwards(place) if (value := at(place)) is None else value
    for place in range(len(terms)):
        given.append(at(place))
        if filled[place] is None:
            filled[place] = backwards(place) if given[-1] is None else given[-1]
    return filled, given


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
            reach_of(self.term),
        )
        farthest = _FARTHEST_BY_HISTORY if order > MOST_LAG else _FARTHEST
        if not isinstance(place, int) or place < 0 or (order and place > max(farthest, len(self.initial))):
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
