"""Exact linear algebra, in integers, without fractions growing on the way."""

import math
from collections.abc import Sequence
from fractions import Fraction

from induct.language.types import Exact, whole_if_possible


def reduced(matrix: Sequence[Sequence[Exact]]) -> tuple[list[list[int]], list[int]]:
    """Gauss-Jordan elimination by Bareiss's rule. Returns the pivot rows and their pivot columns."""
    rows = []
    for row in matrix:
        scale = math.lcm(*(value.denominator for value in row))
        rows.append([int(value * scale) for value in row])
    pivots: list[int] = []
    previous = 1
    for column in range(len(rows[0])):
        rank = len(pivots)
        found = next((i for i in range(rank, len(rows)) if rows[i][column]), None)
        if found is None:
            continue
        rows[rank], rows[found] = rows[found], rows[rank]
        top, pivot = rows[rank], rows[rank][column]
        for i, row in enumerate(rows):
            if i != rank:
                factor = row[column]
                rows[i] = [(pivot * a - factor * b) // previous for a, b in zip(row, top, strict=True)]
        pivots.append(column)
        previous = pivot
    return rows[: len(pivots)], pivots


def solve_with_rank(
    matrix: Sequence[Sequence[Exact]], right: Sequence[Exact]
) -> tuple[list[Exact], list[int]] | None:
    """A solution, with 0 for each unknown that is free, and the unknowns that are not; None if there is none."""
    rows, pivots = reduced([[*row, value] for row, value in zip(matrix, right, strict=True)])
    solution: list[Exact] = [0] * len(matrix[0])
    if len(solution) in pivots:
        return None
    for row, column in zip(rows, pivots, strict=True):
        solution[column] = whole_if_possible(Fraction(row[-1], row[column]))
    return solution, pivots


def solve_exactly(matrix: Sequence[Sequence[Exact]], right: Sequence[Exact]) -> list[Exact] | None:
    solved = solve_with_rank(matrix, right)
    return solved and solved[0]
