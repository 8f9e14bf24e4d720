"""Small grid puzzles, in a language of their own. A cell holds a colour, and 0 is empty."""

import numpy as np

import induct


def mirror(grid: np.ndarray) -> np.ndarray:
    return grid[:, ::-1]


def turn(grid: np.ndarray) -> np.ndarray:
    return np.rot90(grid, -1)


def crop(grid: np.ndarray) -> np.ndarray:
    rows, columns = grid.nonzero()
    return grid[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def beside(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.hstack([left, right])


def fall(grid: np.ndarray) -> np.ndarray:
    return np.take_along_axis(grid, np.argsort(grid != 0, axis=0, kind="stable"), axis=0)


def paint(grid: np.ndarray, colour: int) -> np.ndarray | None:
    return np.where(grid, colour, 0) if 0 < colour < 10 else None


def grid(rows):
    return [list(map(int, row)) for row in rows.split()]


PUZZLES = {
    "reflection": [("12 30", "1221 3003"), ("450 006", "450054 006600")],
    "gravity": [("10 02 00", "00 00 77"), ("303 000 050", "000 000 777")],
    "close-up": [("000 012 030", "31 02"), ("4560 0070 0000", "04 05 76")],
}

if __name__ == "__main__":
    language = induct.grammar([mirror, turn, crop, beside, fall, paint])
    for name, pairs in PUZZLES.items():
        best = induct.search([(grid(given), grid(wanted)) for given, wanted in pairs], language).best
        print(f"{name}: {best} takes [[8, 9], [0, 0]] to {best([[8, 9], [0, 0]])}")
