"""The terms of a polynomial, in the one order that induct uses."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

Powers = tuple[int, ...]


def monomials(inputs: int, degree: int) -> list[Powers]:
    """The constant first, then rising degrees: 1, x, y, x², x·y, y²."""
    return [
        tuple(factors.count(i) for i in range(inputs))
        for total in range(degree + 1)
        for factors in itertools.combinations_with_replacement(range(inputs), total)
    ]


def monomial_value(powers: Powers, values: Iterable[Any]) -> Any:
    return math.prod(
        value if power == 1 else value**power for value, power in zip(values, powers, strict=True) if power
    )
