"""Fits a sum of terms so that the rows lie near its level sets, and says how much that is worth.

A row's miss is its distance from the level set, which is the quantity's error over its gradient. So no scale, no
identity and no saturated function makes a quantity look steady.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from induct.errors import InputError
from induct.language.grammar import Grammar
from induct.language.types import Floats
from induct.laws.estimates import Estimates
from induct.laws.formula import ONE, Input, Number, Product, Sum, free
from induct.laws.stack import Stack
from induct.laws.tape import Tape
from induct.laws.vocabulary import Vocabulary, study_of
from induct.measurements import listed
from induct.series import Series

PRECISION = 1e-8  # of the columns' spread: a good integrator's error
_MOST_ROWS = 5000
_LEAST_ROWS = 5
_SURROGATES = 3


class Rows:
    def __init__(self, series: Series, grammar: Grammar, seed: int) -> None:
        if not (is_whole := np.isfinite(series.values.sum(axis=1))).all():
            note = f"Left out, for a missing value: {listed(series.place_word, series.places[~is_whole])}."
            series = replace(series.take(is_whole), notes=(*series.notes, note))
        self.series = series = series.take(np.arange(0, len(series), len(series) // _MOST_ROWS + 1))
        self.runs = np.unique(series.runs, return_inverse=True)[1]
        self.freedom = len(series) - len(series.rows_by_run)
        if self.freedom < _LEAST_ROWS:
            raise InputError(f"an invariant needs at least {_LEAST_ROWS} rows beyond the first of each run")
        self.table = np.ascontiguousarray(series.values.T)
        spreads = self.centred(self.table).std(axis=1)
        # What is constant within each run anyway, such as a mass, may be a factor, but is no finding.
        self.spreads = np.where(spreads > 1e-12 * np.abs(self.table).max(axis=1), spreads, 0)
        self.moving = int(np.count_nonzero(self.spreads))
        study = study_of(grammar, series.states, self.table, series.times)
        self.inputs, self.sample, self.language = study.inputs, study.whole, study.language
        self.vocabulary, chance = Vocabulary(self.sample), np.random.default_rng(seed)
        self.surrogates = [
            np.array([self._shifted(column, chance) for column in self.table]) for _ in range(_SURROGATES)
        ]

    def centred(self, values: Floats) -> Floats:
        """Each of its rows less its mean in each run."""
        counts = np.bincount(self.runs)
        return values - (np.add.reduceat(values, counts.cumsum() - counts, axis=-1) / counts)[..., self.runs]

    def _shifted(self, column: Floats, chance: np.random.Generator) -> Floats:
        """As smooth as it was, but out of step with the other columns."""
        mirrored = (np.append(column[rows], column[rows][::-1]) for rows in self.series.rows_by_run)
        return np.concatenate(
            [np.roll(both, chance.integers(len(both)))[: len(both) // 2] for both in mirrored]
        )

    def linearised(self, terms: Sequence[Product], table: Floats) -> tuple[Floats, Floats]:
        """Each term's values, and its gradient in units of the spreads."""
        values, gradients, _ = Stack(terms).linearised(table)
        return values, gradients * self.spreads[:, None]


@dataclass(frozen=True, eq=False)
class Quantity(Estimates):
    formula: Sum
    normals: Floats  # by column and row: the direction in which it changes and the known quantities do not
    distance: float  # of a typical row from its level set, in spreads
    rows: float  # how many count as evidence
    model_bits: float
    evidence: float

    @property
    def is_exact(self) -> bool:
        return self.distance < 2 * PRECISION

    @property
    def bits(self) -> float:
        return self.model_bits + self.rows * math.log2(self.distance)


def across(gradients: Floats, known: Sequence[Quantity], rows: slice = slice(None)) -> Floats:
    """What is left of them beside the known quantities: a function of those is nothing new."""
    for normals in (quantity.normals[:, rows] for quantity in known):
        gradients = gradients - normals * (gradients * normals).sum(axis=-2, keepdims=True)
    return gradients


