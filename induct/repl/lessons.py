"""The lessons of `demo`. Each is run live, in a session of its own."""

from collections.abc import Callable, Iterator

import numpy as np

from induct.algebra.least_squares import least_squares
from induct.learning.curves import error_by_degree, error_of

Typing = Callable[[str], str]  # shows a line as if it were typed, with the response


def occam(typed: Typing) -> Iterator[str]:
    """of the rules that fit, the shortest is the likeliest"""
    yield "Many rules fit two examples. Each bit that a rule is longer halves its weight."
    yield from map(typed, ("2*2=4, 0*0=0, 3*5=?", "why rival"))
    yield "No razor can choose between two rules that are equally short. One more example does."
    yield typed("3*4=12, 7*2=14, 3*5=?")
    yield "A longer rule can always be made to fit as well, and loses by its length."
    yield typed("try x*y + (x - 2)*(x - 3)*(x - 7)*x")


def version_space(typed: Typing) -> Iterator[str]:
    """each example rules out some of the functions that were possible"""
    yield "There are 16 functions of two truth values. Each new example halves those that are left."
    yield from map(typed, ("T, T -> F", "count", "T, F -> T", "count", "fits 4"))
    yield "The best input to ask about is one on which they disagree."
    yield from map(typed, ("suggest", "F, T -> T", "F, F -> F", "count"))


def _points(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    x = np.linspace(-1, 1, count)
    return x, 4 * x**3 - 2 * x + np.random.default_rng(seed).normal(0, 0.15, count)


def overfitting(_: Typing) -> Iterator[str]:
    """a model with more constants fits its own points better, and new ones worse"""
    seen, new = _points(20, 0), _points(400, 1)
    yield "Polynomials are fitted to 20 points on a cubic, with noise of 0.15, and tried on 400 new ones."
    fits = {degree: least_squares(*seen, degree=degree) for degree in (1, 2, 3, 6, 10, 15, 18)}
    rows = (f"{d:>8}  {error_of(fit, *seen):<9.3g} {error_of(fit, *new):.3g}" for d, fit in fits.items())
    yield "\n".join([f"{'degree':>8}  {'seen':<9} new", *rows])
    yield "The error on the seen points only falls. Below the noise, the polynomial is learning the noise."


def validation(_: Typing) -> Iterator[str]:
    """points that are held back show how many constants to allow"""
    yield "20 noisy points are dealt into five folds. Each polynomial is fitted to four, and tried on the fifth."
    yield str(curve := error_by_degree(*_points(20, 0), range(9)))
    yield f"The least degree that is within a standard error of the best on unseen points is {curve.best}."
    yield "No new points were needed to see that. A law's result gives its error on unseen rows likewise."


LESSONS = {
    lesson.__name__.replace("_", "-"): lesson for lesson in (occam, version_space, overfitting, validation)
}
