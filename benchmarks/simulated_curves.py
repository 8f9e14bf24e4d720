"""Tables simulated from textbook curves: how often the form is found, and how often the 95% intervals hold.

python benchmarks/simulated_curves.py [--tables 200]. The curves are mostly among the grammar's, so this shows the
search and the intervals at work, and not how well the prior suits nature.
"""

import argparse
import time

import numpy as np
from scipy.optimize import least_squares

import induct

# Each has a range for x, and typical constants.
CURVES = {
    "line": (lambda x, a, b: a + b * x, (0, 10), (3, 2)),
    "parabola": (lambda x, a, b, c: a + b * x + c * x * x, (0, 10), (20, 9, -0.7)),
    "power": (lambda x, a, p: a * x**p, (0.5, 30), (3, 0.65)),
    "logarithm": (lambda x, a, b: a + b * np.log(x), (1, 80), (5, 3)),
    "decay": (lambda x, a, k: a * np.exp(-k * x), (0, 12), (80, 0.3)),
    "cooling": (lambda x, a, k, c: a * np.exp(-k * x) + c, (0, 40), (60, 0.1, 21)),
    "growth": (lambda x, a, k: a * np.exp(k * (x - 1960)), (1960, 2020), (4, 0.04)),
    "rise": (lambda x, a, k: a * (1 - np.exp(-k * x)), (0.3, 15), (12, 0.3)),
    "saturation": (lambda x, a, h: a * x / (h + x), (0.2, 25), (140, 3)),
    "Hill": (lambda x, a, h, p: a * x**p / (h**p + x**p), (0.3, 20), (90, 4, 2.4)),
    "logistic": (lambda x, a, m, w: a / (1 + np.exp((m - x) / w)), (0, 30), (300, 13, 3)),
    "Gompertz": (lambda x, a, m, w: a * np.exp(-np.exp((m - x) / w)), (0, 30), (50, 8, 4)),
    "peak": (lambda x, a, m, w, c: a * np.exp(-(((x - m) / w) ** 2) / 2) + c, (0, 20), (9, 10, 2, 2)),
    "resonance": (lambda x, a, m, w: a / (1 + ((x - m) / w) ** 2), (0, 20), (30, 9, 2)),
    "two decays": (lambda x, a, k, b, m: a * np.exp(-k * x) + b * np.exp(-m * x), (0, 10), (70, 1.5, 25, 0.2)),
    "absorption": (lambda x, a, k, m: a * (np.exp(-k * x) - np.exp(-m * x)), (0.2, 16), (12, 0.15, 1.1)),
    "Arrhenius": (lambda x, a, b: a * np.exp(b / 300 - b / x), (280, 380), (2, 3500)),
    "season": (lambda x, a, p, s, c, d: a * np.sin(6.283 * x / p + s) + c + d * x, (0, 10), (3, 3, 1, 10, 0.8)),
    "ringing": (lambda x, a, k, w, s: a * np.exp(-k * x) * np.cos(w * x + s), (0, 10), (5, 0.25, 2.3, 1)),
    "inhibition": (lambda x, a, h, i: a * x / (h + x + x * x / i), (0.2, 30), (100, 2, 12)),
}  # fmt: skip


def outcome(number):
    chance = np.random.default_rng(number)
    name = list(CURVES)[number % len(CURVES)]
    curve, (low, high), typical = CURVES[name]
    constants = np.array(typical) * chance.lognormal(0, 0.15, len(typical))
    x, new = np.linspace(low, high, chance.choice([12, 20, 40, 100])), chance.uniform(low, high, 200)
    level, is_relative = chance.choice([0.01, 0.03, 0.06]), chance.random() < 0.3 and name != "ringing"

    def measured(at):
        values = curve(at, *constants)
        return values + level * (values if is_relative else curve(x, *constants).std()) * chance.normal(
            size=len(at)
        )

    def is_the_form(program):
        values = program(x)
        left = least_squares(lambda c: curve(x, *c * constants) - values, np.ones(len(constants))).fun
        return (
            np.abs(left).max() < 1e-4 * values.std()
            and np.std(values - curve(x, *constants)) < 2 * level * np.abs(values).max()
        )

    started = time.process_time()
    result = induct.fit(x, measured(x), threads=1)
    seconds, predicted, later = time.process_time() - started, result.predict(new), measured(new)
    found = [
        is_the_form(program) for program in (result.best, *(rival.program for rival in result.alternatives))
    ]
    if not found[0]:
        print(
            name,
            len(x),
            level,
            "relative" * is_relative,
            "listed" * any(found),
            result.formula,
            sep="\t",
            flush=True,
        )
    return (
        found[0],
        any(found),
        np.mean((predicted.low <= later) & (later <= predicted.high)),
        seconds,
        result.weight,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    parser.add_argument("--first", type=int, default=0)
    arguments = parser.parse_args()
    with np.errstate(all="ignore"):
        figures = np.array([outcome(arguments.first + number) for number in range(arguments.tables)])
    first, listed, covered, _, weight = figures.mean(axis=0)
    print(
        f"first {first:.1%} at a mean weight of {weight:.1%}, listed {listed:.1%}, "
        f"covered {covered:.1%}, median {np.median(figures[:, 3]):.2f} s"
    )
