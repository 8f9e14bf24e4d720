from fractions import Fraction

import pytest

import induct
from induct.io.examples.puzzle import read_equations

HALF = Fraction(1, 2)


def read(text):
    return [(*e.operands, e.output) for e in read_equations(text)]


@pytest.mark.parametrize(
    "text",
    [
        "2⋆3=11, 4⋆5=29, 6⋆7=?",
        "2 + 3 = 11\r\n\r\n4 + 5 = 29\r\n6 + 7 = ???",
        "2-3=11; 4-5=29; 6-7=",
        "2/3=11,4/5=29,6/7=?",
        "2 star 3 -> 11\n4 star 5 -> 29\n6 star 7 -> ?",
        "(2, 3) => 11, (4, 5) => 29, (6, 7) => ?",
        "2,3 → 11\n4,5 → 29\n6,7 → _",
        "f(2,3)=11, f(4,5)=29, f(6,7)=x",
        "f1(2,3)=11 f1(4,5)=29 f1(6,7)=?",
        "If 2 # 3 = 11 and 4 # 5 = 29, then what is 6 # 7?",
        "If 2X3=11, 4X5=29. Find the value of 6X7.",
        "2 and 3 gives 11; 4 and 5 gives 29; 6 and 7 gives ?",
        "Only 1 in 100 can solve this!\n1) 2 @ 3 = 11\n2) 4 @ 5 = 29\n3) 6 @ 7 = ?",
        "2：3＝11，4：5＝29，6：7＝？",
        "2*3=11\n4*5=29\nHow much is 6*7?",
    ],
)
def test_ways_of_typing_one_puzzle(text):
    assert read(text) == [(2, 3, 11), (4, 5, 29), (6, 7, None)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3:9::4:16::5:?", [(3, 9), (4, 16), (5, None)]),
        ("-2 * -3 = −6, (-1) * 4 = -4", [(-2, -3, -6), (-1, 4, -4)]),
        ("1e3 * 2 = 2e3", [(1000, 2, 2000)]),
        ("5 - -3 = 8", [(5, -3, 8)]),
        ("1/2 # 0.5 = 1/4", [(HALF, HALF, HALF / 2)]),
        ("f(1/2) = .5", [(HALF, HALF)]),
        ("1+2+3+4=10", [(1, 2, 3, 4, 10)]),
        ("50 * 40 = 2,000\n1 * 2 = 2", [(50, 40, 2000), (1, 2, 2)]),
        ("1*2=3,100*2=102", [(1, 2, 3), (100, 2, 102)]),
        ("1=3,200=5", [(1, 3), (200, 5)]),
        ("1,000 # 2 = 2,000", [(1000, 2, 2000)]),
        ("2*3=6. What are 4*5 and 6*7?", [(2, 3, 6), (4, 5, None), (6, 7, None)]),
        ("2*3=6, what is 4*5? And 6*7?", [(2, 3, 6), (4, 5, None), (6, 7, None)]),
    ],
)
def test_numbers_and_queries(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("23*4=9, 51*6=12, 78*1=16, 40*2=6, 99*5=?", [23]),
        ("7+2=514, 9+4=536, 8+1=78, 6+5=130, 5+3=?", [215]),
        ("12=42, 35=106, 81=36, 47=148, 29=?", [184]),
        ("2^3=9, 3^2=10, 2^5=33, 4^3=65, 5^3=?", [126]),
        ("3+4=7\n9+2=18\n1+8=27\n5+5=37\n7+9=53\n2+2=?\n10+1=?", [57, 68]),
        ("9=9, 4=8, 7=21, 5=20, 11=55, 3=?", [18]),
        ("4*6=5, 10*20=15, 7*9=8, 1*31=16, 2*3=?", [Fraction(5, 2)]),
    ],
)
def test_tricks(text, answers):
    assert induct.solve(text).answers == answers


def test_each_operator_has_its_own_rule():
    result = induct.solve("2#3=5, 2@3=6, 7#9=16, 7@9=63, 4@5=?")
    assert result.answers == [20]
    assert "item 1, item 3" in result.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no examples"),
        ("hello", "no examples"),
        ("2*3=6\n4*5=20\n2*3=7", "line 1 and line 3 contradict"),
        ("2*3=6\n4*5*6=20\n1*1=?", "line 2 has 3 operands"),
        ("2*3=6\n4*5=twenty", "line 2: expected a number"),
        ("2*3=6, 4*5", "has no result"),
        ("2*3=6\n4*?=?", "only where the result is given"),
        ("2*3=6\n?*?=20", "more than one operand"),
        ("2*3=2,5\n4*5=7", "decimal comma"),
        ("1,5 * 3 = 4\n2,5 * 5 = 7", "decimal comma"),
        ("2*3=1/0", "not a number"),
        ("2*3=1e99999", "digits"),
        ("2*3=" + "9" * 5000, "digits"),
    ],
)
def test_bad_text_is_named(text, message):
    with pytest.raises(induct.InputError, match=message):
        induct.solve(text)
