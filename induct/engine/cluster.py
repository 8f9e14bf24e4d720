"""Runs units on a Dask cluster. Every input is a task, so the scheduler can make again what a worker loses."""

import ctypes
import os
import pickle
import platform
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from induct.engine.budget import Budget, Stopped
from induct.errors import InputError, needs_extra

_IN_FLIGHT = 3  # for each of the cluster's threads
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # as malloc.h numbers them


def connect(address: str) -> Any:
    with needs_extra("cluster"):
        from distributed import Client

    try:
        return Client(address, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def shipped(budget: Budget, value: object) -> Any:
    """A future that stands for the value in any unit, and that each worker fetches once."""
    with _while_it_lasts():
        return budget.client.submit(pickle.loads, _packed(value), pure=False)


def in_order(budget: Budget, work: Callable[..., Any], jobs: Iterable[object], *shared: Any) -> Iterator[Any]:
    """`work(*shared, job)` for each job."""
    running: deque[Any] = deque()
    with _while_it_lasts():
        threads = max(1, sum(budget.client.nthreads().values()))  # a worker that died may be on its way back
        for job in jobs:
            budget.check()
            running.append(budget.client.submit(_unpacked, work, _packed(job), *shared, pure=False))
            if len(running) > _IN_FLIGHT * threads:
                yield _outcome(running.popleft(), budget)
        while running:
            yield _outcome(running.popleft(), budget)


def _outcome(future: Any, budget: Budget) -> Any:
    # A timeout on `result` would also break off the transfer.
    while not future.done():
        budget.check()
        time.sleep(0.002)
    return future.result()


@contextmanager
def _while_it_lasts() -> Iterator[None]:
    """Where the scheduler goes, or every worker dies of one task, the search ends with its best so far."""
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        yield
    except (KilledWorker, ClosedClientError, CancelledError, OSError):
        raise Stopped("interrupted") from None


def _packed(value: object) -> bytes:
    """As bytes, so that Dask does not search its parts for futures."""
    import cloudpickle

    return cloudpickle.dumps(value)


def _unpacked(work: Callable[..., Any], job: bytes, *shared: Any) -> Any:
    with _memory_kept():
        return work(*shared, pickle.loads(job))


@contextmanager
def _memory_kept() -> Iterator[None]:
    """Dask has glibc hand back every freed array at once, and the page faults make a unit three times slower."""
    usual = os.environ.get("MALLOC_TRIM_THRESHOLD_", "")
    if not usual.isdecimal() or platform.libc_ver()[0] != "glibc":
        yield
        return
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_TRIM_THRESHOLD, 2**27), mallopt(_MMAP_THRESHOLD, 2**25)
    try:
        yield
    finally:
        mallopt(_TRIM_THRESHOLD, int(usual)), mallopt(_MMAP_THRESHOLD, 2**17)
