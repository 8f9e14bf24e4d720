"""Functions with a constant inside, as in exp(c·x): a grid of c for the scans, and a zoom for the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from induct.language.floats import apply_floats
from induct.language.operators import Operator
from induct.language.types import Floats
from induct.laws.features import Features, joined
from induct.laws.formula import ONE, Apply, Node, Number, Product, Sum, free, scaled
from induct.laws.language import LawLanguage

_PERIODIC = ("sin", "cos")
_ODD_OR_EVEN = ("tanh", "cosh", "atan")


@dataclass(frozen=True)
class Family:
    """offset + function(c · (argument - shift)), for each c in a grid."""

    argument: Node
    values: Floats  # of the argument
    bits: float
    grid: Floats
    function: Operator | None = None
    offset: float = 0.0
    shift: float = 0.0

    def at(self, rates: Floats, kind: type = np.float64) -> Floats:
        matrix: Floats = np.outer(rates, self.values - self.shift).astype(kind, copy=False)
        matrix = apply_floats(self.function, [matrix]) if self.function else matrix
        return matrix + kind(self.offset) if self.offset else matrix

    def node(self, rate: float) -> Node:
        inner = Sum(
            [scaled(self.argument, free(rate)), *[Product(free(-rate * self.shift))] * bool(self.shift)]
        )
        part = scaled(Apply(self.function, inner) if self.function else inner, free(1) if self.shift else ONE)
        return Sum([Product(Number(self.offset)), part])

    def features(self) -> Features:
        extra = (
            4
            + np.log2(len(self.grid))
            + 5 * bool(self.function)
            + 3 * bool(self.offset)
            + 5 * bool(self.shift)
        )
        bits = np.full(len(self.grid), self.bits + extra)
        return Features(self.at(self.grid, np.float32), bits, lambda i: self.node(self.grid[i]))


def all_features(families: Sequence[Family]) -> Features | None:
    return joined([family.features() for family in families]) if families else None


def families(
    language: LawLanguage, argument: Node, values: Floats, bits: float, turns: int
) -> Iterator[Family]:
    """`turns` is how many frequencies a wave gets."""
    sizes = np.abs(values[values != 0])
    if not len(sizes) or not np.isfinite(values).all() or not np.ptp(values):
        return
    low, middle, high = np.quantile(sizes, [0.1, 0.5, 1.0])
    rising = np.geomspace(0.3 / high, 4 / max(low, 1e-6 * high), 12)
    both = np.concatenate([-rising[::-1], rising])
    spread = float(np.ptp(np.quantile(values, [0.03, 0.97]))) or middle

    def family(grid: Floats, name: str | None, offset: float = 0.0, shift: float = 0.0) -> Family:
        return Family(argument, values, bits, grid, language.functions[name] if name else None, offset, shift)

    # A bracket may come close to zero at either end of the data, where a coarse grid would miss it.
    ends = [
        -(1 - gap) / end
        for end in (values.max(), values.min())
        if end
        for gap in (0.99, 0.9, 0.3, 0.08, 0.01)
    ]
    yield family(np.unique([*both, *ends]), None, 1.0)
    yield from (family(rising, name) for name in _ODD_OR_EVEN if language.has(name))
    if language.has("exp"):
        yield from (family(both, "exp", offset) for offset in (0.0, 1.0, -1.0))
        steep = np.array([-12, -6, -3, 3, 6, 12]) / spread
        yield from (family(steep, "exp", 1.0, np.median(values) + side * spread) for side in (-0.25, 0, 0.25))
    frequencies = np.array([0.2, 0.5, *range(1, turns)]) * 0.7 / max(spread, min(middle, 3 * spread))
    yield from (family(frequencies, name) for name in _PERIODIC if language.has(name))
