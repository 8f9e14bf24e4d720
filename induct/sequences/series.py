"""What is asked of a sequence, and the ways of reading its terms."""

import itertools
import math
from dataclasses import dataclass

from induct.language.sequence_programs import Terms
from induct.language.terms import Call, Term
from induct.language.types import Exact, Value
from induct.sequences.views import column


@dataclass(frozen=True)
class Series:
    terms: Terms  # with None for each that is asked for
    as_written: tuple[Terms, Terms] | None = (
        None  # the numerators and denominators, where terms are typed as fractions
    )
    options: tuple[Value, ...] = ()  # the answer is known to be among them
    has_wrong_term: bool = False  # which is what is asked for
    modulus: int = 0  # the terms go round from it to 1, as letters do
    only: int | None = None  # the place of the one gap that is asked for, if the others only lead up to it

    @property
    def asked(self) -> list[int]:
        return [place for place, term in enumerate(self.terms) if term is None and self.only in (None, place)]

    def readings(self) -> list[Terms]:
        """The rows that a rule may have to fit."""
        terms = tuple(self.terms)
        if self.has_wrong_term:
            return [(*terms, None), *((*terms[:i], None, *terms[i + 1 :]) for i in range(len(terms)))]
        # Each step is taken forwards, backwards, or the shorter way round.
        shortest = (0, 1 - self.modulus, -self.modulus // 2) if self.modulus else ()
        return list(dict.fromkeys([terms, *map(self._unwound, shortest)]))

    def hints(self) -> list[Terms]:
        """The terms with each option in the gap, which may show a pattern that they do not show alone."""
        is_one_gap = list(self.terms).count(None) == 1 and not self.modulus
        return [tuple(o if t is None else t for t in self.terms) for o in self.options if is_one_gap]

    def answers(self, reading: Terms, filled: Terms) -> tuple[Value, ...]:
        if self.has_wrong_term:
            return ((*self.terms, None)[reading.index(None)],)
        values: list[Value] = [filled[place] for place in self.asked]
        if self.modulus:
            return tuple((v - 1) % self.modulus + 1 if type(v) is int else None for v in values)
        return tuple(values)

    def as_typed(self, rule: Term, filled: Terms, first_index: int) -> list[str] | None:
        """Each term with the numerator and denominator that the rule gives it, if the typed ones are just those."""
        if not (self.as_written and isinstance(rule, Call) and rule.operator.role == "quotient"):
            return None
        parts = [column(part, filled, first_index) for part in rule.operands]
        pairs = zip(itertools.chain(*parts), itertools.chain(*self.as_written), strict=True)
        is_same = all(None in pair or pair[0] == pair[1] for pair in pairs)
        return [f"{top}/{bottom}" for top, bottom in zip(*parts, strict=True)] if is_same else None

    @property
    def is_unreduced(self) -> bool:
        return any(
            top and math.gcd(top, bottom) > 1 for top, bottom in zip(*self.as_written or (), strict=True)
        )

    def _unwound(self, least_step: int) -> Terms:
        known: list[Exact] = [term for term in self.terms if term is not None]
        values = itertools.accumulate(
            known, lambda a, b: a + (b - a - least_step) % self.modulus + least_step
        )
        return tuple(None if term is None else next(values) for term in self.terms)
