import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import assume, given
from reference import space_of, terms
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

import induct
from induct.language.program import Program, parse
from induct.sklearn import InductRegressor

LAWS = space_of("laws")
POINT = (0.37, 1.6)


def as_a_spreadsheet_would(formula):
    """There a leading minus binds tighter than ^, which is read from the left."""
    assert not re.search(r"(?<![\w)])-[\w.]+\^|\^[\w.]+\^", formula)
    functions = {name.upper(): getattr(math, name) for name in dir(math)} | {"LN": math.log, "ABS": abs}
    return eval(
        formula[1:].replace("^", "**"), functions | {"PI": lambda: math.pi, "A2": POINT[0], "B2": POINT[1]}
    )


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
    assert best.spreadsheet() == "=LN(A2*B2*C2*D2)"
    assert best.parse(str(best)) == best


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks():
    assert all(
        check["status"] != "failed" for check in check_estimator(InductRegressor(seconds=0.4, threads=1))
    )


def test_the_estimator_pickles_and_works_in_a_pipeline():
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (80, 2)), columns=["m", "v"])
    pipeline = make_pipeline(FunctionTransformer(np.abs), InductRegressor()).fit(X, X.m * X.v**2 / 2)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert copy.predict(pd.DataFrame({"m": [-2.0], "v": [10.0]})) == pytest.approx([100])
    assert copy[-1].result_.formula == "m·v²/2"
    assert copy[-1].program_.parse("m*v")(2, 3) == 6
