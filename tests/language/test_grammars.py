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


@pytest.mark.parametrize(
    ("terminals", "names"),
    [
        ('V: "price" | "cost"', ("price", "cost")),
        ('V: "z" | "length"', ("z", "length")),
        ("V: /width|b/", ("width", "b")),
        ('V: A | B\nB: "long"\nA: "q"', ("q", "long")),
        ("V: /[ba]/", ("b", "a")),
        ("V: /[a-kA-K]/", ("a", "b")),
        ('V: "y" | "x"', ("y", "x")),
        ('V: "β" | "α"', ("β", "α")),
        ('V: "α".."ω"', ("α", "β")),
        (r"V: /[\u03b3-\u03c9]/", ("γ", "δ")),
        ('V: "größe" | "μ"', ("größe", "μ")),
    ],
)
def test_a_terminal_names_the_inputs_in_its_written_order(terminals, names):
    grammar = induct.grammar(f'start: e\n?e: V | "(" e MINUS e ")" -> sub\nMINUS: "⊖" | "-"\n{terminals}')
    best = induct.search([((10, 3), 7), ((9, 1), 8), ((4, 2), 2)], grammar).best
    assert (best.inputs, str(best)) == (names, "({}⊖{})".format(*names))
    assert best.parse("({}-{})".format(*names)) == best


def test_a_class_of_digits_is_a_pool_of_ten():
    space = space_of('start: e\ne: /\\d/ | "-" e -> neg')
    assert [leaf.value for leaf in space.leaves[space.start]] == list(range(10))


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("x", 1),
        ("1", 1),
        ("7", 3),
        ("9", 1),
        ("-x", 2),
        ("|x|", 5),
        ("(x//x)", 7),
        ("(x÷x)", 7),
        ("[x+1]", 8),
    ],
)
def test_a_cost_belongs_to_the_alternative_before_it(text, size):
    grammar = """start: e
        e: "x" | "1"
         | "7" // cost 3
         | "9"
         // cost 9
         | "-" e -> neg | "|" e "|" -> abs // cost 4
         | "(" e ("//" | "÷") e ")" -> floor_div // cost 5
         | "[" e "+" ones "]" -> add
        ones: "1" -> constant // cost 6
    """
    assert parse(text, space_of(grammar)).size == size


def test_a_result_outlives_the_files_that_its_grammar_imports(tmp_path):
    (tmp_path / "parts").mkdir()
    files = {
        "main.lark": 'start: e\n%import .parts.sums.e\n%import common.WS\n%ignore WS\n%extend e: "1"',
        "parts/sums.lark": 'e: V\n | "(" e "⊕" e ")" -> add // cost 2\n%import .names.V',
        "parts/names.lark": 'V: "price" | "cost"',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    result = induct.search([((10, 3), 11), ((9, 1), 10), ((4, 2), 5)], tmp_path / "main.lark")
    induct.save(result, tmp_path / "saved.json")
    for name in files:
        (tmp_path / name).unlink()
    best = induct.load(tmp_path / "saved.json").best
    assert (best(price=20, cost=3), best.size, best.parse("(cost ⊕ 1)")(20, 3)) == (21, 4, 4)


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (None, "main.lark, line 2: there is no file part.lark"),
        ('e: "x"\n | "-" e -> negg', "part.lark, line 2: .* 'neg'"),
        ('e: "x"\n\nf "y"', "part.lark, line 3"),
        ('e: "x"\n | "-" f -> neg', "part.lark, line 2"),
        ("%import .part.e", "imports itself"),
    ],
)
def test_a_fault_in_an_import_names_its_file(tmp_path, part, message):
    (tmp_path / "main.lark").write_text("start: e\n%import .part.e")
    if part:
        (tmp_path / "part.lark").write_text(part)
    with pytest.raises(GrammarError, match=message):
        induct.grammar(tmp_path / "main.lark")


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_comment_ends_at_any_line_break(end, tmp_path):
    path = tmp_path / "mine.lark"
    path.write_bytes(end.join(["// mine", "start: e", 'e: "x" // cost 2', ' | "-" e -> neg']).encode())
    assert induct.search([(1, -1), (5, -5)], path).best.size == 3
