"""Samples data from known laws and judges whether a formula is that law."""

import csv
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sympy
from scipy.optimize import least_squares


@dataclass(frozen=True)
class Law:
    name: str
    family: str
    formula: sympy.Expr
    ranges: list[list[str]]
    notes: dict[str, str]

    @property
    def symbols(self) -> list[sympy.Symbol]:
        return [sympy.Symbol(spec[0]) for spec in self.ranges]

    def sample(self, rows: int, seed: int, noise: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Noise is Gaussian with deviation `noise` times the target's RMS, as in SRBench."""
        rng = np.random.default_rng([zlib.crc32(self.name.encode()), seed])
        X = np.column_stack([self._column(spec, 20 * rows, rng) for spec in self.ranges])
        y = evaluate(self.formula, self.symbols, X)
        usable = np.flatnonzero((np.abs(y) > 1e-38) & (np.abs(y) < 1e38))[:rows]
        X, y = X[usable], y[usable]
        return X, y + noise * rms(y) * rng.normal(size=len(y))

    def _column(self, spec: list[str], rows: int, rng: np.random.Generator) -> np.ndarray:
        name, low, high = spec[0], float(spec[1]), float(spec[2])
        if name in self.notes.get("int", "").split(","):
            values = rng.integers(int(low), int(high) + 1, rows).astype(float)
        elif spec[3:] == ["log"]:
            values = np.exp(rng.uniform(np.log(low), np.log(high), rows))
        else:
            values = rng.uniform(low, high, rows)
        if name in self.notes.get("signed", "").split(","):
            values *= rng.choice([-1, 1], rows)
        return values


def read(path: Path) -> list[Law]:
    with path.open(encoding="utf-8") as file:
        return [
            Law(
                row["name"],
                row["family"],
                sympy.sympify(row["formula"]),
                [spec.split(":") for spec in row["variables"].split()],
                dict(note.partition("=")[::2] for note in (row.get("notes") or "").split()),
            )
            for row in csv.DictReader(file, delimiter="\t")
        ]


def rms(values: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def nodes(formula: sympy.Expr) -> int:
    return sum(1 for _ in sympy.preorder_traversal(formula))


def evaluate(formula: sympy.Expr, symbols: list[sympy.Symbol], X: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        return sympy.lambdify(symbols, formula, ["scipy", "numpy"])(*X.T) + np.zeros(len(X))


def recovered(found: sympy.Expr, law: Law) -> bool:
    """Is `found` the law, up to the precision of its decimal constants and an outer offset?

    It must be about as short as the law and predict fresh clean rows. Refitting its decimals on
    those rows must make it exact, and no term that mattered may vanish in the refit.
    """
    found = found.xreplace({s: sympy.Symbol(s.name) for s in found.free_symbols})
    if nodes(found) > 2 * nodes(law.formula) + 12 or found.has(sympy.nan, sympy.zoo, sympy.I):
        return False
    X, y = law.sample(500, seed=2**31)
    printed = evaluate(found, law.symbols, X)
    if not rms(printed - y) < 0.1 * np.std(y):
        return False

    offset, body = found.as_independent(*law.symbols, as_Add=True)
    decimals = sorted(body.atoms(sympy.Float))
    knobs = [sympy.Dummy() for _ in decimals]
    scaled = body.xreplace({c: c * k for c, k in zip(decimals, knobs, strict=True)})
    model = sympy.lambdify([*law.symbols, *knobs], scaled, ["scipy", "numpy"])
    scale = np.abs(y) + 1e-3 * np.median(np.abs(y))

    def errors(setting: np.ndarray) -> np.ndarray:
        shape = np.nan_to_num(model(*X.T, *setting) + np.zeros(len(y)), posinf=0, neginf=0)
        basis = np.column_stack([shape, np.ones(len(y))]) / scale[:, None]
        basis /= np.abs(basis).max(axis=0) + 1e-300
        return basis @ np.linalg.lstsq(basis, y / scale, rcond=None)[0] - y / scale

    def exact(setting: np.ndarray) -> bool:
        return bool(np.quantile(np.abs(errors(setting)), 0.98) < 1e-7)

    def matters(index: int) -> bool:
        without = np.where(np.arange(len(knobs)) == index, 0.0, 1.0)
        return not rms(model(*X.T, *without) + float(offset) - printed) < 1e-3 * rms(y)

    with np.errstate(all="ignore"):
        setting = np.ones(len(knobs))
        if knobs and not exact(setting):
            setting = least_squares(errors, setting, xtol=1e-15, ftol=1e-15, gtol=1e-15, max_nfev=200).x
        spurious = [i for i, value in enumerate(setting) if abs(value) < 1e-3 and matters(i)]
        return exact(setting) and not spurious
