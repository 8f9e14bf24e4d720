"""Users' functions join any grammar, and are as good as ours."""

import inspect
import itertools

import numpy as np
import pytest
import sympy

import induct
from induct.cli.main import main
from induct.language.catalog import built_in_names, operators_in
from induct.language.columns import Columns
from induct.language.custom import as_operator
from induct.language.program import parse
from induct.language.terms import Variable
from induct.language.types import NUMBER, word
from induct.repl.commands import respond
from induct.repl.session import Session


def month(text: str) -> str:
    return ["Jan", "Feb", "Mar", "Apr", "May", "Jun"][int(text) - 1]


def collatz(n: int) -> int:
    return 3 * n + 1 if n % 2 else n // 2


@pytest.mark.parametrize("name", built_in_names())
def test_a_function_joins_every_stock_grammar(name):
    type_ = word(int(name[4:] or 32)) if "bits" in name else NUMBER
    space = induct.grammar(name, [collatz]).space([Variable("n", 0, type_)], type_)
    program = parse("collatz(collatz(n))", space)
    assert (str(program), program(7)) == ("collatz(collatz(n))", 11)


@pytest.mark.parametrize(
    ("name", "function", "examples", "expected"),
    [
        ("strings", month, [("03", "MAR"), ("01", "JAN"), ("05", "MAY")], "month(s).upper()"),
        ("lists", collatz, [([3, 8, 5], [10, 4, 16]), ([7, 20], [22, 10])], "[collatz(x) for x in xs]"),
        ("puzzles", collatz, [(7, 484), (6, 9), (10, 25), (3, 100)], "collatz(x)²"),
    ],
)
def test_a_joined_function_is_found_saved_and_loaded(name, function, examples, expected, tmp_path):
    best = induct.search(examples, induct.grammar(name, [function]), max_size=6).best
    assert str(best) == str(best.parse(expected)) == expected
    induct.save(best, tmp_path / "p.json")
    assert induct.load(tmp_path / "p.json", [function])(examples[0][0]) == examples[0][1]


def test_a_function_may_have_the_name_of_one_of_ours(tmp_path):
    def square(n: int) -> int:
        return n + 100

    def reverse(n: int) -> int:
        return -n

    grammar = induct.grammar(induct.grammar("puzzles", [square]), [square, reverse])
    program = parse("reverse(square(n²))", grammar.space([Variable("n", 0)], NUMBER))
    induct.save(program, tmp_path / "p.json")
    loaded = induct.load(tmp_path / "p.json", [reverse, square])
    assert (str(loaded), loaded(3)) == ("reverse(square(n²))", -109)


def test_a_function_that_was_not_joined_changes_no_saved_program(tmp_path):
    def add(a: int, b: int) -> int:
        return 0

    space = induct.grammar("puzzles", [collatz]).space([Variable("n", 0)], NUMBER)
    induct.save(parse("collatz(n + 1)", space), tmp_path / "p.json")
    assert induct.load(tmp_path / "p.json", [add, collatz])(4) == 16


def test_the_options_fill_in_the_record():
    @induct.operator(vectorised=True, derivative=np.cosh, inverse=np.arcsinh, sympy=sympy.sinh)
    def rise(x: float) -> float:
        return np.sinh(x)

    record, x = as_operator(rise), np.array([0.5, 2.0])
    assert not record.is_exact
    assert record.inverses[0].floats(record.floats(x)) == pytest.approx(x)
    assert record.slopes(None, x)[0] == pytest.approx(np.cosh(x))
    program = parse("rise(x)", induct.grammar("laws", [rise]).space([Variable("x", 0)], NUMBER))
    assert program.sympy() == sympy.sinh(sympy.Symbol("x"))


@pytest.mark.parametrize(
    ("on_arrays", "plain"),
    [
        (lambda a, b: a * a * b % 7, None),
        (lambda a, b: a // b + (a ^ b), None),
        (lambda a, b: np.multiply(a, b) * a, lambda a, b: a * a * b),
        (lambda a, b: np.where(a < b, a * b, 3), lambda a, b: a * b if a < b else 3),
        (lambda a, b: a << (b % 100 - 2), None),
        (lambda a, b: np.array([5, 6])[a] + 1, lambda a, b: [6, 7][a]),
    ],
)
def test_a_vectorised_function_of_whole_numbers_never_wraps(on_arrays, plain):
    @induct.operator(vectorised=True)
    def mine(a: int, b: int) -> int:
        return on_arrays(a, b)

    def expected(a, b):
        try:
            return (plain or on_arrays)(a, b)
        except (ArithmeticError, ValueError, IndexError):
            return None

    for values in ([-3, 0, 1, 5], [-3, 0, 1, 5, 2**31 + 1, -(2**59), 3**50]):
        book = (columns := Columns()).book(NUMBER)
        codes = book.encode(values)
        result = columns.apply(as_operator(mine), [codes[:, None], codes[None, :]])
        assert book.decode(result.ravel()) == [expected(*pair) for pair in itertools.product(values, values)]


def shift(text: str, by: int) -> str:
    return "".join(chr((ord(c) - 65 + by) % 26 + 65) for c in text)


def scramble(n: int, key: int) -> int:
    return (n ^ key) % 1009


@pytest.mark.parametrize(
    ("grammar", "rule", "inputs", "size"),
    [
        ([shift], lambda s: shift(s, 13), ["CAT", "DOG", "ZEBRA"], 5),
        (induct.grammar("strings", [shift]), lambda s: shift(s.upper(), 19), ["cat", "Dog", "zebra"], 6),
        ([scramble], lambda n: scramble(n, 117), [5, 900, 64, 333, 72], 3),
    ],
)
def test_constants_are_found_for_a_function_without_an_inverse(grammar, rule, inputs, size):
    best = induct.search([(value, rule(value)) for value in inputs[:-1]], grammar).best
    assert best.size <= size and best(inputs[-1]) == rule(inputs[-1])


def test_the_plainest_of_equal_constants_is_chosen():
    assert str(induct.search([("CAT", "PNG"), ("DOG", "QBT")], [shift]).best) == "shift(s, 13)"


def test_an_inverse_solves_for_any_constant():
    @induct.operator(inverse=[None, lambda result, n: result ^ n])
    def toggle(n: int, key: int) -> int:
        return n ^ key

    assert str(induct.search([(n, n ^ 987654) for n in (5, 900, 64)], [toggle]).best) == "toggle(x, 987654)"


def test_only_a_function_that_always_raises_is_reported():
    def broken(text: str) -> str:
        return text.uper()

    [note] = induct.search([("3", "Mar"), ("1", "Jan")], [month, broken]).notes
    assert "broken" in note and "AttributeError" in note and "uper" in note


def test_the_command_line_and_the_repl_join_functions(tmp_path, capsys):
    path = tmp_path / "mine.py"
    path.write_text("import induct\n@induct.operator\n" + inspect.getsource(month))
    problem = '"03" -> "MAR", "01" -> "JAN", "05" -> "MAY"'
    main(["solve", problem, "--grammar", "strings", "--operators", str(path)])
    assert "month(s).upper()" in capsys.readouterr().out
    respond(session := Session({}, operators_in(path)), "grammar strings")
    assert "month(s).upper()" in respond(session, problem)


def test_an_operator_that_raises_stop_iteration_is_just_undefined():
    def first_vowel(text: str) -> str:
        return next(letter for letter in text if letter in "aeiou")

    def initial(text: str) -> str:
        return text[0]

    assert (
        str(induct.search([("fly", "f"), ("apple", "a"), ("pear", "p")], [first_vowel, initial]).best)
        == "initial(s)"
    )
