import re
from fractions import Fraction

import pytest

import induct
from induct.io.examples.sequence import read_sequence


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("1, 1, 2, 3, 5, 8, ?", [13]),
        ("?, 1, 2, 3, 5, 8, 13, 21", [1]),
        ("2 6 12 ? 30 42 ?", [20, 56]),
        ("1, 2, 6, 24, 120, 720", [5040]),
        ("2, 3, 5, 7, 11, 13, ...", [17]),
        ("1, 10, 2, 20, 3, 30, ?, ?", [4, 40]),
        ("7, 1, 4, 7, 1, 4, 7, 1, 4, ?", [7]),
        ("8, 4, 2, 1, 1/2, 1/4, ?", [Fraction(1, 8)]),
        ("1, 1, 2, 5, 14, 42, 132, 429, 1430, ?", [4862]),
        ("4, 6, 8, 9, 10, 12, 14, 15, 16, 18, 20, 21, 22, 24, 25, 26, 27, 28, ?, ?", [30, 32]),
        (", ".join(str(10 ** (30 * n) + 1) for n in range(1, 7)), [10**210 + 1]),
    ],
)
def test_sequences_and_their_python(text, answers):
    result = induct.solve(text)
    assert result.answers == answers
    scope = {}
    exec(result.best.python(), scope)
    assert scope["a"](15) == result.best(15)
    assert str(result).startswith("a(")


def test_a_closed_form_is_shown():
    assert "2^n - 1" in induct.solve("1, 3, 7, 15, 31, 63, 127, ?").formula


def test_a_polynomial_through_every_point_is_no_discovery():
    assert induct.solve("7312, 18, 90411, 553, 61007, 2948, 77, ?", seconds=1).verdict == "none"


@pytest.mark.parametrize(
    "text",
    ["1,2,3,?", "1 2 3", "1; 2; 3; ...", "What comes next: 1, 2, 3, ?", "[1, 2, 3]", "1\r\n2\r\n3\r\n?"],
)
def test_ways_of_typing_a_sequence(text):
    assert read_sequence(text) == [1, 2, 3, None]


def test_a_recurrence_exports_with_just_its_own_terms():
    best = induct.solve("1, 3, 7, 17, 41, 99, 239, 577, 1393").best
    assert set(re.findall(r"[A-Z]\d", best.spreadsheet())) == {"B2", "B3"}
    assert best.smtlib().startswith("(define-fun a ((n Int) (|a(n-1)| Int) (|a(n-2)| Int)) Int")
