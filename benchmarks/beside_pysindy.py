"""Equations of motion beside PySINDy, on the same trajectories in one run: python benchmarks/beside_pysindy.py

An answer is right if it has the system's own terms. PySINDy gets the best of 18 settings, as judged by the truth.
"""

import argparse
import itertools
import time

import numpy as np
import sympy
from scipy.integrate import solve_ivp

import induct

# The rates, a start, and how long it runs.
SYSTEMS = {
    "Halvorsen": ("-1.4*x-4*y-4*z-y**2, -1.4*y-4*z-4*x-z**2, -1.4*z-4*x-4*y-x**2", [-5, 0, 0], 10),
    "Chen": ("35*(y-x), -7*x-x*z+28*y, x*y-3*z", [-10, 0, 37], 5),
    "Sprott B": ("y*z, x-y, 1-x*y", [0.5, 0.2, 0.1], 40),
    "Nosé-Hoover": ("y, -x+y*z, 1.5-y**2", [0, 3, 0], 25),
    "Rucklidge": ("-2*x+6.7*y-y*z, x, -z+y**2", [1, 0, 4.5], 25),
    "Thomas": ("sin(y)-0.18*x, sin(z)-0.18*y, sin(x)-0.18*z", [1, 0, 1.5], 90),
    "jerk": ("y, z, -0.6*z-y+Abs(x)-1", [0.1, 0.2, 0], 45),
    "Hindmarsh-Rose": ("y-x**3+3*x**2-z+3.2, 1-5*x**2-y, 0.08*x-0.02*z+0.128", [-1, -4, 2], 35),
    "Lorenz-Stenflo": ("2*(y-x)+1.5*w, 26*x-x*z-y, x*y-0.7*z, -x-2*w", [1, 2, 20, 1], 14),
    "Hénon-Heiles": ("z, w, -x-2*x*y, -y-x**2+y**2", [0, 0.1, 0.49, 0.05], 45),
    "Duffing": ("y, -0.2*y-x-0.7*x**3", [2, 0], 20),
    "Holling": ("x-x**2/5-1.2*x*y/(1+x), 0.9*x*y/(1+x)-0.4*y", [2, 1], 45),
}


def simulated(name, rows, noise):
    text, start, span = SYSTEMS[name]
    states, times = sympy.symbols("x y z w")[: len(start)], np.linspace(0, span, rows)
    rates = list(sympy.sympify(text))
    function = sympy.lambdify([sympy.Symbol("t"), states], rates)
    values = solve_ivp(function, (0, span), start, "DOP853", times, rtol=1e-11, atol=1e-12).y
    values += noise * values.std(axis=1, keepdims=True) * np.random.default_rng(0).normal(size=values.shape)
    return {"t": times} | dict(zip(map(str, states), values, strict=True)), rates


def terms(rate):
    """Without their numbers."""
    rate = rate.xreplace({s: sympy.Symbol(s.name) for s in rate.free_symbols})
    parts = (part.as_coeff_Mul()[1] for part in sympy.Add.make_args(sympy.expand(rate, denom=False)))
    return sorted(
        str(sympy.fraction(part)[0].subs(sympy.pi, 1)) + "/" * bool(sympy.fraction(part)[1].free_symbols)
        for part in parts
    )


def is_right(rates, result):
    return [terms(one.sympy()) for one in result.equations.values()] == list(map(terms, rates))


def by_pysindy(table, rates):
    import pysindy

    (_, times), *states = table.items()
    symbols, values, found = (
        [sympy.Symbol(name) for name, _ in states],
        np.array([v for _, v in states]).T,
        [],
    )
    for degree, threshold, smooth in itertools.product((1, 2, 3), (0.005, 0.05, 0.2), (False, True)):
        method = pysindy.SmoothedFiniteDifference() if smooth else pysindy.FiniteDifference(order=4)
        library = pysindy.PolynomialLibrary(degree)
        model = pysindy.SINDy(pysindy.STLSQ(threshold, alpha=1e-5), library, method).fit(values, t=times)
        found.append((library.powers_, model.coefficients()))
    return lambda: any(
        [sorted(str(sympy.prod(np.power(symbols, p))) for p in powers[row != 0]) for row in weights]
        == list(map(terms, rates))
        for powers, weights in found
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument(
        "--noise", type=float, nargs="*", default=[0, 0.01], help="shares of each state's spread"
    )
    arguments = parser.parse_args()
    induct.dynamics(simulated("Duffing", 50, 0)[0])
    print("| System | Noise | induct | CPU seconds | PySINDy | CPU seconds |\n" + "|---" * 6 + "|")
    for noise, name in itertools.product(arguments.noise, SYSTEMS):
        table, rates = simulated(name, arguments.rows, noise)
        start = time.process_time()
        result = induct.dynamics(table, threads=1)
        middle = time.process_time()
        judge = by_pysindy(table, rates)
        end = time.process_time()
        ours, theirs = ("right" if right else "wrong" for right in (is_right(rates, result), judge()))
        print(
            f"| {name} | {noise} | {ours} | {middle - start:.2f} | {theirs} | {end - middle:.2f} |",
            flush=True,
        )
