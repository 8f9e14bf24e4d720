"""How far each kind of search overruns `seconds`, how soon it hears Ctrl-C, and how it grows with its input."""

import _thread
import threading
import time
import tracemalloc
from functools import partial

import workloads

import induct


def endless(seed):
    yield "puzzle", partial(induct.solve, workloads.puzzle(seed, 8, False))
    yield "sequence", partial(induct.solve, workloads.sequence(seed, 200, False))
    yield "integers", partial(induct.search, workloads.integers(seed, 5000, False))
    yield "words", partial(induct.search, workloads.words(seed, 50, False), "bits")
    yield "strings", partial(induct.search, workloads.texts(seed, 50, False, 70))
    yield "lists", partial(induct.search, workloads.lists(seed, 50, False, 70))
    yield "a loss", partial(induct.search, workloads.integers(seed, 50, False), loss="absolute")
    yield "law", partial(induct.fit, *workloads.law(seed, 1000, solvable=False))
    yield "large law", partial(induct.fit, *workloads.law(seed, 300_000, 30, solvable=False))
    yield "classes", partial(induct.classify, *workloads.classes(seed, 100_000, 200))
    yield "reward", partial(induct.maximise, lambda f: -abs(f(0.3) - 7), enough=1)


def growing(seed):
    yield "examples of a puzzle", 100, lambda n: partial(induct.solve, workloads.puzzle(seed, n))
    yield "terms", 100, lambda n: partial(induct.solve, workloads.sequence(seed, n))
    yield "examples of strings", 100, lambda n: partial(induct.search, workloads.texts(seed, n))
    yield "length of words", 20, lambda n: partial(induct.search, workloads.texts(seed, 5, length=n))
    yield "length of lists", 10, lambda n: partial(induct.search, workloads.lists(seed, 8, length=n))
    yield "rows of a law", 10_000, lambda n: partial(induct.fit, *workloads.law(seed, n))
    yield "columns of a law", 10, lambda n: partial(induct.fit, *workloads.law(seed, 1000, n))
    yield "rows of classes", 1000, lambda n: partial(induct.classify, *workloads.classes(seed, n))
    yield "columns of classes", 10, lambda n: partial(induct.classify, *workloads.classes(seed, 1000, n))


def until_shown(search, **limits):
    start = time.perf_counter()
    str(search(**limits))
    return time.perf_counter() - start


def report(seed=0):
    until_shown(partial(induct.solve, "1*2=3, 2*2=4, 5*7=12"))
    print("| Search | Given 0.5 s | Given 4 s | After Ctrl-C at 0.7 s | At 2.5 s |\n|---|---|---|---|---|")
    for label, search in endless(seed):
        times = [until_shown(search, seconds=seconds) for seconds in (0.5, 4)]
        for delay in (0.7, 2.5):
            (timer := threading.Timer(delay, _thread.interrupt_main)).start()
            start = time.perf_counter()
            try:
                until_shown(search)
                timer.cancel()
            except KeyboardInterrupt:  # it came while the input was being read
                pass
            times.append(max(0, time.perf_counter() - start - delay))
        print("|", " | ".join([label, *(f"{t:.2f}" for t in times)]), "|", flush=True)

    print("\n| Ten times the | From | Seconds | Megabytes reserved |\n|---|---|---|---|")
    for label, usual, make in growing(seed):
        times, peaks = [], []
        for search in map(make, (usual, 10 * usual)):
            times.append(f"{until_shown(search):.2f}")
            tracemalloc.start()
            search()
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 2**20:.0f}")
            tracemalloc.stop()
        print(f"| {label} | {usual:,} | {' to '.join(times)} | {' to '.join(peaks)} |", flush=True)


if __name__ == "__main__":
    report()
