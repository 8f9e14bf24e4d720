"""Nested lists, tuples, dicts, grids and dates are values like any other."""

from collections import Counter
from datetime import date, timedelta
from fractions import Fraction

import numpy as np
import pytest
from numpy.typing import NDArray

import induct
from induct.language.annotations import converter
from induct.language.types import frozen

GRIDS = [[[3, 1, 4], [9, 5, 2]], [[6, 7], [8, 0], [2, 5]], [[7, 2, 9, 4]], [[5, 8], [1, 3]]]


def exported(program):
    exec(program.python(), scope := {})
    return scope["f"]


@pytest.mark.parametrize(
    "rule",
    [
        lambda rows: [cell for row in rows for cell in row],
        lambda rows: [list(column) for column in zip(*rows, strict=True)][::-1],
        lambda rows: [sum(row) for row in rows],
        lambda rows: [sorted(row) for row in rows],
        lambda rows: max(map(max, rows)),
        lambda rows: rows[-1],
    ],
)
def test_rules_on_nested_lists_are_found(rule):
    best, new = (
        induct.search([(grid, rule(grid)) for grid in GRIDS]).best,
        [[4, 11, 6], [20, 3, 1], [2, 9, 8]],
    )
    assert best(new) == best(np.array(new)) == best.parse(str(best))(new) == exported(best)(new) == rule(new)


def test_typed_tuples_in_a_list_are_not_flattened():
    text = "[(1, 2), (3, 4)] -> [2, 4]\n[(5, 9), (8, 6), (7, 0)] -> [9, 6, 0]\n[(1, 7), (2, 3)] -> ?"
    result = induct.solve(text)
    assert (result.problem.examples[0].inputs, result.answers) == ((((1, 2), (3, 4)),), [[7, 3]])


@pytest.mark.parametrize(
    ("value", "grammar", "cause"),
    [
        ([[1], [2]], "lists", "no nested lists"),
        ({"a": 1}, None, "no dict"),
        (date(2024, 1, 1), None, "no date"),
    ],
)
def test_a_stock_grammar_refuses_what_it_cannot_read(value, grammar, cause):
    with pytest.raises(induct.InputError, match=cause):
        induct.search([(value, 1)], grammar)


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        (list, [[1, 2], [3, 4]]),
        (list[tuple[int, float]], [(1, 2.0), (3, 4.0)]),
        (tuple[list[int], ...] | None, ([1, 2], [3, 4])),
        (list[set[int]], [{1, 2}, {3, 4}]),
        (NDArray[np.uint8], np.array([[1, 2], [3, 4]], np.uint8)),
        (list[np.ndarray], [np.array([1, 2]), np.array([3, 4])]),
    ],
)
def test_a_function_gets_the_form_that_it_names(hint, expected):
    assert repr(converter(hint)(frozen([[1, 2], [3, 4]]))) == repr(expected)


def tally(words: list[str]) -> dict[str, int]:
    return Counter(words)


def totals(table: dict[str, list[Fraction]]) -> dict[str, Fraction]:
    return {key: items.pop() + sum(items) for key, items in table.items()}


def later(day: date, days: int) -> date:
    return day + timedelta(days)


def flipped(grid: np.ndarray) -> np.ndarray:
    return grid.T[::-1]


@pytest.mark.parametrize(
    ("function", "rule", "inputs"),
    [
        (tally, Counter, [["a", "b", "a"], ["c"], ["d", "d"]]),
        (
            totals,
            lambda t: {k: sum(v) for k, v in t.items()},
            [{"a": [1, 2]}, {"b": [0.5], "c": [3, 4]}, {"d": [9]}],
        ),
        (later, lambda day: day + timedelta(90), [date(2024, 1, 31), date(2023, 12, 1), date(2020, 2, 29)]),
        (flipped, lambda grid: grid.T[::-1].tolist(), list(map(np.array, GRIDS))),
    ],
)
def test_such_values_are_searched_saved_and_loaded(function, rule, inputs, tmp_path):
    *given, asked = inputs
    result = induct.search([(value, rule(value)) for value in given], [function], queries=[asked])
    induct.save(result, tmp_path / "result.json")
    loaded = induct.load(tmp_path / "result.json", [function])
    assert loaded.answers == [loaded.best(asked)] == [rule(asked)]
    assert str(loaded) == str(result)


def test_the_keys_of_dicts_are_constants():
    def field(record: dict[str, int], key: str) -> int:
        return record[key]

    examples = [({"id": n, "size": n * n % 7}, 3 * (n * n % 7)) for n in (2, 3, 8, 14)]
    assert induct.search(examples, induct.grammar("arithmetic", [field])).best({"id": 1, "size": 50}) == 150


def test_the_python_export_passes_arrays_too():
    best = induct.search([(grid, flipped(np.array(grid))) for grid in GRIDS], [flipped]).best
    assert exported(best)([[1, 2], [3, 4]]) == [[2, 4], [1, 3]]


def test_a_program_on_texts_is_exported_bare():
    assert (
        induct.search([("ab", "AB"), ("cd e", "CD E")]).best.python() == "def f(s):\n    return s.upper()\n"
    )


def test_a_result_beyond_floats_is_undefined_for_a_float():
    power = induct.search([(1, 1), (2, 4)], "puzzles").best.parse("x^400")
    assert power(10) == 10**400
    with pytest.raises(induct.errors.UndefinedError, match="too large for a float"):
        power(10.0)
