import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import RING, behaviours, space_of, terms

import induct
from induct.bank import enumeration
from induct.bank.bank import Bank
from induct.bank.enumeration import Enumerator
from induct.driver.budget import Budget
from induct.language.columns import Columns
from induct.language.terms import value_or_none
from induct.language.types import NUMBER

ROWS = [(6, 8), (-7, 1), (0, 25), (3, 10)]
RING_SPACE = space_of(RING)


def filled(space, rows, size, threads=1):
    columns = Columns()
    bank = Bank(space, columns, columns.encode_inputs(space.inputs, rows), len(rows), Budget(60, threads))
    enumerator = Enumerator(bank)
    while bank.size < size:
        enumerator.grow()
    return bank, columns


@pytest.mark.parametrize(
    ("grammar", "size", "rows"),
    [
        (RING, 7, ROWS),
        (RING, 5, [(2**62, 3), (10**30, -(2**40))]),
        ("arithmetic", 5, ROWS),
        ("linear", 7, ROWS),
        ("polynomial", 5, ROWS),
        ("puzzles", 6, [(6, 8), (17, 1), (30, 25)]),
    ],
)
@pytest.mark.parametrize("block", [128, 2**16])
def test_the_bank_is_complete_in_order_and_without_repeats(grammar, size, rows, block, monkeypatch):
    monkeypatch.setattr(enumeration, "BLOCK_CODES", block)
    space = space_of(grammar)
    bank, columns = filled(space, rows, size)
    stored = [tuple(columns.book(NUMBER).decode(row)) for row in bank.shelves[space.start].rows]
    programs = [bank.term(space.start, row) for row in range(len(stored))]
    sizes = [program.size for program in programs]
    assert sizes == sorted(sizes)
    assert len(set(stored)) == len(stored)
    assert dict(zip(stored, sizes, strict=True)) == behaviours(space, rows, size)
    assert [tuple(value_or_none(program, row) for row in rows) for program in programs] == stored


def test_threads_build_the_same_bank():
    one, two = (filled(RING_SPACE, ROWS, 11, threads)[0].shelves[RING_SPACE.start] for threads in (1, 2))
    assert np.array_equal(one.rows, two.rows)


def test_replay_gives_the_programs_values_on_other_inputs():
    bank, columns = filled(RING_SPACE, ROWS, 7)
    head, others, rows = RING_SPACE.start, [(11, -4), (2, 9)], np.arange(3, 900, 37)
    replayed = bank.replay(head, rows, columns.encode_inputs(RING_SPACE.inputs, others))
    assert replayed.tolist() == [
        [value_or_none(bank.term(head, r), o) for o in others] for r in rows.tolist()
    ]


SMALLEST = behaviours(RING_SPACE, [*ROWS, (9, 14), (-5, -11)], 7)


@given(st.sampled_from(sorted(SMALLEST)))
def test_pruning_never_changes_the_smallest_answer(outputs):
    result = induct.search(zip([*ROWS, (9, 14), (-5, -11)], outputs, strict=True), RING_SPACE.grammar)
    assert result.best.size == SMALLEST[outputs]


@given(terms(RING_SPACE, depth=3))
def test_a_planted_program_is_found_again(planted):
    rows = np.random.default_rng(1).integers(-9, 30, (40, 2)).tolist()
    examples = [(tuple(row), value_or_none(planted, row)) for row in rows]
    best = induct.search(examples, RING_SPACE.grammar).best
    assert best(101, -57) == value_or_none(planted, (101, -57))
