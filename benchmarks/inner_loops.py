"""The two inner loops on one thread, as a share of what this machine can do."""

import timeit

import numpy as np

from induct.bank.table import RowTable
from induct.driver.blas import one_blas_thread
from induct.driver.budget import Budget
from induct.laws.features import Features
from induct.laws.regression import Regression, orthonormal, single_gains


def fastest(call):
    return min(timeit.repeat(call, number=1, repeat=5))


def scans(chance, features=20_000, rows=192):
    """The limit is BLAS on large square matrices."""
    square = chance.normal(size=(2000, 2000))
    limit = 2 * len(square) ** 3 / fastest(lambda: square @ square)
    library = Features(chance.normal(size=(features, rows)), np.ones(features), None)
    response, ones = chance.normal(size=rows), np.ones((1, rows))
    weights, basis = chance.normal(size=(10, rows)), orthonormal(chance.normal(size=(5, rows)))
    growth = 2 * features * rows * 10 * 7 / fastest(lambda: single_gains(library, weights, response, basis))
    yield "scoring each feature at each node of a law", growth, limit, "GFLOP/s"

    budget = Budget(threads=1)
    regression = Regression(library, ones[0], response, ones, budget)
    seconds = fastest(lambda: (setattr(budget, "candidates", 0), regression.supports(64, 2)))
    yield "scoring pairs of features", 2 * budget.candidates * rows / seconds, limit, "GFLOP/s"


def hashing(chance, count=4_000_000, width=8):
    """The limit is reading at random places in an array as large as the table. A hit reads a slot and a row."""
    memory = np.arange(count * (width + 4))
    places = chance.integers(0, len(memory), count)
    limit = count / fastest(lambda: memory.take(places))
    blocks = [chance.integers(0, 2**40, (width, 16_000)) for _ in range(count // 16_000)]

    def filled():
        table = RowTable(width, Budget(600, 1))
        for block in blocks:
            table.add(block)
        return table

    yield "adding new rows, with the table's growth", 2 * count / fastest(filled), limit, "G reads/s"
    table, shuffled = filled(), np.hstack(blocks)[:, chance.permutation(count)]
    known = [np.ascontiguousarray(block) for block in np.split(shuffled, len(blocks), axis=1)]
    yield "finding known rows", 2 * count / fastest(lambda: list(map(table.find, known))), limit, "G reads/s"


def report(seed=0):
    print("| Loop | Rate | The machine's | Share |\n|---|---|---|---|")
    with one_blas_thread():
        for loops in (scans, hashing):
            for label, rate, limit, unit in loops(np.random.default_rng(seed)):
                print(
                    f"| {label} | {rate / 1e9:.2g} {unit} | {limit / 1e9:.2g} | {rate / limit:.0%} |",
                    flush=True,
                )


if __name__ == "__main__":
    report()
