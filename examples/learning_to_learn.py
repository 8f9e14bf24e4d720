"""From data sets and their fitted slopes, it finds the least-squares formula; then it fits new data with that."""

from fractions import Fraction

import induct

VECTORS = """
start: number
?number: total | number "/" total  -> div
total: "Σ" "(" vector ")"          -> sum
?vector: product | vector "+" product  -> plus
?product: atom | product "*" atom  -> times
?atom: "x" | "y" | "(" vector ")"
%ignore " "
"""


def plus(one: list, other: list) -> list:
    return [a + b for a, b in zip(one, other, strict=True)]


def times(one: list, other: list) -> list:
    return [a * b for a, b in zip(one, other, strict=True)]


data_sets = [([1, 2, 3], [2, 5, 5]), ([4, 1], [3, 7]), ([2, 7, 1, 8], [9, 4, 0, 6]), ([3, 5, 6], [1, 8, 2])]
examples = [((x, y), induct.least_squares(x, y, intercept=False).coefficients[0]) for x, y in data_sets]
learner = induct.search(examples, induct.grammar(VECTORS, [plus, times])).best
print("slope =", learner)

x, y = [1, 2, 3, 4, 5], [Fraction(n, 10) for n in (21, 39, 62, 78, 101)]
print("on new data:", float(learner(x, y)))
print("closed form:", float(induct.least_squares(x, y, intercept=False).coefficients[0]))
