"""Every SMT-LIB operator against cvc5, on plain values and on arrays."""

import itertools
from fractions import Fraction

import cvc5
import numpy as np
import pytest
from hypothesis import assume, given
from reference import space_of, terms

import induct
from induct.io.sygus.s_expressions import read_forms
from induct.io.sygus.smt_terms import Vocabulary, literal
from induct.language.columns import Columns
from induct.language.library import smt_strings
from induct.language.library.smt import smt_operator
from induct.language.library.words import word_operators
from induct.language.program import Program, parse
from induct.language.terms import Call, Constant, value_or_none
from induct.language.to_smtlib import expression
from induct.language.types import NUMBER, TEXT, word
from induct.problem import from_pairs

OPERATORS = [
    *smt_strings.OPERATORS,
    *word_operators(8).values(),
    *word_operators(64).values(),
    *(smt_operator(name, (NUMBER, NUMBER)) for name in ("div", "mod")),
    *(smt_operator(name, (NUMBER,)) for name in ("(_ divisible 3)", "(_ int_to_bv 5)")),
    *(smt_operator("concat", (word(left), word(right))) for left, right in ((8, 4), (32, 32))),
    *(smt_operator("bvcomp", (word(width),) * 2) for width in (8, 64)),
    *(smt_operator(f"(_ {name})", (word(8),)) for name in ("sign_extend 56", "zero_extend 3", "repeat 8")),
    *(
        smt_operator(name, (word(width),))
        for width in (8, 64)
        for name in (
            f"(_ extract {width - 1} 0)",
            f"(_ extract {width - 1} 5)",
            "(_ extract 2 1)",
            "(_ sign_extend 0)",
            "(_ rotate_left 3)",
            "(_ rotate_right 67)",
            "(_ rotate_left 0)",
            "ubv_to_int",
            "sbv_to_int",
        )
    ),
]


def pool(type_):
    if type_.width:
        return [0, 1, 3, type_.width, 2 ** (type_.width - 1), 2**type_.width - 3, 2**type_.width - 1]
    return {TEXT: ["", "a", 'b"é', "aba", "07", "7", "٣"], NUMBER: [-7, -1, 0, 1, 2, 3, 97]}[type_]


def evaluated_by_cvc5(texts, definition="", is_strict=False):
    """Only a strict cvc5 refuses to mix Int with Real."""
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("produce-models", "true")
    solver.setOption("strict-parsing", str(is_strict).lower())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(
        cvc5.InputLanguage.SMT_LIB_2_6, f"(set-logic ALL){definition}{' '.join(texts)}", "terms"
    )
    for _ in range(1 + bool(definition)):
        assert not parser.nextCommand().invoke(solver, parser.getSymbolManager())
    assert solver.checkSat().isSat()
    terms = [solver.getValue(parser.nextTerm()) for _ in texts]
    return [t.getRealValue() if t.isRealValue() else literal(read_forms(str(t))[0]).value for t in terms]


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda o: f"{o.smtlib}-{o.takes[0].width}")
def test_the_meaning_is_that_of_smt_lib(operator):
    pools = [[Constant(value, type_) for value in pool(type_)] for type_ in operator.takes]
    terms = [Call(operator, operands) for operands in itertools.product(*pools)]
    ours = [value_or_none(term, ()) for term in terms]
    # Only division by zero, which SMT-LIB leaves open, may be undefined.
    defined = [term for term in terms if operator.smtlib not in ("div", "mod") or term.operands[1].value]
    assert [value for value in ours if value is not None] == evaluated_by_cvc5(list(map(expression, defined)))
    columns = Columns()
    codes = np.ix_(*(columns.book(type_).encode(pool(type_)) for type_ in operator.takes))
    assert columns.book(operator.gives).decode(columns.apply(operator, codes).ravel()) == ours


@pytest.mark.parametrize(
    "form",
    ["(< {} {} {})", "(>= {} {} {} 1)", "(= {} {} {})", "(distinct {} {} {})", "(=> (= {} 1) (= {} 1) (= {} 1))",
     "(let ((a {}) (b {})) (let ((a b) (b a)) (- a b {})))", '(= (_ char #x31) (str.from_int (+ {} {} {})))'],
)  # fmt: skip
def test_a_term_is_read_as_cvc5_reads_it(form):
    texts = [form.format(*values) for values in itertools.product(range(3), repeat=3)]
    ours = [value_or_none(Vocabulary().term(read_forms(text)[0], {}), ()) for text in texts]
    assert ours == evaluated_by_cvc5(texts)


MIXED = space_of(
    r"""start: e
    e: /[a-z]/ -> variable | "2" | "0.5" | "-3" | "abs(" e ")" -> abs | "max(" e "," e ")" -> max
     | "(" e "+" e ")" -> add | "(" e "*" e ")" -> mul | "(" e "/" e ")" -> div | "sq(" e ")" -> square
     | "(" e "//" e ")" -> floor_div | "(" e "%" e ")" -> mod | "(" e "if" test "else" e ")" -> if_else
    test: e "<" e -> less | e "==" e -> equal
    """
)


@given(terms(MIXED))
def test_an_exported_program_is_well_sorted_and_agrees(term):
    expected = value_or_none(term, (12, -4))
    assume(expected is not None)
    assert evaluated_by_cvc5(["(f 12 (- 4))"], Program(term, MIXED).smtlib(), is_strict=True) == [expected]


def test_a_division_leaves_the_inputs_whole():
    assert parse("((x%2)/(y+2))", MIXED).smtlib() == (
        "(define-fun f ((x Int) (y Int)) Real (/ (to_real (mod x 2)) (to_real (+ y 2))))"
    )


def test_an_input_is_real_where_an_example_makes_it_so(tmp_path):
    examples = [((Fraction(n, 2), n * n % 7), Fraction(n, 2) + n * n % 7) for n in range(9)]
    induct.save(induct.solve(from_pairs(examples, names=["ite", "let"])), tmp_path / "sum.json")
    definition = induct.load(tmp_path / "sum.json").best.smtlib()
    assert "((ite_ Real) (|let| Int)) Real" in definition
    assert evaluated_by_cvc5(["(f 0.25 3)"], definition, is_strict=True) == [Fraction(13, 4)]
