"""The whole process of solving the star puzzle, beside importing Numba and SymPy."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

IMPORTS = [sys.executable, "-c", "import numba, sympy"]
PUZZLE = [sys.executable, "-m", "induct", "solve", "6⋆8=62, 7⋆1=15, 5⋆2=17, 3⋆10=43, 3⋆5=?"]


def seconds(command, cache):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"NUMBA_CACHE_DIR": cache})
    return time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        first = seconds(PUZZLE, cache)
        runs = [(seconds(IMPORTS, cache), seconds(PUZZLE, cache)) for _ in range(5)]
    imports, cached = map(statistics.median, zip(*runs, strict=True))
    print(f"imports {imports:.2f} s; cached {cached:.2f} s, {cached / imports:.1f}x; ", end="")
    print(f"first run {first:.2f} s, {first / imports:.1f}x")
