import math
import random
import re

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st
from reference import space_of, terms

import induct
from induct.errors import InputError, UndefinedError
from induct.language.notations.to_python import to_python
from induct.language.notations.to_spreadsheet import to_spreadsheet
from induct.language.notations.to_sympy import from_value
from induct.language.program import Program, parse
from induct.language.terms import Variable, variables
from induct.language.types import BOOL, LABEL, LIST, NUMBER, TEXT

LAWS = space_of("laws")
CONTROL = space_of("control")
PUZZLES = space_of("puzzles")
SEQUENCES = space_of("sequences", ["n", "a(n-1)"])
TRUTHS = induct.grammar("boolean").space([Variable("p", 0, BOOL), Variable("q", 1, BOOL)], BOOL)
CLASSES = induct.grammar("classes").space([*LAWS.inputs, Variable("c", 2, TEXT)], LABEL)
POINT = (0.37, 1.6)


def as_a_spreadsheet_would(formula):
    """There a leading minus binds tighter than ^, which is read from the left."""
    assert not re.search(r"(?<![\w)])-[\w.]+\^|\^[\w.]+\^", formula)
    functions = {name.upper(): getattr(math, name) for name in dir(math)} | {"LN": math.log, "ABS": abs}
    functions |= {"PI": lambda: math.pi, "NA": lambda: math.nan, "INT": math.floor, "ISNUMBER": math.isfinite}
    functions |= {"IF": lambda test, a, b: a if test else b, "COUNT": lambda *cells: len(cells)}
    functions |= {"AND": lambda *tests: all(tests), "OR": lambda *tests: any(tests)}
    functions |= {"MIN": min, "MAX": max, "SIGN": np.sign}
    python = re.sub("(?<![<>])=", "==", formula[1:]).replace("^", "**")
    return eval(python, functions | {"A2": POINT[0], "B2": POINT[1]})


@given(terms(LAWS, depth=3))
def test_every_notation_agrees_with_the_program(term):
    program = Program(term, LAWS, in_floats=True)
    expected = program.numpy()([POINT])[0]
    assume(abs(expected) < 1e6)
    scope = {}
    exec(program.python(), scope)
    symbolic = complex(program.sympy().evalf(subs=dict(zip(sympy.symbols("x y"), POINT, strict=True))))
    found = [program(*POINT), scope["f"](*POINT), symbolic, as_a_spreadsheet_would(program.spreadsheet())]
    assert found == pytest.approx([expected] * 4, abs=1e-7)
    assert program.parse(str(program)) == program


def measured(text, space=LAWS):
    return Program(parse(text, space).term, space, in_floats=True)


def function_of(program):
    scope = {}
    exec(program.python(), scope)
    return scope[program.name]


def value_of(function, row, errors=UndefinedError):
    """None where there is no value."""
    try:
        value = function(*row)
    except errors:
        return None
    return None if isinstance(value, float) and not math.isfinite(value) else value


def random_classifier(seed):
    chance = random.Random(seed)
    labels = chance.choice([['"a"', '"b"', '"A"'], ["0", "1", "-7"], ["True", "False"]])
    sums = ["x", "y", "x/y", "2*x - y", "x*x*x", "1/(x/y)", "1.5"]

    def test():
        tests = [f"{chance.choice(sums)} {sign} {chance.choice(sums)}" for sign in ("<", "<=", ">", ">=")]
        tests += [f"0 <= {chance.choice(sums)} <= {chance.choice(sums)}", 'c == "red"', 'c != "Red"']
        return chance.choice([" and ", " or "]).join(chance.sample(tests, chance.randint(1, 3)))

    if chance.random() < 0.3:
        return measured(f"argmax({', '.join(f'{c}: {chance.choice(sums)}' for c in labels)})", CLASSES)
    return measured("".join(f"{c} if {test()} else " for c in labels[1:]) + labels[0], CLASSES)


def programs(space, in_floats=False):
    return terms(space).map(lambda term: Program(term, space, in_floats=in_floats))


