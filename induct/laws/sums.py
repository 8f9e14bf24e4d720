"""Laws that are sums of features, or ratios of two sums, in some view of the target."""

from collections.abc import Iterator, Sequence

import numpy as np

from induct.bank.selection import smallest
from induct.laws.features import Features, joined, monomial_powers, monomials
from induct.laws.formula import ONE, Node, Number, Product, Sum, free, scaled
from induct.laws.library import Library
from induct.laws.regression import Regression, saved_bits, solve
from induct.laws.views import View

_UNIT = Sum([Product(ONE)])


def weighted_sum(view: View, library: Library, nodes: Sequence[Node]) -> Node:
    """The least-squares combination of the nodes and a constant."""
    nodes = [*nodes, _UNIT]
    weights = solve(
        np.array([library.values(node) for node in nodes]) * view.weights, view.target * view.weights
    )
    return view.restore(
        Sum([scaled(node, free(weight)) for node, weight in zip(nodes, weights, strict=True)])
    )


def sparse_sums(
    view: View, library: Library, features: Features, firsts: int, depth: int, fewest: int = 1
) -> Iterator[Node]:
    regression = Regression(features, view.weights, view.target, np.ones((1, library.rows)), library.budget)
    for rank, (_, support) in enumerate(regression.supports(firsts, depth)):
        # Short sums are worth having even when they fit badly, as starts for growth.
        if len(support) >= fewest and (rank == 0 or len(support) <= 3):
            yield weighted_sum(view, library, [features.node(i) for i in support])


def pair_products(view: View, library: Library) -> Iterator[Node]:
    """Three matrix products score a·f·g + c for every pair of features."""
    features = library.factors
    weights = view.weights / np.linalg.norm(view.weights / view.weights.max()) / view.weights.max()
    residual = weights * view.target - weights * (weights**2 @ view.target)
    values, squares = features.values, features.squares
    totals = (squares * weights**2) @ squares.T
    norms = totals - ((values * weights**2) @ values.T) ** 2
    gains = ((values * (weights * residual)) @ values.T) ** 2 / np.where(
        norms > 1e-12 * totals, norms, np.inf
    )
    library.budget.candidates += gains.size // 2
    bits = (
        features.bits
        + features.bits[:, None]
        - saved_bits(np.tril(gains) / (residual @ residual), library.rows)
    )
    for place in smallest(bits.ravel(), 3).tolist():
        factors = [(features.node(i), ONE) for i in divmod(place, len(features))]
        yield weighted_sum(view, library, [Sum([Product(ONE, factors)])])


def ratios(view: View, library: Library, count: int) -> Iterator[Node]:
    """y = P/Q is linear as y·Q = P, once one term of Q has the coefficient 1."""
    inputs = library.inputs
    powers = monomial_powers(len(inputs), count, signed=False, most_degree=4)
    values = [library.values(v) for v in inputs]
    for degree in range(1, 5):
        some = powers[powers.sum(axis=1) <= degree]
        if len(some) < len(powers) or powers[-1].sum() == degree:
            plain = monomials(inputs, values, np.vstack([0 * some[:1], some]))
            for pivot in range(min(len(plain), 1 + len(inputs) * (degree < 3 or len(inputs) < 3), 7)):
                yield from _ratio(view, library, plain, pivot)


def _ratio(view: View, library: Library, plain: Features, pivot: int) -> Iterator[Node]:
    below = plain.take(np.arange(len(plain)) != pivot)
    size = np.abs(view.target).max()
    both = joined([plain, Features(below.values * (view.target / size), below.bits, below.node)])
    response, weights = view.target * plain.values[pivot], view.weights
    regression = Regression(both, weights, response, np.empty((0, library.rows)), library.budget)
    supports = regression.supports(16, 24, everything=len(both) <= library.rows / 2)
    true_ratios = [s for _, s in supports if s and min(s) < len(plain) <= max(s)]
    for support in dict.fromkeys(true_ratios[:1] + [s for s in true_ratios if len(s) <= 3][:1]):
        tops = [both.node(i) for i in support if i < len(plain)]
        bottoms = [both.node(i) for i in support if i >= len(plain)]
        design = np.array([*map(library.values, tops), *(-view.target * library.values(n) for n in bottoms)])
        solution = solve(design * weights, view.target * library.values(plain.node(pivot)) * weights)
        terms = [scaled(node, free(weight)) for node, weight in zip(tops + bottoms, solution, strict=True)]
        top, bottom = Sum(terms[: len(tops)]), Sum([scaled(plain.node(pivot)), *terms[len(tops) :]])
        yield view.restore(Sum([Product(free(1), [(top, ONE), (bottom, Number(-1.0))])]))
