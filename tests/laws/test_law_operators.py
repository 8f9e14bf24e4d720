"""The grammar defines the space of laws and their costs, and an operator is known only by its record."""

import itertools
import math
import re
from copy import copy
from dataclasses import replace

import numpy as np
import pytest

import induct
from induct.language.floats import apply_floats, slopes_of
from induct.language.grammar import Production
from induct.language.library import BUILT_IN
from induct.language.terms import Call, subterms
from induct.laws.tuning import LawTuning

STOCK = induct.grammar("laws")
X = np.random.default_rng(0).uniform(0.5, 4, (200, 3))
a, b, c = X.T


def with_cost(alias, cost):
    return re.sub(rf"-> {alias}\b.*", f"-> {alias} // cost {cost}", STOCK.text)


def operators_of(result):
    return {part.operator.name for part in subterms(result.best.term) if isinstance(part, Call)}


def exact(y, **options):
    result = induct.fit(X, y, seconds=100, **options)
    assert result.verdict == "exact"
    return result


@pytest.mark.parametrize("vectorised", [True, False])
def test_a_copy_of_tanh_is_about_as_quick_as_tanh(vectorised):
    @induct.operator(cost=2, vectorised=vectorised)
    def squash(x: float) -> float:
        return np.tanh(x)

    y = b * np.tanh(0.7 * a)
    own = exact(y, grammar=induct.grammar(STOCK.text.replace("tanh", "squash"), [squash]))
    assert own.formula == "x2·squash(0.7·x1)"
    assert own.stop.candidates <= 2 * exact(y).stop.candidates


@pytest.mark.parametrize(("factor", "rest"), [(1, 0), (c, 0), (c, a * b)], ids=["alone", "times", "in a sum"])
def test_the_sine_of_a_difference_is_about_as_quick_as_its_cosine(factor, rest):
    sine, cosine = (exact(factor * wave(a - b) + rest).stop.candidates for wave in (np.sin, np.cos))
    assert sine <= 2 * cosine


@pytest.mark.parametrize("y", [c / (np.exp(a / b) - 1), a * np.abs(b - c), a * np.log(b / c) ** 2])
def test_the_names_of_operators_do_not_matter(y):
    renamed = {
        o: replace(o, name=f"{o.name}_")
        for o in (p.operator for p in STOCK.alternatives if type(p) is Production)
    }

    def meaning(p):
        return replace(p, operator=renamed[p.operator]) if type(p) is Production else p

    syntax = copy(STOCK.syntax)
    syntax.meanings = {rule: meaning(p) for rule, p in syntax.meanings.items()}
    stock, own = (
        exact(y),
        exact(y, grammar=replace(STOCK, alternatives=tuple(map(meaning, STOCK.alternatives)), syntax=syntax)),
    )
    assert (own.best.size, own.stop.candidates) == (stock.best.size, stock.stop.candidates)


@pytest.mark.parametrize(
    ("function", "rate"), [(np.sinh, 0.83), (np.tan, 0.31), (np.arccos, 0.23), (np.log, 2.7)]
)
def test_every_function_gets_an_inner_constant(function, rate):
    assert exact(b * function(rate * a)).best(0.1, 9, 1) == pytest.approx(9 * function(rate * 0.1))


def test_functions_of_ones_own_mix_with_names_and_signs():
    def ripple(x: float) -> float:
        return math.sin(x) / x

    def hypotenuse(x: float, y: float) -> float:
        return math.hypot(x, y)

    assert exact(b * np.sinc(2.3 * a / np.pi), operators=["+", "mul", ripple]).formula == "x2·ripple(2.3·x1)"
    assert "hypotenuse" in operators_of(exact(1.7 * c * np.hypot(a, b), operators=["+", "*", hypotenuse]))


def test_a_function_of_ones_own_gets_a_shift():
    def peak(x: float) -> float:
        return 1 / (1 + x * x)

    quick = LawTuning(without=frozenset(LawTuning.switches) - {"pairs", "shifts"})
    assert exact(b / (1 + (1.7 * a - 4.1) ** 2), operators=["+", "*", peak], tuning=quick).best.size == 8


