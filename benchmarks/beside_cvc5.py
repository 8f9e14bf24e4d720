"""SyGuS files, solved by induct and by cvc5 in turn, each on one thread."""

import argparse
import statistics
import time
from pathlib import Path

import peers
import sygus

import induct


def with_induct(path, seconds):
    best = induct.solve(path, seconds=seconds, threads=1).best
    return best and best.smtlib()


def attempt(solver, path, seconds):
    """The time, and the size of the answer if it is right. cvc5 may rewrite its answer out of the grammar."""
    start = time.perf_counter()
    answer = solver(path, seconds)
    elapsed = time.perf_counter() - start
    return elapsed, answer and sygus.solution_size(path.read_text("utf-8"), answer, solver is with_induct)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=5)
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.sl"))[:: arguments.every]
    with_induct(paths[0], arguments.seconds)  # loads the kernels
    rows = []
    for path in paths:
        rows.append([attempt(solver, path, arguments.seconds) for solver in (with_induct, peers.cvc5)])
        print(
            path.stem, *(f"{elapsed:.3f} s, size {size}" for elapsed, size in rows[-1]), sep="\t", flush=True
        )
    print(
        f"of {len(rows)}: induct {sum(bool(a[1]) for a, _ in rows)}, cvc5 {sum(bool(b[1]) for _, b in rows)}"
    )
    both = [(ours, theirs) for ours, theirs in rows if ours[1] and theirs[1]]
    for label, least in (("both solve", 0), ("of those, cvc5 takes over 0.5 s", 0.5)):
        if ratios := [theirs[0] / ours[0] for ours, theirs in both if theirs[0] > least]:
            print(f"{label}: {len(ratios)}, {statistics.geometric_mean(ratios):.1f}x faster")
    print(f"no larger than cvc5's: {sum(ours[1] <= theirs[1] for ours, theirs in both)} of {len(both)}")
