"""Bottom-up enumeration over + - * on eight examples, repeats dropped: induct beside a plain-Python loop."""

import operator
import random
import time

import induct
from induct.bank.bank import Bank
from induct.bank.enumeration import Enumerator
from induct.bank.table import warm_up
from induct.driver.budget import Budget
from induct.language.columns import Columns
from induct.language.terms import Variable
from induct.language.types import NUMBER

SIZE = 11
GRAMMAR = """
start: e
e: "(" e "+" e ")" -> add | "(" e "-" e ")" -> sub | "(" e "*" e ")" -> mul | /[xyz]/ | /[123]/
"""


def plain_python(rows):
    """Like induct, it tries only one order of sizes for an operator that commutes."""
    leaves = [*zip(*rows, strict=True), *((n,) * len(rows) for n in (1, 2, 3))]
    levels, seen = {1: leaves}, dict.fromkeys(leaves)
    for size in range(3, SIZE + 1, 2):
        levels[size] = []
        for left in range(1, size - 1, 2):
            right = size - 1 - left
            for function in (operator.add, operator.sub, operator.mul) if left >= right else (operator.sub,):
                for a in levels[left]:
                    for b in levels[right]:
                        values = tuple(map(function, a, b))
                        if values not in seen:
                            seen[values] = (function, a, b)
                            levels[size].append(values)
    return len(seen)


def with_induct(rows, space):
    columns = Columns()
    bank = Bank(space, columns, columns.encode_inputs(space.inputs, rows), len(rows), Budget(600, threads=1))
    enumerator = Enumerator(bank)
    while bank.size < SIZE:
        enumerator.grow()
    return len(bank.shelves[space.start])


def fastest(function, *arguments):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        count = function(*arguments)
        times.append(time.perf_counter() - start)
    return min(times), count


if __name__ == "__main__":
    warm_up()
    chance = random.Random(0)
    rows = [tuple(chance.randint(-9, 30) for _ in "xyz") for _ in range(8)]
    space = induct.grammar(GRAMMAR).space([Variable(name, i) for i, name in enumerate("xyz")], NUMBER)
    (slow, expected), (fast, count) = fastest(plain_python, rows), fastest(with_induct, rows, space)
    assert count == expected
    print(f"{count:,} behaviours: plain Python {slow:.3f} s, induct {fast:.4f} s, {slow / fast:.1f}x")
