import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import bell, divisor_sigma, partition

import induct
from induct.language.sequence_programs import inputs_at
from induct.language.terms import evaluate
from induct.sequences.prices import Prices
from induct.sequences.rules import as_term, rebuilt
from induct.sequences.tuning import SequenceTuning
from induct.sequences.views import FIXED, SUGGESTED, column


def somos(order, count):
    terms = [1] * order
    while len(terms) < count:
        terms.append(sum(terms[-j] * terms[j - order] for j in range(1, order // 2 + 1)) // terms[-order])
    return terms


def ways_to_pay(coins, count):
    ways = [1] + [0] * (count - 1)
    for coin in coins:
        for n in range(coin, count):
            ways[n] += ways[n - coin]
    return ways


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("views", [3, 4, 8, 17, 33, 58, 94, 143]),
        ("recurrences", [1, 2, 29, 233, 2066, 17957, 156689, 1366178, 11913581]),
        ("interleaving", [1, 100, 2, 90, 4, 80, 8, 70, 16, 60]),
        ("enumeration", [2, 3, 5, 7, 11, 13, 17, 19, 23, 29]),
        ("enumeration", [math.comb(n, k) for n in range(7) for k in range(n + 1)][:24]),
        ("nonlinear", somos(4, 14)),
        ("nonlinear", somos(5, 16)),
        ("halving", [n.bit_count() + 2 * n for n in range(1, 25)]),
        ("algebraic", [math.comb(3 * n, n) // (2 * n + 1) for n in range(14)]),
        ("transforms", [int(partition(n)) for n in range(15)]),
        ("transforms", [int(bell(n)) for n in range(12)]),
        ("transforms", [0, 1, 1, 2, 4, 9, 20, 48, 115, 286, 719, 1842, 4766]),  # rooted trees
        ("transforms", [1, 1, 1, 2, 5, 16, 61, 272, 1385, 7936, 50521, 353792]),  # alternating permutations
        ("transforms", [2, 1, 2, 3, 6, 9, 18, 30, 56, 99, 186, 335]),  # aperiodic necklaces
        ("transforms", [int(divisor_sigma(n, 2)) for n in range(1, 14)]),
        ("periodic growth", ways_to_pay([2, 3, 7], 26)),
        ("Beatty", [math.isqrt(7 * n * n) for n in range(1, 25)]),
    ],
)
def test_each_strategy_works_alone(name, terms):
    alone = SequenceTuning(frozenset(SequenceTuning.switches) - {name})
    result = induct.solve([*terms[:-1], None], tuning=alone, seconds=30)
    assert result.answers == terms[-1:]
    best, scope = result.best, {}
    exec(best.python(), scope)
    places = range(best.first_index, best.first_index + len(terms))
    assert list(map(scope["a"], places)) == list(map(best, places)) == terms
    assert best.parse(str(best)).term == best.term


@given(st.lists(st.integers(1, 400), min_size=5, max_size=7))
def test_every_view_can_be_undone(row):
    for view in (*FIXED, *(view for make in SUGGESTED.values() for view in make(row, 1))):
        assert view.name in Prices().of
        for place, seen in enumerate(column(view.forward, row, 1)):
            if seen is not None:
                assert (
                    evaluate(rebuilt(view.backward, as_term(seen)), inputs_at(row, place, 1, 3)) == row[place]
                )


def test_the_prices_are_the_grammars():
    dear = induct.grammar("sequences").text + "// bits 60 equal ratios\n// bits 60 ratios\n"
    assert "multiplied by 3/2" in str(induct.solve("8, 12, 18, 27"))
    assert "multiplied by 3/2" not in str(induct.solve("8, 12, 18, 27", dear, seconds=0.3))
