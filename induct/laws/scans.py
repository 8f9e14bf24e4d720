"""One round's closed-form scans: each view of the target against each kind of feature."""

import itertools

from induct.laws.formula import Node
from induct.laws.library import Library
from induct.laws.pool import Pool
from induct.laws.products import Products
from induct.laws.sums import pair_products, ratios, sparse_sums
from induct.laws.views import View, outer_views


def plain_view(library: Library) -> View:
    """Made anew for each scan, since a better law changes what is assumed of the noise."""
    sample = library.sample
    return View(sample.y[: library.rows], sample.weights[: library.rows], lambda node: node)


def scan(pool: Pool, library: Library, round_: int, is_noise_left: bool) -> list[Node]:
    """Offers what it finds to the pool. Returns monomials that the law may be a function of."""
    offer, language = pool.offer_all, library.language
    firsts, depth = (32, 28) if round_ == 0 else (64, 36)
    if is_noise_left:
        depth = 7  # no number of terms will explain it
    products = Products(plain_view(library), library)
    factors, hints = products.divisors()
    if library.dimensions:
        factors = library.dimensions.monomials(library.sample.inputs)[0] + factors
    if round_ == 0:
        library.derived = [*library.derived, *(hint for hint in hints[:4] if len(hint.key) > 12)]

    offer(products.with_factors(firsts))
    offer(sparse_sums(plain_view(library), library, library.terms, firsts, depth))
    offer(Products(plain_view(library), library).with_exponential(library.terms, firsts))
    offer(Products(plain_view(library), library).with_tuned_factor(5))
    offer(pair_products(plain_view(library), library), keep=2)
    powers = [p for p, needs in ((1, "add"), (-1, "div"), (2, "sqrt"), (-2, "sqrt")) if language.has(needs)]
    for factor in [None, *factors[: 1 + (round_ > 0)]]:
        plain = plain_view(library)
        plain = plain.over(factor, library.values(factor)) if factor else plain
        for power in powers[factor is None :]:
            if (view := plain if power == 1 else plain.raised(power)).is_usable:
                offer(sparse_sums(view, library, library.terms, firsts // 2, depth), keep=1)
        if language.has("div") and round_ in (0, 2) and plain.is_usable:
            offer(ratios(plain, library, 60), keep=2)
    offer(
        Products(plain_view(library), library).with_exponential(
            library.low_monomials, firsts, with_powers=False
        ),
        keep=1,
    )
    for features in library.dictionaries():
        offer(sparse_sums(plain_view(library), library, features, 64, 4))
        offer(Products(plain_view(library), library).with_exponential(features, firsts), keep=1)
    for view in outer_views(plain_view(library), language) if round_ in (0, 1) or round_ % 5 == 3 else ():
        inner = Products(view, library)
        offer(itertools.chain(inner.monomial(), inner.with_factors(firsts // 2)), keep=1)
        if round_ == 0:
            offer(inner.with_exponential(library.low_monomials, firsts, with_powers=False), keep=2)
        if round_ == 1:
            offer(inner.with_exponential(library.terms, firsts // 2), keep=1)
            offer(sparse_sums(view, library, library.terms, firsts // 2, 6), keep=1)
    return hints