CLASSIFIERS = st.integers(0, 10**6).map(random_classifier)
EXACT = st.one_of(*map(programs, (PUZZLES, SEQUENCES, space_of("polynomial"))))
EDGES = [(x, y) for x in (-8, 0, 1, 2.5, math.nan) for y in (-1, 0, 1 / 3, 3, math.nan)]
WHOLE = [(x, y) for x in (-3, 0, 1, 4, 12, 10**10) for y in (-2, 0, 1, 3)]


@given(st.one_of(programs(LAWS, True), programs(CONTROL, True)))
def test_the_python_of_a_law_agrees_on_edges_and_integers(program):
    function = function_of(program)
    with np.errstate(all="ignore"):
        for rows in (EDGES, WHOLE):
            columns = np.array(rows).T
            expected = pytest.approx(program(*columns), nan_ok=True)
            alone = [function(*row) for row in rows]
            for found in (alone, *(function(*map(kind, columns)) for kind in (np.array, pd.Series, list))):
                assert np.isrealobj(found)
                assert np.where(np.isfinite(found), found, np.nan) == expected


@given(CLASSIFIERS)
def test_the_python_of_a_classifier_agrees_on_rows_and_columns(program):
    function = function_of(program)
    rows = [(*point, colour) for point in EDGES + WHOLE for colour in ("red", "Red", math.nan)]
    expected = [value_of(program, row) for row in rows]
    alone = [value_of(function, row, ()) for row in rows]
    assert [(value, type(value)) for value in alone] == [(value, type(value)) for value in expected]
    table = pd.DataFrame(rows)
    assert [None if pd.isna(value) else value for value in function(table[0], table[1], table[2])] == expected


@given(EXACT)
def test_the_python_of_an_exact_program_agrees_on_numpy_integers(program):
    assume(
        not re.search(r"[!^]|next|prime|binomial|divisor|totient|factor", str(program))
    )  # they have limits
    function, expected = function_of(program), [value_of(program, row) for row in WHOLE]
    assert [value_of(function, row, (ValueError, ZeroDivisionError)) for row in np.array(WHOLE)] == expected
    for found, value in zip(function(*np.array(WHOLE).T).tolist(), expected, strict=True):
        assert math.isnan(found) if value is None else found == type(found)(value)


@given(st.one_of(CLASSIFIERS, programs(CONTROL, True), programs(TRUTHS), programs(SEQUENCES)))
def test_sympy_agrees_and_typesets(program):
    assume("next" not in str(program))
    row = (True, False) if program.space is TRUTHS else (3, 2, "red")[: len(program.inputs)]
    expected = value_of(program, row)
    assume(expected is not None)
    point = {sympy.Symbol(name): from_value(value) for name, value in zip(program.inputs, row, strict=True)}
    found = program.sympy().xreplace(point).doit()
    assume(not found.has(sympy.Eq, sympy.Ne))  # two different texts are two symbols, which may be equal
    assert (
        float(found) == pytest.approx(expected)
        if program.term.type == NUMBER
        else found == from_value(expected)
    )
    assert program.latex().count("{") == program.latex().count("}")


@given(st.one_of(CLASSIFIERS, programs(LAWS, True), programs(PUZZLES), programs(TRUTHS)))
def test_a_formula_checks_each_of_its_cells(program):
    assume(not re.search("prime|totient", str(program)))  # a spreadsheet has nothing like them
    checks = re.findall(r'(?:COUNT|ISNUMBER)\([^)]*|C2<>""', program.spreadsheet())
    assert set(re.findall("[ABC]2", str(checks))) == {f"{'ABC'[v.index]}2" for v in variables(program.term)}


