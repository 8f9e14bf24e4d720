"""A language of its own: moves on a grid."""

import induct


@induct.operator
def step(place: complex, count: int) -> complex:
    return place + count


@induct.operator
def turn(place: complex) -> complex:
    return place * 1j


if __name__ == "__main__":
    print(induct.search([(1 + 0j, 3j), (2 + 5j, -5 + 4j), (-1j, 1 + 2j)], [step, turn]).best)
