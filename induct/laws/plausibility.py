"""Finds laws that fit the rows but misbehave between them: by a pole, an aliased wave, or a curve out of its range."""

import numpy as np

from induct.language.types import Floats
from induct.laws.fitting import Law
from induct.laws.formula import ONE, Apply, Node, Number, Product, Sum, is_curve, plays, walk, written_out
from induct.laws.sample import Sample
from induct.laws.tape import values_of

_LINES = 400
_STEEPEST = 50  # a higher power mimics a step or an exponential
_MOST_CURVES = 3  # in one product; more only mimic something else


def is_degenerate(law: Law, sample: Sample) -> bool:
    """Whether a curve is bent out of its shape or its range, or a fitted wave is too fast for the rows to show."""
    for _, node in walk(law.formula):
        if isinstance(node, Product):
            exponents = [exponent for base, exponent in node.factors if is_curve(base)]
            if any(exponent.free and abs(exponent.value) > _STEEPEST for _, exponent in node.factors):
                return True
            if len(exponents) > _MOST_CURVES or set(exponents) - {ONE}:
                return True
        elif isinstance(node, Apply) and any(is_curve(part) for o in node.operands for _, part in walk(o)):
            return isinstance(law.formula, Sum)
        elif is_curve(node):
            if any(isinstance(n, Number) and not n.range.low < n.value < n.range.high for n in node.operands):
                return True
        elif isinstance(node, Apply) and node.unknowns and (period := node.operator.shape.period):
            gaps = np.diff(np.unique(values_of(node.operands[0], sample.columns)))
            if isinstance(law.formula, Sum) and len(gaps) and gaps.mean() > period / 2:
                return True
    return False


class PoleFinder:
    def __init__(self, sample: Sample, seed: int) -> None:
        self.sample, self.table = sample, sample.columns
        chance = np.random.default_rng(seed)
        usual = np.delete(self.table, sample.strays, axis=1)
        one, other = (usual[:, chance.integers(usual.shape[1], size=_LINES)] for _ in range(2))
        self.between = one + chance.random(_LINES) * (other - one)
        # New rows will mix the inputs in new ways, and lie a little outside the old.
        self.around = np.array([chance.choice(column, _LINES) for column in usual])
        self.around += 0.15 * (self.around - other) * (np.abs(self.around - other) < np.abs(self.around))
        self.middle, self.span = float(np.median(sample.y)), float(np.ptp(sample.y))
        distances = np.sort(np.abs(sample.y - self.middle))
        # Near a real pole several rows are far larger than the rest.
        self.has_spikes = len(sample) >= 20 and distances[-3] > 6 * np.median(distances)

    def is_safe(self, law: Law) -> bool:
        if law.is_exact and len(self.sample) > 3 * len(law.values) + 3:
            return True
        if any(map(self._changes_sign, _divisors(law.formula, least_depth=2))):
            return False  # the whole may stay bounded, but it is undefined somewhere among the data
        unexplained = np.mean((law.predicted - self.sample.y) ** 2) / np.var(self.sample.y)
        if self.has_spikes and unexplained < 0.05:
            return True
        points = [self.between, *map(self._crossings, _divisors(law.formula))]
        points += [self.around] if unexplained > 0.05 else []
        return bool(
            (np.abs(values_of(law.formula, np.hstack(points)) - self.middle) <= 2.5 * self.span).all()
        )

    def _changes_sign(self, divisor: Node) -> bool:
        values = values_of(divisor, self.sample.columns)
        return bool(values.min() < 0 < values.max())

    def _crossings(self, divisor: Node) -> Floats:
        """Points just beside where the divisor changes sign, if it does."""
        signs = values_of(divisor, self.sample.columns) > 0
        count = min(int(signs.sum()), int((~signs).sum()), 4)
        above, below = self.table[:, signs][:, :count], self.table[:, ~signs][:, :count]
        for _ in range(18 if count else 0):
            middle = (above + below) / 2 + (above - below) / 64
            is_above = values_of(divisor, middle) > 0
            above, below = np.where(is_above, middle, above), np.where(is_above, below, middle)
        return above


def _divisors(formula: Node, least_depth: int = 0) -> list[Node]:
    """What makes the formula infinite by being zero."""
    divisors: list[Node] = []
    for path, node in walk(formula):
        if is_curve(node):
            divisors += _divisors(written_out(node)) * (not least_depth)
        if len(path) < least_depth:
            continue
        if isinstance(node, Product):
            divisors += [base for base, exponent in node.factors if exponent.value < 0]
        elif plays(node, "quotient"):
            divisors.append(node.operands[1])
        elif isinstance(node, Apply) and node.operator.shape.poles:
            divisors.append(Apply(node.operator.shape.poles, *node.operands))
    # abs(x) has the zeros of x, and it is x that shows them by its sign.
    return [d.operands[0] if plays(d, "magnitude") else d for d in divisors]
