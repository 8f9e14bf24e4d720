"""Every fast path against the operator's plain function."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from induct.bank.selection import smallest
from induct.bank.table import RowTable
from induct.driver.budget import Budget
from induct.language.columns import Columns
from induct.language.library import BUILT_IN
from induct.language.operators import WILD
from induct.language.terms import Call, Constant, value_or_none
from induct.language.types import NUMBER

SMALL = [0, 1, -1, 2, 7, -12, 10, 20, 21, 64, 99, 100, 305, 1024]
EDGES = [2**30, 2**31 + 1, 10**18 - 1, 10**18, 2**61 - 1, 2**61, -(2**61), 2**63, -(2**63), 10**40]
FRACTIONS = [
    Fraction(1, 2),
    Fraction(-9, 4),
    Fraction(4, 9),
    Fraction(2**30 - 1, 2**30 - 3),
    Fraction(1, 10**12),
]
EXACT = [o for o in BUILT_IN.values() if set(o.takes) == {NUMBER} and (o.kernel or o.ratios)]


def applied(operator, columns, pool):
    book = columns.book(NUMBER)
    operands = np.ix_(*[book.encode(pool)] * len(operator.takes))
    return columns.apply(operator, operands).ravel()


@pytest.mark.parametrize(
    "pool", [SMALL[:5], SMALL, SMALL + EDGES + FRACTIONS], ids=["tiny", "small", "mixed"]
)
@pytest.mark.parametrize("operator", EXACT, ids=lambda o: o.name)
def test_arrays_agree_with_plain_evaluation(operator, pool):
    columns = Columns()
    combinations = itertools.product(pool, repeat=len(operator.takes))
    expected = [value_or_none(Call(operator, tuple(map(Constant, c))), ()) for c in combinations]
    assert applied(operator, columns, pool).tolist() == columns.book(operator.gives).encode(expected).tolist()


@pytest.mark.parametrize("operator", [o for o in EXACT if o.inverses], ids=lambda o: o.name)
def test_an_inverse_gives_an_operand_that_makes_the_result(operator):
    columns, pool, checked = Columns(), [*SMALL, 1020, 27, 12 * 10**20 + 7], 0
    for position, inverse in operator.inverses.items():
        codes = applied(inverse, columns, pool)
        given_ = itertools.product(pool, repeat=len(operator.takes))
        for (result, *others), code, missing in zip(
            given_, codes, columns.book(NUMBER).decode(codes), strict=True
        ):
            others.insert(position, 5 if code == WILD else missing)
            made = None if None in others else value_or_none(Call(operator, tuple(map(Constant, others))), ())
            if made is not None and not (operator.name == "reverse_digits" and result % 10 == 0):
                assert made == result
                checked += 1
    assert checked > 2


@given(st.lists(st.one_of(st.integers(), st.fractions())))
def test_codes_are_one_to_one(values):
    book = Columns().book(NUMBER)
    codes = book.encode(values)
    assert book.decode(codes) == values
    assert len(set(codes.tolist())) == len(set(values))


def test_the_table_agrees_with_a_dict_while_it_grows():
    chance, table, seen = np.random.default_rng(0), RowTable(3, Budget()), {}
    for _ in range(8):
        block = chance.integers(-15, 15, (3, 3000))
        rows = list(map(tuple, block.T.tolist()))
        assert table.find(block).tolist() == [seen.get(row, -1) for row in rows]
        new = [i for i, row in enumerate(rows) if row not in seen and seen.setdefault(row, len(seen)) >= 0]
        assert table.add(block).tolist() == new
    assert list(map(tuple, table.rows.tolist())) == list(seen)


@pytest.mark.parametrize("count", [1, 7, 600, 5000])
def test_selection_agrees_with_a_stable_sort(count):
    scores = np.random.default_rng(count).integers(0, 50, 2000)
    assert smallest(scores, count).tolist() == np.argsort(scores, kind="stable")[:count].tolist()
