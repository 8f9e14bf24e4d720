"""Fits the prices in grammars/sequences.lark to posted series, and prints how well they do on unseen ones.

python benchmarks/prices.py SUITES [--write] takes a folder with series.jsonl. Each series is searched once for all
its rules. A view then costs about -log2 of how often it is the right one, and all prices are moved from there to
make the posted answers likelier than their rivals.
"""

import argparse
import itertools
import json
import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import induct
from induct.driver.budget import Budget
from induct.driver.loop import run
from induct.io.examples.problems import from_text
from induct.language.types import read_number
from induct.sequences import views
from induct.sequences.prices import PRICE, Prices
from induct.sequences.task import SequenceTask
from induct.sequences.tuning import SequenceTuning

GRAMMAR = Path(induct.__file__).parent / "grammars/sequences.lark"
VIEWS = {view.name for view in views.FIXED}.union(
    *views.SUGGESTED,
    ["all terms before", "denominators", "numerators", "above and below", "leading and trailing digits"],
    (f"turns of {period}" for period in (2, 3, 4)),
)
ENDS = {"constant", "equal steps", "equal ratios", "primes"}
# The series say nothing about these.
KEPT = {"no answer", "not an option", "slip", "ignoring how fractions are typed", "generating function"}
BY_AMOUNT = {"digits", "first digits", "coefficients", "spelling"}  # a bit of these is about a bit
SPREAD = 0.8  # bits by which a price is expected to differ from its first estimate


def rules_of(text, options):
    """Every answer that the first round of the search comes upon, each with the ledger of its rule."""
    [series] = from_text(text).readings.values()
    series = replace(series, options=tuple(map(read_number, options)))
    tuning = SequenceTuning(first_allowance=7.0 if options else 10.0)
    task = SequenceTask(series, induct.grammar("sequences"), Budget(60, threads=1), tuning=tuning)
    found, score = set(), task.ranking.score

    def noted(guess, terms):
        if (candidate := score(guess, terms)) and None not in candidate.key:
            found.add((candidate.key[0], candidate.state.ledger))

    # Nothing gets into the archive, so no rule is passed over for a better one.
    task.ranking.score, task.is_done = noted, lambda: "solved"
    run(task, task.budget)
    return sorted(found)


def table(rules, key, names):
    amounts = np.zeros((len(rules), len(names)))
    for row, (_, ledger) in zip(amounts, rules, strict=True):
        for name, amount in ledger:
            row[names.index(name)] += amount
    answers = [answer for answer, _ in rules]
    return (
        amounts,
        np.array([answers.index(a) for a in answers], int),
        np.array([a == key for a in answers], bool),
    )


def by_frequency(tables, names, prices):
    counts = Counter()
    for amounts, _, is_right in tables:
        if is_right.any():
            counts.update(
                dict(zip(names, amounts[is_right][(amounts[is_right] @ prices).argmin()], strict=True))
            )
    first = np.array(
        [
            price if name in KEPT else float(name in BY_AMOUNT)
            for name, price in zip(names, prices, strict=True)
        ]
    )
    for group in (VIEWS, ENDS):
        total = sum(counts[name] + 1 for name in group)
        for name in group:
            first[names.index(name)] = math.log2(total / (counts[name] + 1))
    return first


def fitted(tables, names, prices):
    first = by_frequency(tables, names, prices)
    spread = np.array(
        [0.3 if name in BY_AMOUNT else SPREAD if name in VIEWS | ENDS else 2 * SPREAD for name in names]
    )

    def loss(prices):
        """Of each answer only the shortest rule counts, as in the search."""
        total, slope = ((prices - first) ** 2 / spread**2).sum() / 2, (prices - first) / spread**2
        for amounts, answers, is_right in tables:
            if is_right.any():
                order = (amounts @ prices).argsort()
                best = order[np.unique(answers[order], return_index=True)[1]]
                bits = amounts[best] @ prices
                weights = 2 ** (bits.min() - bits) / (2 ** (bits.min() - bits)).sum()
                right = weights[is_right[best]].sum()
                # Some keys are wrong, and some right only by luck.
                total -= math.log(right + 0.02)
                slope += (
                    math.log(2)
                    * right
                    / (right + 0.02)
                    * (amounts[best][is_right[best]][0] - weights @ amounts[best])
                )
        return total, slope

    bounds = [(price, price) if name in KEPT else (0, None) for name, price in zip(names, first, strict=True)]
    return minimize(loss, first, jac=True, bounds=bounds).x.round(1)


def right(tables, prices):
    """The tables take turns: one without options, and one with."""
    are_right = [
        bool(len(amounts) and is_right[(amounts @ prices).argmin()]) for amounts, _, is_right in tables
    ]
    return np.reshape(are_right, (-1, 2)).sum(axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--write", action="store_true", help="put the prices into the grammar")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in (arguments.suites / "series.jsonl").read_bytes().splitlines()]
    found = [rules_of(row["text"], options) for row in rows for options in ([], row["options"])]
    old = Prices().of
    names = sorted({*old, *VIEWS, *(name for rules in found for _, ledger in rules for name, _ in ledger)})
    tables = [
        table(rules, Fraction(row["answer"]), names)
        for rules, row in zip(found, np.repeat(rows, 2), strict=True)
    ]
    before = np.array([old[name] for name in names])
    prices = fitted(tables, names, before)
    unseen = np.zeros(2, int)
    for fold in range(5):
        is_held = np.arange(len(tables)) // 2 % 5 == fold
        own = fitted(list(itertools.compress(tables, ~is_held)), names, before)
        unseen += right(list(itertools.compress(tables, is_held)), own)
    print(f"Of {len(rows)} series, without and with their options, the shortest rule gives the key of:")
    print(right(tables, before), "at the old prices")
    print(right(tables, prices), "at the new")
    print(unseen, "in five-fold cross-validation")
    lines = [
        f"// bits {price:5.1f}  {name}\n"
        for price, name in sorted(zip(prices, names, strict=True))
        if price or name in VIEWS
    ]
    if arguments.write:
        GRAMMAR.write_text(
            PRICE.sub("", GRAMMAR.read_text("utf-8")).rstrip() + "\n" + "".join(lines), "utf-8"
        )
    else:
        print("".join(lines), end="")
