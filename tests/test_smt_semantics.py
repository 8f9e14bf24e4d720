"""Every SMT-LIB operator against cvc5, on plain values and on arrays."""

import itertools

import cvc5
import numpy as np
import pytest

from induct.language.columns import Columns
from induct.language.library import smt_strings
from induct.language.library.smt import smt_operator
from induct.language.library.words import word_operators
from induct.language.terms import Call, Constant, value_or_none
from induct.language.to_smtlib import expression
from induct.language.types import NUMBER, TEXT
from induct.readers.s_expressions import read_forms
from induct.readers.smt_terms import literal

OPERATORS = [
    *smt_strings.OPERATORS,
    *word_operators(8).values(),
    *word_operators(64).values(),
    *(smt_operator(name, (NUMBER, NUMBER)) for name in ("div", "mod")),
]


def pool(type_):
    if type_.width:
        return [0, 1, 3, type_.width, 2 ** (type_.width - 1), 2**type_.width - 3, 2**type_.width - 1]
    return {TEXT: ["", "a", 'b"é', "aba", "07", "7", "٣"], NUMBER: [-7, -1, 0, 1, 2, 3, 97]}[type_]


def simplified_by_cvc5(terms):
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setLogic("ALL")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, " ".join(map(expression, terms)), "terms")
    return [literal(read_forms(str(solver.simplify(parser.nextTerm())))[0]).value for _ in terms]


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda o: f"{o.smtlib}-{o.takes[0].width}")
def test_the_meaning_is_that_of_smt_lib(operator):
    pools = [[Constant(value, type_) for value in pool(type_)] for type_ in operator.takes]
    terms = [Call(operator, operands) for operands in itertools.product(*pools)]
    ours = [value_or_none(term, ()) for term in terms]
    # Only division by zero, which SMT-LIB leaves open, may be undefined.
    defined = [term for term in terms if operator.smtlib not in ("div", "mod") or term.operands[1].value]
    assert [value for value in ours if value is not None] == simplified_by_cvc5(defined)
    columns = Columns()
    codes = np.ix_(*(columns.book(type_).encode(pool(type_)) for type_ in operator.takes))
    assert columns.book(operator.gives).decode(columns.apply(operator, codes).ravel()) == ours