def test_a_function_of_ones_own_may_have_a_stock_name():
    def square(x: float) -> float:
        return float(x % 2 < 1)

    assert exact(b * (a % 2 < 1) + c, operators=["+", "*", square]).best(2.5, 3, 4) == pytest.approx(7)


def test_scans_do_not_call_a_function_row_by_row():
    calls = itertools.count()

    def ripple(x: float) -> float:
        next(calls)
        return math.sin(x) / x

    exact(b * np.sinc(2.3 * a / np.pi), operators=["+", "*", ripple])
    assert next(calls) < 2000 * len(X)


@pytest.mark.parametrize(
    ("alias", "y"),
    [("sinh", np.sinh(a)), ("sqrt", np.sqrt(a) * b), ("square", a**2 * b)],
)
def test_a_dear_operator_loses(alias, y):
    assert alias in operators_of(exact(y))
    assert alias not in operators_of(exact(y, grammar=with_cost(alias, 20)))


def test_the_cost_of_arithmetic_decides_between_close_laws():
    x = np.linspace(1, 3, 20)
    y = 3.1 / x + 0.1 * np.random.default_rng(0).normal(size=20)
    quick = LawTuning(without=frozenset(LawTuning.switches) - {"monomial", "line", "sums"})
    stock, dear = (
        induct.fit(x, y, grammar=g, hasty=True, seconds=100, tuning=quick)
        for g in (STOCK, with_cost("div", 40))
    )
    assert "div" in operators_of(stock) - operators_of(dear)
    assert dear.verdict == "approximate"


@pytest.mark.parametrize(
    ("grammar", "why"),
    [
        (re.sub("NUMBER: .*", r"NUMBER: /[0-9]+/", STOCK.text), "takes decimals"),
        ('start: /[0-9.]+/ -> constant\n | "t" -> variable\n', "takes a column"),
        ("control", "only numbers"),
    ],
    ids=["whole constants", "no variable", "tests"],
)  # fmt: skip
def test_a_grammar_that_cannot_hold_a_law_says_why(grammar, why):
    with pytest.raises(induct.InputError, match=f"cannot hold a law.*{why}"):
        induct.fit(X, a, grammar=grammar)


def test_a_grammar_that_cannot_write_the_mean_says_so():
    with pytest.raises(induct.InputError, match="nor the mean"):
        induct.fit(a, np.full(len(a), -4.2), grammar="start: /[0-9.]+/ -> constant\n | /x./ -> variable\n")


@pytest.mark.parametrize("name", [n for n, o in BUILT_IN.items() if o.shape.is_known and len(o.takes) == 1])
def test_a_record_tells_the_truth(name):
    operator, x = BUILT_IN[name], np.linspace(-3, 3, 24)
    shape = operator.shape
    with np.errstate(all="ignore"):
        values, mirrored, later = (apply_floats(operator, [at]) for at in (x, -x, x + (shape.period or 0)))
        slopes = [slopes_of(o, values, [x])[0] for o in (operator, replace(operator, slopes=None))]
        far = apply_floats(operator, [np.array([[-1e8, 1e8], [-2e8, 2e8]])])
    inside = (shape.domain[0] < x) & (x < shape.domain[1])
    assert (inside == np.isfinite(values)).all() or (name == "gamma" and np.isfinite(values[inside]).all())
    assert shape.parity == (
        "even"
        if np.allclose(mirrored, values)
        else "odd"
        if np.allclose(mirrored, -values, equal_nan=True)
        else None
    )
    assert shape.is_positive == (values[np.isfinite(values)] >= 0).all()
    assert shape.saturates == (np.isclose(*far) & np.isfinite(far[0])).any()
    assert later[inside] == pytest.approx(values[inside])
    assert slopes[0][inside] == pytest.approx(slopes[1][inside], rel=1e-3)
