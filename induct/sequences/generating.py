"""Rules by exact algebra: generating functions, non-linear and halving recurrences, and Beatty sequences."""

import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np

from induct.algebra.recurrences import Recurrence, confirmations, relation
from induct.exact.constants import weighted_sum
from induct.language.library.arithmetic import FLOOR_DIV, MOD, POWER, SQUARE
from induct.language.sequence_programs import HISTORY, INDEX, Terms, earlier, inputs_at
from induct.language.terms import LOOP_NAMES, Constant, Term, Variable, value_or_none
from induct.language.types import LIST, Exact, whole_if_possible
from induct.sequences.guesses import listing, solved_for_newest
from induct.sequences.progressions import known_in, progressions
from induct.sequences.rules import (
    Guess,
    Operand,
    Phrase,
    applied,
    by_turns,
    line,
    minus,
    over,
    plus,
    product,
    substituted,
)

Row = Sequence[Exact]
Check = Callable[[], None]

X = Variable(LOOP_NAMES[-1], -1, implied=True)
LEAST_TERMS = 8
_MOST_TERMS = 40  # the rest only check a rule
_SPARE = 3  # equations beyond those that determine a guess


def opening(terms: Terms) -> list[Exact]:
    """The terms before the first gap."""
    return list(itertools.takewhile(lambda term: term is not None, terms[:_MOST_TERMS]))  # type: ignore[arg-type]


def _at(index: Operand) -> Term:
    return applied("term", HISTORY, index)


def _sum(weights: Sequence[Exact], parts: Sequence[Term | None]) -> Term:
    return weighted_sum([pair for pair in zip(weights, parts, strict=True) if pair[0]] or [(0, None)])


def nonlinear_rules(row: Row, check: Check) -> Iterator[Guess]:
    """Polynomials in a few neighbours that vanish, and are linear in the newest. A monomial lists its lags."""

    def monomials(order: int, degrees: Sequence[int]) -> list[tuple[int, ...]]:
        every = (m for d in degrees for m in itertools.combinations_with_replacement(range(order + 1), d))
        return [monomial for monomial in every if monomial.count(0) < 2]

    def written(lags: Sequence[int]) -> Term | None:
        factors: list[Term] = [earlier(lag) for lag in lags if lag]
        return reduce(product, factors) if factors else None

    shapes = [
        monomials(order, degrees) for order in range(1, 6) for degrees in ([2], [0, 1, 2], [0, 1, 2, 3])
    ]
    for order in range(2, 10):  # those whose lags have one sum, as in the recurrences of Somos
        balanced = [monomial for monomial in monomials(order, [2]) if sum(monomial) == order]
        shapes += [balanced, [*balanced, ()], [*balanced, *monomials(order, [0, 1])]]
    for shape in sorted(shapes, key=len):
        places = range(max(max(monomial, default=0) for monomial in shape), len(row))
        check()
        if len(places) - len(shape) + 1 >= _SPARE:
            rows = [[math.prod(row[i - lag] for lag in monomial) for monomial in shape] for i in places]
            if (weights := relation(rows)) and (spare := confirmations(rows, weights)) >= _SPARE:
                pairs = list(zip(weights, shape, strict=True))
                sign = next((1 if w > 0 else -1 for w, m in pairs if w and 0 in m), 0)
                top, bottom = (
                    _sum(
                        [side * sign * w * ((0 in m) == (side > 0)) for w, m in pairs],
                        list(map(written, shape)),
                    )
                    for side in (-1, 1)
                )
                yield Guess(over(top, bottom), listing("recurrence", weights), spare)


def halving_rules(row: Row, check: Check) -> Iterator[Guess]:
    """Divide and conquer: for each remainder of n, the term is linear in those near n // 2, or near n // 3."""
    for base, first in itertools.product((2, 3), (0, 1)):
        part = applied(FLOOR_DIV, INDEX, base)
        features = [_at(part), Constant(1), part, _at(plus(part, 1)), _at(minus(part, 1)), earlier(1)]
        features.append(applied(POWER, -1, part))
        table = [
            [row[place], *(value_or_none(f, inputs) for f in features)]
            for place in range(len(row))
            for inputs in [inputs_at(row, place, first, HISTORY.index)]
        ]
        rules, numbers, spare = {}, list[int](), 0
        subsets = [s for size in range(1, 5) for s in itertools.combinations(range(len(features)), size)]
        for remainder in range(base):
            lines = [table[n - first] for n in range(base + remainder, len(row) + first, base)]
            for subset in subsets:
                check()
                rows = [r for line in lines if None not in (r := [line[0], *(line[i + 1] for i in subset)])]
                if len(rows) >= len(subset) + _SPARE - 1 and (weights := relation(rows)) and weights[0]:
                    sign = 1 if weights[0] < 0 else -1
                    parts = [None if features[i] == Constant(1) else features[i] for i in subset]
                    rules[remainder] = over(_sum([sign * w for w in weights[1:]], parts), abs(weights[0]))
                    numbers, spare = numbers + weights, spare + len(rows) - len(subset)
                    break
            else:
                break
        else:
            words = f"each term follows from those near a[n // {base}]"
            yield Guess(
                by_turns(rules, base),
                listing("recurrence", numbers),
                spare,
                told=Phrase(words),
                first_index=first,
            )


