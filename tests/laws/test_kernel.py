"""The compiled fit, the filter and the enumeration, against plain references."""

import math

import numpy as np
import pytest
from scipy.optimize import least_squares

import induct
from induct.driver.budget import Budget
from induct.language.floats import apply_floats, slopes_of
from induct.laws import kernel
from induct.laws.enumeration import Forms
from induct.laws.fitting import fit
from induct.laws.forms import Constants, read_form
from induct.laws.formula import Apply, Input, Number
from induct.laws.language import LawLanguage
from induct.laws.residuals import correlation, has_pattern
from induct.laws.study import Study
from induct.laws.tape import Tape

X = np.linspace(0.2, 6, 50)
NOISE = np.random.default_rng(0).normal(size=50)


def study_of(y, **options):
    data = induct.fit({"x": X, "y": y}, seconds=1e-9).measured.data
    return Study(data, LawLanguage(induct.grammar(options.get("grammar", "laws")), data))


@pytest.mark.parametrize("operator", kernel.CASES, ids=lambda operator: operator.name)
def test_each_case_is_its_operators_record(operator):
    table = np.array([[0.3, 0.8, -0.6, 2.5], [1.7, 0.4, 2.0, -1.0]])[: len(operator.takes)]
    tape = Tape(Apply(operator, *(Input(i, False) for i in range(len(table)))))
    values, influences = tape.run(table, weights=np.ones(4))
    with np.errstate(all="ignore"):
        expected = apply_floats(operator, table)
        slopes = np.broadcast_arrays(*slopes_of(operator, expected, table), expected)[:-1]
    assert values[-1] == pytest.approx(expected, nan_ok=True)
    assert influences[:-1] == pytest.approx(np.array(slopes, float), nan_ok=True)


@pytest.mark.parametrize(
    ("form", "function", "start"),
    [
        ("a*exp(-k*x) + c", lambda a, k, c: a * np.exp(-k * X) + c, [1, 2, 0]),
        ("a*x/(k + x) + c*k", lambda a, k, c: a * X / (k + X) + c * k, [1, 3, 1]),
        ("a*gamma(k + x/9) + c", lambda a, k, c: a * np.vectorize(math.gamma)(k + X / 9) + c, [3, 0.6, 0]),
    ],
)
def test_it_reaches_the_minimum_that_scipy_does(form, function, start):
    y = function(4, 0.7, 1) + 0.02 * NOISE
    study = study_of(y)
    formula = read_form(
        form, study.language, study.inputs, Constants(initial=dict(zip("akc", start, strict=True)))
    )
    with np.errstate(all="ignore"):
        law = fit(formula, study.whole, 200, patient=True)
    reference = least_squares(lambda values: function(*values) - y, [4, 0.7, 1])
    errors = np.sqrt(np.linalg.inv(reference.jac.T @ reference.jac).diagonal() * 2 * reference.cost / 47)
    assert law.values == pytest.approx(reference.x, rel=1e-3)
    assert np.linalg.norm(law.axes, axis=0) == pytest.approx(errors, rel=1e-2)


def test_ctrl_c_in_a_users_function_passes_through_the_kernel():
    def halts(x: float, y: float, z: float) -> float:
        raise KeyboardInterrupt

    tape = Tape(Apply(induct.operator(halts).induct_operator, Number(1.0), Input(0, True), Number(2.0, True)))
    with pytest.raises(KeyboardInterrupt):
        tape.predicted(X[None])


def test_the_filter_gives_the_likelihood_of_the_full_covariance():
    errors = np.convolve(np.random.default_rng(1).normal(size=120), 0.9 ** np.arange(41), "valid")
    found = correlation(errors, np.arange(80))
    lags = np.abs(np.subtract.outer(np.arange(80), np.arange(80)))
    covariance = np.where(lags, found.share * found.memory**lags, 1)
    left = errors @ np.linalg.solve(covariance, errors)
    assert found.saved == pytest.approx(
        40 * np.log2(errors @ errors / left) - np.linalg.slogdet(covariance)[1] / np.log(4)
    )


def test_noise_has_no_pattern_and_a_faint_trend_has():
    table, errors = np.random.default_rng(0).uniform(size=(3, 900)), np.random.default_rng(1).normal(size=900)
    assert not has_pattern(errors * table[0], table, table[0], {0, 1})
    assert has_pattern(errors + 4 * (table[0] - 0.5) * (table[1] - 0.5), table, table[0], {0, 1})
    assert has_pattern(errors + 4 * (table[0] - 0.5) * (table[2] - 0.5), table, table[0], {0})


def test_every_small_form_is_enumerated():
    grammar = 'start: e\n?e: a | e "/" a -> div\n?a: /x/ -> variable | /[0-9.]+/ -> constant'
    grammar += ' | "exp(" e ")" -> exp | "(" e ")"\n'
    budget = Budget(threads=1)
    forms = Forms(study_of(3 * np.exp(0.6 / X) + 1, grammar=grammar).searched(), budget)
    with np.errstate(all="ignore"):
        found = list(forms.fitted(20))
    # Of size 1 to 4: x; exp x; exp exp x, x/x, c/x and x/c; exp of those, and exp x over or under x or c.
    assert (forms.complete_size, budget.candidates) == (4, 1 + 1 + 4 + 8)
    assert min(np.abs(Tape(form).predicted(X[None]) - 3 * np.exp(0.6 / X) - 1).max() for form in found) < 1e-3
