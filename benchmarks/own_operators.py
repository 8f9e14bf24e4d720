"""A user's function beside the built-in one that does the same, in CPU nanoseconds for each element of a block."""

import time
import timeit
from functools import partial

import numpy as np

import induct
from induct.bank.bank import BLOCK_CODES
from induct.language.columns import Columns
from induct.language.custom import as_operator
from induct.language.floats import RoundedFloats
from induct.language.library import BUILT_IN


def sin(x: float) -> float:
    return np.sin(x)


def square(x: float) -> float:
    return x * x


def mul(a: int, b: int) -> int:
    return a * b


def floor_div(a: int, b: int) -> int:
    return a // b


def nanoseconds(arithmetic, operator, operands):
    call = partial(arithmetic.apply, operator, operands)
    return min(timeit.repeat(call, timer=time.process_time, number=2, repeat=5)) / 2 / call().size * 1e9


def report(seed=0):
    chance, columns = np.random.default_rng(seed), Columns()
    columns.keeps_huge = False  # as in all but the smallest sizes of a bank
    floats = [RoundedFloats.encode(chance.uniform(0.1, 9, BLOCK_CODES))]
    small = [chance.integers(-999, 999, shape) for shape in ((8, 128, 1), (8, 1, 128))]
    print("| Bank | Function | Built in | Vectorised | Ratio | Not vectorised |\n|---|---|---|---|---|---|")
    for bank, arithmetic, function, operands in (
        ("laws", RoundedFloats(), sin, floats),
        ("laws", RoundedFloats(), square, floats),
        ("exact", columns, mul, small),
        ("exact", columns, floor_div, small),
        ("exact, near overflow", columns, mul, [codes**3 * 9 for codes in small]),
    ):
        ours, fast, slow = (
            nanoseconds(arithmetic, operator, operands)
            for operator in (
                BUILT_IN[function.__name__],
                *(as_operator(induct.operator(function, vectorised=flag)) for flag in (True, False)),
            )
        )
        print(
            f"| {bank} | `{function.__name__}` | {ours:.1f} | {fast:.1f} | {fast / ours:.1f} | {slow:,.0f} |"
        )


if __name__ == "__main__":
    report()