def algebraic_rules(row: Row, check: Check) -> Iterator[Guess]:
    """The generating function A is a root of a polynomial in x and A, whose coefficients must all cancel."""
    powers = [np.array([1] + [0] * (len(row) - 1), object)]
    for _ in range(4):
        powers.append(np.convolve(powers[-1], np.array(row, object))[: len(row)])
    for degree, width in sorted(
        itertools.product((2, 3, 4), range(1, 9)), key=lambda s: (s[0] + 1) * (s[1] + 1)
    ):
        shape = list(itertools.product(range(degree + 1), range(width + 1)))
        check()
        if (spare := len(row) - len(shape) + 1) < _SPARE:
            return
        if weights := relation(
            [[powers[k][n - j] if n >= j else 0 for k, j in shape] for n in range(len(row))]
        ):
            used = [(w, k, j) for w, (k, j) in zip(weights, shape, strict=True) if w]
            slopes = (
                sum(w * k * powers[k - 1][n - j] for w, k, j in used if k and n >= j)
                for n in range(width + 1)
            )
            # The newest term first shows in the coefficient of x^(n + lead), and there linearly.
            lead, slope = next(((n, slope) for n, slope in enumerate(slopes) if slope), (0, 0))
            older = [(-w if slope > 0 else w, k, j - lead) for w, k, j in used if k > 1 or (k and j > lead)]
            parts = [
                applied("power_coefficient", HISTORY, k, minus(INDEX, j)) if k > 1 else earlier(j)
                for _, k, j in older
            ]
            rule = over(_sum([w for w, _, _ in older], parts), abs(slope))
            equation = " + ".join(
                "·".join([str(w)] * (w != 1 or not j + k) + [f"x^{j}"] * bool(j) + [f"A^{k}"] * bool(k))
                for w, k, j in used
            )
            words = f"the generating function A solves {equation.replace('+ -', '- ').replace('^1', '')} = 0"
            yield Guess(
                rule, listing("generating function", weights), spare, told=Phrase(words), first_index=0
            )
            return


def periodic_growth(row: Row, check: Check) -> Iterator[Guess]:
    """A generating function whose denominator is a product of factors 1 - x^k, which may be of high order."""
    for count in range(1, 6):
        check()
        for lags in itertools.combinations_with_replacement(range(1, 13), count):
            if (order := sum(lags)) <= len(row) - 2 * _SPARE + 1:
                rest = list(row)
                for lag in lags:
                    rest = [b - a for a, b in zip(rest, rest[lag:], strict=False)]
                if (spare := len(list(itertools.takewhile(lambda v: not v, reversed(rest))))) >= max(
                    len(rest) - 3, 5
                ):
                    weights = reduce(
                        np.convolve, ([1, *[0] * (lag - 1), -1] for lag in lags), np.ones(1, int)
                    ).tolist()
                    rule = solved_for_newest(Recurrence([[w] for w in weights[: order + 1]], [], spare))
                    words = "the generating function has the denominator " + "".join(
                        f"(1 - x^{k})" for k in lags
                    )
                    yield Guess(rule, listing("generating function", lags), spare, told=Phrase(words))