@pytest.mark.parametrize(
    ("program", "row", "expected"),
    [
        (measured("x^3"), (np.array([10**7]), 0), [1e21]),
        (measured("x^-2 + y^-1"), (np.array([2]), np.array([4])), [0.5]),
        (measured("x^(1/2)"), (-4, 0), None),
        (measured("x + (0 - 8)^(1/3)"), (1, 0), None),
        (measured("x^y"), (1, None), None),
        (measured("exp(-1/x)"), (0, 0), None),
        (measured("1 if 0 < x else y", CONTROL), (1, math.nan), None),
        (measured('"a" if c != "red" else "b"', CLASSES), (0, 0, None), None),
        (parse("sqrt(x)", PUZZLES), (8, 0), None),
        (parse("x^y", PUZZLES), (-8, 0.5), None),
        (parse("x^y", PUZZLES), np.array([3, 50]), 3**50),
        (parse("(x/y)!", PUZZLES), (5, 2), None),
        (parse("digit_sum(x/y)", PUZZLES), (38.0, 2), 10),
        (parse("x", PUZZLES), (math.nan, 2), None),
        (parse("x*2", PUZZLES), ([1, 2], [None, math.nan]), [2, 4]),
        (parse("~p", TRUTHS), (None, True), None),
    ],
)
def test_python_at_the_edges(program, row, expected):
    with np.errstate(invalid="ignore"):
        assert np.array(value_of(function_of(program), row, ValueError)).tolist() == expected


def test_a_missing_input_gives_no_value_on_any_branch():
    program = measured('"a" if x < 1 else "b" if y < 1 else "c"', CLASSES)
    assert value_of(program, (0, math.nan, "red")) is None


def test_a_list_is_one_value_where_the_program_takes_lists():
    space = induct.grammar("lists").space([Variable("xs", 0, LIST)], LIST)
    assert function_of(parse("xs + xs", space))(np.array([1, 2])) == [1, 2, 1, 2]


def test_ones_own_operator_gets_floats_and_no_missing_value():
    def ramp(x: float) -> float:
        return np.sqrt(x) if x > 0 else 0.0

    program = parse("ramp(x)", space_of([ramp], "x"))
    assert function_of(program)(2.25) == program(2.25) == 1.5
    with np.errstate(invalid="ignore"):
        column = function_of(Program(program.term, program.space, in_floats=True))([4, -1, None])
    assert column == pytest.approx([2, 0, math.nan], nan_ok=True)


@pytest.mark.parametrize("text", ["1, 3, 7, 17, 41, 99, 239, 577, 1393", "1, 8, 27, 64, 125, 216, 343"])
def test_the_python_of_a_sequence_has_the_same_terms(text):
    best = induct.solve(text).best
    function = function_of(best)
    assert [function(np.int64(70)), function(3.0), *function(np.arange(1, 4))] == list(
        map(best, (70, 3, 1, 2, 3))
    )
    for index in (0, -1, 2.5, None):
        with pytest.raises(ValueError, match=r"no term|missing"):
            function(index)


def test_a_docstring_and_clashing_names_stay_harmless():
    space, text, scope = space_of("puzzles", ["natural", "max"]), 'days """ \\N\n\0 np.pi "', {}
    exec(to_python(parse("max(natural!, `max`)", space).term, space.inputs, "max", docstring=text), scope)
    assert (scope["max_"](3, 2), scope["max_"].__doc__) == (6, text)


@pytest.mark.parametrize(
    ("program", "formula"),
    [
        (measured("-x^2"), "IF(ISNUMBER(A2),-(A2^2),NA())"),
        (measured("(-x)^2 - (y - 1)"), "IF(COUNT(A2,B2)=2,(-A2)^2-(B2-1),NA())"),
        (measured("2^-1"), "2^(-1)"),
        (measured("2^3^x"), "IF(ISNUMBER(A2),2^(3^A2),NA())"),
        (measured("(2^3)^4"), "(2^3)^4"),
        (measured("x^(1/3)"), "IF(AND(ISNUMBER(A2),A2>=0),A2^(1/3),NA())"),
        (measured("x^y"), "IF(AND(COUNT(A2,B2)=2,OR(A2>=0,B2=INT(B2))),IF(AND(A2=0,B2=0),1,A2^B2),NA())"),
        (measured("6.02e23/1.5e-7"), "6.02E23/0.00000015"),
        (parse("x % 3", PUZZLES), "IF(AND(ISNUMBER(A2),A2=INT(A2),ABS(A2)<1E15),MOD(A2,3),NA())"),
        (parse("7 // (1 + 2)*gcd(4, 6) + lcm(2, 3)*4!", PUZZLES), "INT(7/(1+2))*GCD(4,6)+LCM(2,3)*FACT(4)"),
        (parse("concat(1, digit_count(10))", PUZZLES), 'VALUE(TEXT(1,"0")&TEXT(LEN(TEXT(10,"0")),"0"))'),
        (parse("binomial(2, 3)", SEQUENCES), "IF(3>2,0,ROUND(COMBIN(2,3),0))"),
        (parse("p ^ True", TRUTHS), "IF(OR(ISLOGICAL(A2),ISNUMBER(A2)),NOT(A2)<>NOT(TRUE),NA())"),
        (
            measured('"\\"a" if c == "Red" and -1 <= x <= 2 else "b"', CLASSES),
            'IF(AND(ISNUMBER(A2),C2<>""),IF(AND(EXACT(C2,"Red"),-1<=A2,A2<=2),"""a","b"),NA())',
        ),
        (
            measured("argmax(0: x, -7: 2*y)", CLASSES),
            "IF(COUNT(A2,B2)=2,CHOOSE(MATCH(MAX(A2,2*B2),CHOOSE({1,2},A2,2*B2),0),0,-7),NA())",
        ),
    ],
)
def test_formulas(program, formula):
    assert program.spreadsheet() == f"={formula}"


