import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import terms

import induct
from induct.language.library import BUILT_IN
from induct.language.program import Program
from induct.language.terms import Constant, Variable, call, value_or_none
from induct.language.types import LIST, TEXT

TABLES = [Constant((2, 1, 3), LIST), Constant("ABC", TEXT), Constant("123", TEXT)]
LETTERS = induct.grammar("letters").space([Variable("s", 0, TEXT)], TEXT, TABLES)


@pytest.mark.parametrize("name", ["to_base", "from_base"])
@given(st.lists(st.integers(0, 3000), min_size=1), st.integers(2, 16))
def test_bases_agree_with_numpy_and_python(name, numbers, base):
    def naive(n):
        try:
            return int(np.base_repr(n, base)) if name == "to_base" else int(str(n), base)
        except ValueError:
            return None

    assert [value_or_none(call(BUILT_IN[name], Constant(n), Constant(base)), ()) for n in numbers] == list(
        map(naive, numbers)
    )


@given(terms(LETTERS, depth=2), st.text(string.ascii_uppercase, min_size=3, max_size=6))
def test_a_program_of_letters_exports_and_parses(term, word):
    program, scope = Program(term, LETTERS), {}
    assert program.parse(str(program)).term == term
    exec(program.python(), scope)
    if (expected := value_or_none(term, [word])) is not None:
        assert scope["f"](word) == expected
