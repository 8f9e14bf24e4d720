"""A fixed amount of work on one thread, on two, and on two Dask workers."""

import time
from functools import partial

import dask
import numpy as np
import workloads
from distributed import Client, LocalCluster, get_task_stream
from enumeration import GRAMMAR

import induct
from induct.driver import executor


def fixed_work(seed):
    noise = workloads.integers(seed, 8, False)
    yield "`+ - *` to size 13", partial(induct.search, noise, GRAMMAR, max_size=13, seconds=100)
    yield "`arithmetic` to size 11", partial(induct.search, noise, max_size=11, seconds=30)
    yield (
        "`bits` to size 12",
        partial(induct.search, workloads.words(seed, 10, False), "bits", max_size=12, seconds=30),
    )
    yield "a noisy law", partial(induct.fit, *workloads.law(seed, 1000, noise=0.1), seconds=100)


def timed(search, **options):
    start = time.perf_counter()
    result = search(**options)
    return time.perf_counter() - start, (list(map(str, result.programs)), result.stop.candidates)


def report(seed=0):
    induct.solve("1*2=3, 2*2=4")
    print("| Work | One thread, seconds | Two threads | Same result |\n|---|---|---|---|")
    for label, search in fixed_work(seed):
        (one, expected), (two, found) = (timed(search, threads=threads) for threads in (1, 2))
        print(
            f"| {label} | {one:.1f} | {one / two:.2f}x | {'yes' if found == expected else 'NO'} |", flush=True
        )

    sent, packed = [], executor._packed
    executor._packed = lambda value: sent.append(len(data := packed(value))) or data
    searches = {
        "`+ - *` to size 13 in 300 MB": partial(
            induct.search,
            workloads.integers(seed, 8, False),
            GRAMMAR,
            max_size=13,
            seconds=60,
            memory="300MB",
        ),
        "a hard law": partial(induct.fit, *workloads.law(seed, 300, noise=0.02, solvable=False), seconds=300),
    }
    print(
        "\n| Work | One thread | Two workers | Same result | Local | Tasks | Each takes | Gets | All sent | Returns |"
    )
    print("|---" * 10 + "|")
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}),
        LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as workers,
        Client(workers) as client,
    ):
        for label, search in searches.items():
            sent.clear()
            alone, expected = timed(search, threads=1)
            with get_task_stream(client) as stream:
                before = time.process_time()
                spread, found = timed(search, threads=1, client=client)
                local = time.process_time() - before  # with the scheduler's
            tasks = [task for task in stream.data if "unpacked" in task["key"]]
            each = np.median(
                [task["startstops"][-1]["stop"] - task["startstops"][-1]["start"] for task in tasks]
            )
            print(
                f"| {label} | {alone:.1f} s | {alone / spread:.2f}x | {'yes' if found == expected else 'NO'} |",
                f"{local:.1f} s | {len(tasks)} |",
                f"{each:.2f} s | {np.median(sent) / 1e3:.2g} kB | {sum(sent) / 1e6:.2g} MB |",
                f"{np.mean([task['nbytes'] for task in tasks]) / 1e3:.0f} kB |",
                flush=True,
            )


if __name__ == "__main__":
    report()
