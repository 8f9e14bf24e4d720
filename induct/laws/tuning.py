"""The strategies and the tuned numbers of the search for a law."""

import math
from dataclasses import dataclass

from induct.driver.tuning import Tuning, tuned


@dataclass(frozen=True)
class LawTuning(Tuning):
    switches = (
        "monomial",  # most laws of physics are one, and it needs no library
        "line",  # the law that any other must beat
        "factors",  # a monomial times powers of small expressions
        "sums",  # a few terms of the library
        "exponentials",  # a monomial times the exponential of a few terms
        "tuned factors",  # a monomial times a function with an inner constant
        "pairs",  # a product of two expressions, plus a constant
        "powers",  # sums for 1/y and y², and for y over a monomial
        "ratios",  # one polynomial over another
        "dictionaries",  # sums of decays or of waves, which lose to lookalikes in a large library
        "outer functions",  # products under the inverse of a function, or above a floor
        "growth",  # a term or a factor more, anywhere in a leading law
        "laps",  # later rounds start alike, so that a cluster can share them; without it they follow on
        "wrapping",  # in growth: the whole law inside a function
        "relaxing",  # in growth: with its exponents set free
        "pruning",  # in growth: with one part taken out, and another in its place
        "offsets",  # f(c·x) ± f(0), as in Planck's law
        "shifts",  # f(c·(x - s)), for a step among the data
        "differences",  # a - b as an argument, since angles and places come as such
        "hints",  # the monomial that the curvature of log y points to, as a variable
        "narrowing",  # every other round has only the inputs that the leaders use
    )

    derived: int = tuned(5, 0, "parts of the leading laws that the next library has as variables")
    largest_derived: float = tuned(14, math.inf, "nodes in such a part; a larger one is a patch, not an idea")
    restarts: int = tuned(3, 1, "fits of one formula, since another start may end in another minimum")
    noise_depth: int = tuned(
        7, 36, "terms that a sum may reach once the errors are noise, which none explain"
    )
    short_law: float = tuned(
        110.0, math.inf, "bits under which an exact law ends the search; long sums fit anything"
    )
    pattern_patience: int = tuned(4, 0, "more rounds without a gain, while the errors have a pattern")
    few_rows: float = tuned(
        8.0, 0.0, "rows at which a form counts double; few cannot show their errors to be alike"
    )
    least_gain: float = tuned(4.0, 0.0, "bits by which a law must beat the mean, since the search tries many")
