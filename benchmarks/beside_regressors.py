"""Known laws, recovered by induct and by its peers in turn, each on one thread."""

import argparse
import re
import statistics
import time
from pathlib import Path

import laws
import peers

import induct


def with_induct(X, y, seconds, threads):
    return induct.fit(X, y, seconds=seconds, threads=threads).best.sympy()


def time_to_right_answer(solver, law, noise, budgets):
    """The time of the first run that recovers the law. A peer always uses its whole budget, so it gets several."""
    X, y = law.sample(1000, 0, noise)
    for seconds in budgets:
        start = time.perf_counter()
        found = solver(X, y, seconds, 1)
        elapsed = time.perf_counter() - start
        if laws.recovered(found, law):
            return elapsed
    return None


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, nargs="?", default=Path(__file__).with_name("applied_laws.tsv"))
    parser.add_argument("--only", default=".*", help="a pattern for the family")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--noise", type=float, default=0)
    parser.add_argument("--peers", nargs="*", default=["operon", "rils_rols"])
    arguments = parser.parse_args()
    chosen = [law for law in laws.read(arguments.table) if re.fullmatch(arguments.only, law.family)]
    with_induct([1, 2, 3, 4], [2, 4, 6, 8], 1, 1)  # loads the kernels
    times = {name: [] for name in ("induct", *arguments.peers)}
    for law in chosen[:: arguments.every]:
        times["induct"].append(time_to_right_answer(with_induct, law, arguments.noise, [10]))
        for name in arguments.peers:
            times[name].append(time_to_right_answer(getattr(peers, name), law, arguments.noise, [2, 10]))
        print(
            law.name, *(f"{name} {row[-1] and round(row[-1], 3)}" for name, row in times.items()), flush=True
        )
    for name, row in times.items():
        ratios = [theirs / ours for ours, theirs in zip(times["induct"], row, strict=True) if ours and theirs]
        slower = (
            f", {statistics.geometric_mean(ratios):.0f}x induct's time" if ratios and name != "induct" else ""
        )
        print(f"{name}: {sum(map(bool, row))} of {len(row)}{slower}")
