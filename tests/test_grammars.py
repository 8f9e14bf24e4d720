from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from reference import RING, space_of, terms

import induct
from induct.errors import GrammarError
from induct.language.program import Program, parse
from induct.language.terms import value_or_none

SPACES = [space_of(name) for name in ("arithmetic", "linear", "polynomial", "puzzles", RING)]
PROGRAMS = st.one_of([st.builds(Program, terms(space), st.just(space)) for space in SPACES])


@given(st.lists(PROGRAMS, min_size=3, max_size=3))
def test_every_printed_program_parses_back(programs):
    for program in programs:
        assert program.parse(str(program)) == program


@given(PROGRAMS, st.tuples(st.integers(0, 12), st.integers(1, 4)))
def test_python_sympy_and_columns_agree_with_the_program(program, point):
    expected = value_or_none(program.term, point)
    column = program(*np.array([point]).T)[0]
    if expected is None:
        assert np.isnan(column)
        with pytest.raises(ValueError, match="undefined"):
            program(*point)
        return
    scope = {}
    exec(program.python(), scope)
    assert scope["f"](*point) == program(*point) == expected
    assert column == (float(expected) if isinstance(column, float) else expected)
    assert program.sympy().subs(dict(zip(sympy.symbols("x y"), point, strict=True))).doit() == expected


@pytest.mark.parametrize("text", ["x - (y - 1)", "(x + y)*(-3)", "x/(y*2)", "2.5*x - 1042"])
def test_brackets_are_printed_only_where_needed(text):
    assert str(parse(text, SPACES[0])) == text


def test_a_users_file_names_its_own_inputs_costs_and_notation(tmp_path):
    path = tmp_path / "mine.lark"
    path.write_text(
        'start: e\ne: "a" | "b" | "7"\n | "(" "plus" e e ")" -> add\n'
        ' | "(" "top" e e ")" -> max // cost 2\n%ignore " "\n'
    )
    pairs = [(1, 2), (9, 3), (4, 40), (12, 11), (0, -5), (30, 77)]
    result = induct.search([(pair, max(pair) + 7) for pair in pairs], path)
    assert (str(result.best), result.best.size) == ("(plus (top a b) 7)", 6)
    assert result.best.parse(str(result.best)) == result.best


def test_a_pass_through_outside_a_cycle_restricts():
    result = induct.search([(x, x * x) for x in range(1, 9)], "linear", max_size=9)
    assert (result.best, result.verdict) == (None, "none")


def test_linear_takes_fractional_coefficients():
    best = induct.search([(x, Fraction(x, 3) - 50) for x in range(8)], "linear").best
    assert best.parse(str(best))(300) == 50


@pytest.mark.parametrize(
    ("rules", "line", "cause"),
    [
        ('e: "x"\n | "(" e "+" e ")" -> addd', 3, "did you mean 'add'"),
        ('e: "x"\n | "(" e "+" e ")"', 3, "needs an alias"),
        ('e: "x"\n | "-" e -> add', 3, "takes 2 operands"),
        ('e: "x"\n | e ("+" e)* -> add', 3, "repetition"),
        ('e: "x"\n | "-" f -> neg', 3, "'f'"),
        ('e: "x"\n | "-" e -> neg\n | "!" e -> not', 4, "two types"),
        ('e: "x"\n | e "+" e -> add', 2, "ambiguous"),
        ('e: "-" e -> neg', 2, "never ends"),
        ('e: "x"\n\nf "y"', 4, ""),
        ('e: "x"\n | "(" e', 3, "needs an alias"),
        ('e: "x"\n | /[a/', 3, ""),
    ],
)
def test_a_faulty_grammar_is_refused_with_its_line(rules, line, cause):
    with pytest.raises(GrammarError, match=f"line {line}: .*{cause}"):
        induct.grammar(f"start: e\n{rules}\n")


def test_an_unknown_name_lists_the_built_in_grammars():
    with pytest.raises(GrammarError, match="arithmetic"):
        induct.grammar("arithmatic")


def test_a_tower_of_powers_is_undefined_at_once():
    with pytest.raises(ValueError, match="undefined"):
        parse("9^(9^9)", SPACES[3])(1, 1)