def test_an_input_may_follow_from_its_cell():
    formula = to_spreadsheet(measured("x/y").term, ["A2", "B2"], True, {1: "({0}-DATE(2024,1,1))*24"})
    assert formula == "=IF(COUNT(A2,B2)=2,A2/((B2-DATE(2024,1,1))*24),NA())"


@pytest.mark.parametrize(
    ("program", "cells", "cause"),
    [
        (measured("x*y"), ["B2"], "too few cells: 'y' is input 2"),
        (measured("x"), ["A2+1"], "not a cell reference"),
        (measured("sin(" * 64 + "x" + ")" * 64), (), "nest"),
        (parse("sqrt(" * 6 + "x" + ")" * 6, PUZZLES), (), "longer"),
        (parse("1" + "0" * 400, PUZZLES), (), "cannot hold"),
        (parse("totient(n)", SEQUENCES), (), "totient"),
    ],
)
def test_what_a_spreadsheet_cannot_do_is_refused(program, cells, cause):
    with pytest.raises(InputError, match=cause):
        program.spreadsheet(cells)


def test_sympy_leaves_alone_what_is_too_large():
    assert str(parse("(9^9)!", PUZZLES).sympy()) == "factorial(387420489)"


def test_latex_keeps_names_apart():
    assert (
        measured("mass*speed", space_of("laws", ["mass", "speed"])).latex()
        == r"\text{mass} \cdot \text{speed}"
    )
    assert measured("x1 + x_1", space_of("laws", ["x1", "x_1"])).latex() == r"\text{x1} + \text{x\_1}"
    assert measured("pi + π", space_of("laws", ["pi"])).latex() == r"\text{pi} + \pi"


def test_a_test_that_sympy_lacks_joins_others():
    program = parse("next(x with is_prime(x) and not is_prime(x + 2) after a(n-1))", SEQUENCES)
    assert [program.sympy().args[0].subs("x", x) for x in (5, 7, 8)] == [False, True, False]
    assert r"\wedge" in program.latex()


def test_undefined_is_an_error_alone_and_nan_in_a_column():
    program = Program(parse("log(x)/y", LAWS).term, LAWS, in_floats=True)
    assert np.isnan(program(np.array([-1, 1, 2]), np.array([1, 0, 1]))).tolist() == [True, True, False]
    with pytest.raises(ValueError, match="undefined"):
        program(-1, 1)


def test_names_stay_text():
    names = ["x); import os #", r"\input{a}$", "=cmd|' /c`", "np"]
    X = np.random.default_rng(0).uniform(1, 2, (30, 4))
    best = induct.fit(pd.DataFrame(X, columns=names), np.log(X.prod(axis=1))).best
    scope = {}
    exec(best.python(), scope)
    assert scope["f"](1, 2, 3, 4) == pytest.approx(math.log(24))
    assert {symbol.name for symbol in best.sympy().free_symbols} == set(names)
    assert r"\textbackslash{}input\{a\}\$" in best.latex()
    assert best.spreadsheet() == "=IF(COUNT(A2,B2,C2,D2)=4,LN(A2*B2*C2*D2),NA())"
    assert best.parse(str(best)) == best