def beatty_rules(row: Row, check: Check) -> Iterator[Guess]:
    """The whole parts of the multiples of a quadratic irrational (p + √d)/q, or of its odd multiples."""
    for first, (slope, offset) in itertools.product((1, 0), ((1, 0), (2, 1))):
        check()
        multiples = range(slope * first + offset, slope * (first + len(row)) + offset, slope)
        for d, q in itertools.product(range(2, 51), range(1, 7)):
            p = round(Fraction(row[-1] * q - math.isqrt(d * multiples[-1] ** 2), multiples[-1]))
            values = ((p * m + math.isqrt(d * m * m)) // q for m in multiples)
            if math.isqrt(d) ** 2 != d and all(map(operator.eq, values, row)):
                m = line(slope, offset)
                rule = plus(product(p, m), applied("isqrt", product(d, applied(SQUARE, m))))
                told = Phrase(f"{{row}} are the whole parts of {{part}} times ({p} + √{d})/{q}", m)
                yield Guess(
                    applied(FLOOR_DIV, rule, q),
                    listing("recurrence", [p, d, q]),
                    len(row) - 6,
                    told=told,
                    first_index=first,
                )


class _Transform(NamedTuple):
    """It makes a sequence of a simpler one, c. The newest term of c must enter linearly."""

    words: str
    rule: Callable[[Term], Term]  # given c(x)
    first_index: int = 0


def _convolved(factor: Term) -> Term:
    return applied("sum_up_to", product(factor, _at(minus(INDEX, X))), INDEX)


def _divisors(addend: Term, of: Term = INDEX) -> Term:
    return applied("sum_over_divisors", addend, of)


_TRANSFORMS = (
    _Transform(
        "the generating function is the product of (1 - t^x)^-c(x)",
        lambda c: over(_convolved(_divisors(product(X, c), X)), INDEX),
    ),
    _Transform(
        "the exponential generating function is exp(C), for C that of c",
        lambda c: _convolved(product(applied("binomial", minus(INDEX, 1), minus(X, 1)), c)),
    ),
    _Transform(
        "the exponential generating function is 1/(1 - C), for C that of c",
        lambda c: _convolved(product(applied("binomial", INDEX, X), c)),
    ),
    _Transform("the generating function is 1/(1 - C), for C that of c", _convolved),
    _Transform("a(n) is the sum of c(x) over the divisors x of n", _divisors, 1),
    *(
        _Transform(
            f"the sum of {name}a(x) over the divisors x of n is c(n)",
            lambda c, w=weight: over(  # type: ignore[misc]
                minus(
                    _of_index(c),
                    _divisors(
                        product(product(w, applied("min", 1, minus(INDEX, X))), _at(applied(MOD, X, INDEX)))
                    ),
                ),
                _of_index(w),
            ),
            1,
        )
        for name, weight in (("", Constant(1)), ("x·", X))
    ),
)


def _of_index(term: Term) -> Term:
    return substituted(term, lambda v: INDEX if v == X else v)


def transformed_rules(row: Row, check: Check) -> Iterator[Guess]:
    """Undoes each transform, after up to two stray first terms, and looks whether what is left is simple."""
    for skipped, transform in itertools.product(range(3), _TRANSFORMS):
        first, inner = transform.first_index - skipped, list[Exact]()
        for place in range(1 - first, min(len(row), 26)):
            check()
            inputs = inputs_at(row, place, first, HISTORY.index)
            tables = (Constant((0, *inner, newest), LIST) for newest in (0, 1))
            low, high = (value_or_none(transform.rule(applied("term", table, X)), inputs) for table in tables)
            if low is None or low == high:
                break
            inner.append(whole_if_possible(Fraction(row[place] - low, high - low)))
            if len(inner) == LEAST_TERMS + 4 and inner[-1].denominator > 2:
                break
        for simple, numbers, words in _simple(inner, row[skipped:]):
            if (spare := len(inner) - len(numbers)) >= _SPARE + 1:
                ledger = listing("generating function", numbers)
                yield Guess(
                    transform.rule(simple),
                    ledger,
                    spare,
                    told=Phrase(f"{transform.words}, where {words}"),
                    first_index=first,
                )


def _simple(inner: Row, own: Row) -> Iterator[tuple[Term, Sequence[Exact], str]]:
    """Formulas in x for a row that starts at 1, each with the numbers that were read off it."""
    if len(inner) < LEAST_TERMS - 2:
        return
    if inner[-1] and own[len(inner) - 1 :] and own[len(inner) - 1]:
        factor = Fraction(inner[-1], own[len(inner) - 1])
        if all(c == factor * a for c, a in zip(inner[1:], own[1:], strict=False)):
            yield (
                product(factor, _at(minus(X, 1))),
                [factor],
                f"c is {f'{factor} times ' * (factor != 1)}the sequence itself",
            )
    factorial = applied("factorial", X)
    for scale in (
        Constant(1),
        X,
        *(applied(POWER, X, k) for k in range(2, 8)),
        factorial,
        over(factorial, X),
    ):
        rest = [whole_if_possible(Fraction(c, value_or_none(scale, [x]))) for x, c in enumerate(inner, 1)]
        row = "the c(x)" + ", divided by a power or factorial of x," * (scale != Constant(1))
        for guess in progressions(known_in(rest, 1), _SPARE):
            assert guess.told
            yield product(substituted(guess.rule, lambda _: X), scale), rest[: guess.fitted], guess.told(row)
        if all(type(value) is int for value in rest):
            for period in range(2, len(rest) // 2 + 1):
                if rest[period:] == rest[:-period]:
                    table = Constant((rest[period - 1], *rest[: period - 1]), LIST)
                    yield (
                        product(applied("term", table, applied(MOD, X, period)), scale),
                        rest[:period],
                        f"{row} have the period {period}",
                    )
                    break
            if (
                0
                < (end := max((x for x, c in enumerate(rest, 1) if c != rest[-1]), default=0))
                < len(rest) / 2
            ):
                table = Constant((0, *rest[: end + 1]), LIST)
                capped = applied("term", table, applied("min", X, end + 1))
                yield product(capped, scale), rest[: end + 1], f"{row} are {rest[-1]} from x = {end + 1} on"
