"""Random tasks of each kind, at any scale. With `solvable=False` nothing fits, so a search uses all its time."""

import random
import string

import numpy as np


def puzzle(seed, count, solvable=True):
    chance = random.Random(seed)
    a, b = chance.sample(range(2, 7), 2)
    pairs = list(
        dict.fromkeys((chance.randint(1, 9 + count), chance.randint(1, 9 + count)) for _ in range(count))
    )
    return (
        ", ".join(f"{x}*{y}={a * x + y * (x + b) if solvable else chance.randrange(10**5)}" for x, y in pairs)
        + ", 7*300=?"
    )


def sequence(seed, count, solvable=True):
    chance = random.Random(seed)
    a, b = chance.sample(range(2, 9), 2)
    return (
        ", ".join(str(a * n * n + b * (n % 2) if solvable else chance.randrange(10**4)) for n in range(count))
        + ", ?"
    )


def texts(seed, count, solvable=True, length=7):
    chance = random.Random(seed)

    def word():
        return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(length // 2 + 1, length)))

    names = {(word(), word()) for _ in range(count)}
    return [
        (f"{a}.{b}@mail", f"{b.title()}, {a[0].upper()}" if solvable else word()) for a, b in sorted(names)
    ]


def lists(seed, count, solvable=True, length=7):
    chance = random.Random(seed)
    given = {tuple(chance.choices(range(30), k=chance.randint(length // 2, length))) for _ in range(count)}
    return [
        (list(xs), sorted(x + 1 for x in xs if x > 9) if solvable else chance.sample(range(99), 3))
        for xs in sorted(given)
    ]


def words(seed, count, solvable=True):
    chance = random.Random(seed)
    pairs = [(chance.getrandbits(32), chance.getrandbits(32)) for _ in range(count)]
    return [((x, y), ((x & y) + ((x ^ y) >> 1)) if solvable else chance.getrandbits(32)) for x, y in pairs]


def integers(seed, count, solvable=True):
    chance = random.Random(seed)
    rows = dict.fromkeys(tuple(chance.randint(-9, 30) for _ in "xyz") for _ in range(count))
    return [
        ((x, y, z), (x - z) * (y + 2) - z * z if solvable else chance.randint(-500, 500)) for x, y, z in rows
    ]


def sygus(seed, count):
    def number(n):
        return f"(- {-n})" if n < 0 else str(n)

    rules = "((S Int)) ((S Int (x y z 1 2 (+ S S) (- S S) (* S S))))"
    lines = [
        f"(constraint (= (f {' '.join(map(number, row))}) {number(y)}))" for row, y in integers(seed, count)
    ]
    return "\n".join(
        ["(set-logic NIA)", f"(synth-fun f ((x Int) (y Int) (z Int)) Int {rules})", *lines, "(check-synth)"]
    )


def law(seed, rows, columns=3, noise=0.0, solvable=True):
    chance = np.random.default_rng(seed)
    X = chance.uniform(1, 4, (rows, columns))
    a, b, c = X.T[:3]
    y = (
        chance.uniform(1, 9) * a * np.exp(-b / 2) / c
        if solvable
        else np.sin(a * b + np.cos(3 * c * a)) * np.tanh(b - c**2 / a)
    )
    return X, y + noise * y.std() * chance.normal(size=rows)


def classes(seed, rows, columns=4):
    chance = np.random.default_rng(seed)
    X = chance.normal(size=(rows, columns))
    kinds = np.where(X[:, 0] > 0.5, "high", np.where(X[:, 1] + 2 * X[:, 2] > 0, "wide", "plain"))
    return X, np.where(chance.random(rows) < 0.03, chance.permutation(kinds), kinds)