def fit(
    formula: Sum, rows: Rows, known: Sequence[Quantity], telling: float, least_ratio: float
) -> Quantity | None:
    """By Taubin's method. The fixed coefficients set the scale; if there are none, the plainest term's becomes 1."""
    terms = sorted((term for term in formula.terms if term.factors), key=_plainness)
    fixed = [term for term in terms if not term.coefficient.free] or [
        Product(ONE, t.factors) for t in terms[:1]
    ]
    loose = [Product(ONE, t.factors) for t in terms if t.shape not in {f.shape for f in fixed}]
    if not fixed or len(loose) > rows.freedom - 3 or any(term.unknowns for term in (*fixed, *loose)):
        return None
    parts = [Product(ONE, [(Sum(fixed), ONE)]), *loose]
    values, gradients = rows.linearised(parts, rows.table)
    values, own, weights = rows.centred(values), across(gradients, known), np.ones(len(rows.runs))
    for _ in range(2):
        slopes = (own * weights).reshape(len(parts), -1)
        sizes = np.linalg.norm((gradients * weights).reshape(len(parts), -1), axis=1)
        left, singular, _ = np.linalg.svd(slopes / sizes[:, None], full_matrices=False)
        if not singular[-1] > 1e-6:  # some sum of the terms is an identity, or is known
            return None
        whitening = (left / singular).T / sizes
        solution = np.linalg.svd(whitening @ (values * weights), full_matrices=False)[0][:, -1] @ whitening
        solution /= solution[0]
        weights = _weights(np.tensordot(solution, own, 1))
    distances, null = solution @ values * weights, []
    for table in rows.surrogates:
        others, theirs = rows.linearised(parts, table)
        theirs_weights = _weights(np.tensordot(solution, theirs, 1))
        # A square that touches zero on the rows is steady there only because it is flat.
        if np.median(theirs_weights) < 0.1 * np.median(weights):
            return None
        null.append(solution @ rows.centred(others) * theirs_weights)
    freedom = rows.freedom - len(loose)
    distance = math.sqrt(distances @ distances / freedom + PRECISION**2)
    ratio, count = np.nanmedian(np.std(null, axis=1)) / distance, min(telling, freedom)
    steps, is_within = np.diff(distances), np.diff(rows.runs) == 0
    if distance > 2 * PRECISION and distances[1:] @ distances[:-1] > 0.7 * distances @ distances:
        # Slow errors are no fresh evidence at each row, and any sum of slow columns is slow.
        ratio = min(ratio, np.nanmedian(np.std(np.diff(null)[:, is_within], axis=1)) / steps[is_within].std())
        count = min(count, int(np.count_nonzero(np.diff(np.sign(steps[is_within])))) + 1)
    root = np.linalg.qr((values[1:] * weights).T / distance).R if loose else np.empty((0, 0))
    digit_bits = np.log2(2 + np.abs(solution[1:] * root.diagonal()) * math.sqrt(count / freedom))
    total = Sum([*fixed, *(Product(free(c), t.factors) for c, t in zip(solution[1:], loose, strict=True))])
    model_bits = rows.sample.form_bits(total) + float(digit_bits.sum())
    normals = np.tensordot(solution, own, 1)
    normals /= np.linalg.norm(normals, axis=0) + 1e-300
    evidence = float(count * np.log2(ratio / least_ratio) - model_bits)
    return Quantity(
        Tape(total), solution[1:], np.linalg.inv(root).T.astype(float), digit_bits, total, normals, distance,
        count, model_bits, evidence,
    )  # fmt: skip


def _weights(gradient: Floats) -> Floats:
    """Where it is flatter than usual, a row's distance would be mostly noise."""
    sizes = np.linalg.norm(gradient, axis=0)
    return 1 / np.maximum(sizes, np.median(sizes))


def _plainness(term: Product) -> tuple[bool, float, str]:
    """Powers of the inputs first, the highest and the purest of them ahead, as a kinetic energy is."""
    is_power = all(isinstance(base, Input) and e.is_whole and e.value > 0 for base, e in term.factors)
    exponents: list[Number] = [exponent for _, exponent in term.factors]
    return not is_power, -min(max(e.value for e in exponents), 2) + len(exponents), term.shape
