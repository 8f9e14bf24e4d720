"""Rules from exact algebra: polynomials, periods, recurrences, and sequences that take turns."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from induct.algebra.recurrences import MOST_ORDER, Recurrence, recurrences
from induct.exact.constants import weighted_sum
from induct.language.library.arithmetic import DIV, FLOOR_DIV, MOD, MUL, POWER, SQUARE
from induct.language.library.logic import EQUAL, IF_ELSE
from induct.language.sequence_programs import INDEX, Terms, earlier, order_of
from induct.language.terms import Call, Constant, Term, Variable, call


class Guess(NamedTuple):
    rule: Term
    spare: int = 0  # how many of the terms it was not fitted to
    bits: float = (
        math.inf
    )  # to name its kind and list its coefficients, which is shorter than spelling it out


_KIND_BITS = 5.0
_MOST_RECURRENCES = 3


def interleaved_rules(terms: Terms, first_index: int, check: Callable[[], None]) -> Iterator[Guess]:
    for period in (2, 3, 4):
        if len(terms) >= 3 * period:
            yield from _interleaved(terms, first_index, period, check)


def recurrent_rules(terms: Terms, first_index: int, check: Callable[[], None]) -> Iterator[Guess]:
    for lag in range(1, MOST_ORDER + 1):
        pairs = [(a, b) for a, b in zip(terms, terms[lag:], strict=False) if a is not None and b is not None]
        if repeats := len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], reversed(pairs)))):
            if repeats >= max(len(pairs) - 3, 2):
                yield Guess(earlier(lag), repeats, _KIND_BITS + math.log2(lag))
                break
    found = 0
    for recurrence in recurrences(terms, first_index):
        check()
        if recurrence:
            numbers = itertools.chain(recurrence.forcing, *recurrence.weights)
            bits = (
                _KIND_BITS
                + sum(3 + 1.6 * math.log2(abs(number)) if number else 1.5 for number in numbers)
                - 3
            )
            yield Guess(_solved_for_newest(recurrence), recurrence.spare, bits)
            found += 1 if recurrence.spare < 4 else _MOST_RECURRENCES
            if found >= _MOST_RECURRENCES:
                return


def _polynomial(coefficients: Sequence[int]) -> Term:
    powers: list[Term | None] = [None, INDEX, call(SQUARE, INDEX)]
    powers += [call(POWER, INDEX, Constant(p)) for p in range(3, len(coefficients))]
    return weighted_sum(
        [(c, power) for c, power in zip(coefficients, powers, strict=False) if c][::-1] or [(0, None)]
    )


def _solved_for_newest(recurrence: Recurrence) -> Term:
    def leading(coefficients: Sequence[int]) -> int:
        return next(c for c in reversed(coefficients) if c)

    newest, *older = recurrence.weights
    sign = 1 if leading(newest) > 0 else -1
    parts: list[tuple[int, Term | None]] = []
    for lag, weights in enumerate(older, 1):
        if any(weights[1:]):
            own = 1 if leading(weights) > 0 else -1
            parts.append((-sign * own, call(MUL, _polynomial([own * w for w in weights]), earlier(lag))))
        elif weights[0]:
            parts.append((-sign * weights[0], earlier(lag)))
    for power, weight in reversed(list(enumerate(recurrence.forcing))):
        parts += [(-sign * weight, _polynomial([0] * power + [1]) if power else None)] * bool(weight)
    top, bottom = weighted_sum(parts or [(0, None)]), _polynomial([sign * w for w in newest])
    return top if bottom == Constant(1) else call(DIV, top, bottom)


def _interleaved(terms: Terms, first_index: int, period: int, check: Callable[[], None]) -> Iterator[Guess]:
    """The indices n with one remainder form a sequence of their own, whose index is n // period."""
    strands = []
    for remainder in range(period):
        place = (remainder - first_index) % period
        options = list(recurrent_rules(terms[place::period], (place + first_index) // period, check))
        if not options:
            return
        best = min(options, key=lambda guess: guess.bits + 4 * order_of(guess.rule) - 2 * guess.spare)
        strands.append(best._replace(rule=_stretched(best.rule, period)))
    rule = strands[-1].rule
    for remainder in reversed(range(period - 1)):
        turn = call(EQUAL, call(MOD, INDEX, Constant(period)), Constant(remainder))
        rule = rule if strands[remainder].rule == rule else call(IF_ELSE, turn, strands[remainder].rule, rule)
    yield Guess(
        rule, sum(strand.spare for strand in strands), period + sum(strand.bits for strand in strands)
    )


def _stretched(term: Term, period: int) -> Term:
    if isinstance(term, Variable):
        return earlier(term.index * period) if term.index else call(FLOOR_DIV, INDEX, Constant(period))
    return (
        Call(term.operator, tuple(_stretched(o, period) for o in term.operands))
        if isinstance(term, Call)
        else term
    )
