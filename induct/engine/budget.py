"""The limits of one search, and the events it reports."""

import gc
import re
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Literal, TypedDict, TypeVar, cast

import numpy as np

from induct.engine import machine
from induct.errors import InputError, excerpt
from induct.language.grammar import Space
from induct.language.program import Program
from induct.language.terms import Term

Reason = Literal["solved", "exhausted", "time", "size", "memory", "interrupted"]
Unit = TypeVar("Unit")
Outcome = TypeVar("Outcome")

_LEAST_MEMORY = 2**20
_THREAD_ADDRESSES = 80 * 2**20  # its stack, its arena in glibc's malloc, and the block that it works on
_is_a_step = ContextVar("is_a_step", default=False)


class Stopped(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason: Reason = reason


# What ends a search with its best so far; `Budget.reason_for` names each.
STOPS = (Stopped, KeyboardInterrupt, MemoryError)


@contextmanager
def searches_as_steps() -> Iterator[None]:
    """Searches in here serve a larger job, so they pass Ctrl-C on to it, and do not return their best."""
    token = _is_a_step.set(True)
    try:
        yield
    finally:
        _is_a_step.reset(token)


@dataclass(frozen=True)
class Standing:
    """Where a search has got to, and so where another can go on from."""

    terms: tuple[Term, ...] = ()  # the best first
    position: int = 0  # the sizes or the rounds that are done


@dataclass(frozen=True)
class Progress:
    seconds: float
    candidates: int
    leaders: tuple[Program, ...]  # the best first
    position: int

    @property
    def best(self) -> str | None:
        return str(self.leaders[0]) if self.leaders else None

    @property
    def size(self) -> int:
        """Of the programs that are being tried, or of the best law."""
        return self.leaders[0].size if self.leaders and self.leaders[0].in_floats else self.position + 1


class Limits(TypedDict, total=False):
    """The options of every search; `Budget` has their defaults."""

    seconds: float
    threads: int | None
    max_size: int | None
    memory: int | str
    seed: int
    progress: Callable[[Progress], None] | None
    client: Any  # of a Dask cluster


class Budget:
    def __init__(
        self,
        seconds: float = 10,
        threads: int | None = None,
        max_size: int | None = None,
        memory: int | str = "2GB",
        seed: int = 0,
        progress: Callable[[Progress], None] | None = None,
        client: Any = None,
    ) -> None:
        if client is not None and not hasattr(client, "nthreads"):
            raise InputError(f"client must be a dask.distributed.Client, not {excerpt(client)}")
        if client is not None and not client.nthreads():
            raise InputError("the cluster has no worker; start some with `dask worker ADDRESS`")
        if not isinstance(cast(object, seconds), Real) or not seconds > 0:
            raise InputError(f"seconds must be a positive number, not {excerpt(seconds)}")
        for name, value, least in (("threads", threads, 1), ("max_size", max_size, 1), ("seed", seed, 0)):
            if value is not None and (not isinstance(cast(object, value), Integral) or value < least):
                raise InputError(f"{name} must be a whole number of at least {least}, not {excerpt(value)}")
        self.seconds, self.seed, self.progress = float(seconds), seed or 0, progress
        # Of a limited address space, threads may take a quarter and tables a half.
        self.address_space = machine.free_address_space()
        self.threads = int(
            max(1, min(threads or 64, machine.cores(), self.address_space / 4 / _THREAD_ADDRESSES))
        )
        self.memory = int(max(_LEAST_MEMORY, min(_bytes(memory), self.address_space / 2)))
        self.client, self._is_cancelled = client, False
        self.max_size = max_size or 10**6
        self.candidates, self._allowed = 0, self.seconds
        self.is_hasty = False  # whether someone waits at a prompt, and would rather ask for more
        self._leaders: Callable[[], tuple[tuple[Program, ...], int]] = lambda: ((), 0)
        self._owner = threading.get_ident()
        self._started = self._reported = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    def restart(self, seconds: float | None = None) -> None:
        """For a search that answers several questions, each within the limit."""
        self._started, self.seconds = time.perf_counter(), seconds or self._allowed
        self._owner = threading.get_ident()

    def follow(self, space: Space, standing: Callable[[], Standing], in_floats: bool = False) -> None:
        """Says where the events get the state of the search from."""

        def leaders() -> tuple[tuple[Program, ...], int]:
            now = standing()
            return tuple(Program(term, space, in_floats=in_floats) for term in now.terms), now.position

        self._leaders = leaders

    def release(self) -> None:
        """Lets go of the search, so that its tables and threads are freed at once, not at the next collection."""
        self._leaders = lambda: ((), 0)

    def check(self) -> None:
        """Called between units of work."""
        now = time.perf_counter()
        if now - self._started > self.seconds:
            raise Stopped("time")
        if self._is_cancelled:
            raise Stopped("interrupted")
        if self.progress and now - self._reported > 0.25 and threading.get_ident() == self._owner:
            self._reported = now
            self.progress(Progress(now - self._started, self.candidates, *self._leaders()))

    def reason_for(self, stop: BaseException) -> Reason:
        """For one of `STOPS`."""
        if isinstance(stop, Stopped):
            return stop.reason
        if isinstance(stop, MemoryError):
            # The tables must go, to make room for the result.
            traceback.clear_frames(stop.__traceback__)
            gc.collect()
            return "memory"
        if _is_a_step.get():
            raise stop
        return "interrupted"

    @property
    def has_threads(self) -> bool:
        """A unit that runs on one of them has none of its own."""
        return self.threads > 1 and threading.get_ident() == self._owner

    def map(
        self,
        work: Callable[[Unit], Outcome],
        units: Iterable[Unit],
        on_threads: Callable[[Unit], bool],
    ) -> Iterator[Outcome]:
        """Does the units and yields their outcomes in order, with a check of the limits before each."""
        running: deque[Future[Outcome]] = deque()
        try:
            for unit in units:
                self.check()
                if self.has_threads and on_threads(unit):
                    running.append(self._submit(work, unit))
                    if len(running) > 2 * self.threads:
                        yield self._next(running)
                    continue
                while running:
                    yield self._next(running)
                yield work(unit)
            while running:
                yield self._next(running)
        finally:
            if running:
                self._is_cancelled = True
                wait([future for future in running if not future.cancel()])
                self._is_cancelled = False

    def each(self, work: Callable[[Unit], Outcome], units: Sequence[Unit]) -> list[Outcome]:
        """For very short units, which must all be done: this thread and the others take them in turn."""
        outcomes: dict[int, Outcome] = {}
        queue = iter(list(enumerate(units)))

        def take() -> None:
            for number, unit in queue:
                outcomes[number] = work(unit)

        helpers = [self._submit(take) for _ in range(min(self.threads, len(units)) - 1) if self.has_threads]
        try:
            take()
        finally:
            for helper in helpers:
                helper.result()
        return [outcomes[number] for number in range(len(units))]

    def _submit(self, work: Callable[..., Outcome], *arguments: Any) -> Future[Outcome]:
        try:
            return self._pool.submit(work, *arguments)
        except RuntimeError as error:  # there is no room for another thread's stack
            raise MemoryError from error

    def _next(self, running: deque[Future[Outcome]]) -> Outcome:
        while not wait([running[0]], 0.05).done:
            self.check()
        return running.popleft().result()

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        """Its threads end when the budget is collected."""
        return ThreadPoolExecutor(self.threads, "induct", np.seterr, ("ignore",))


def _bytes(memory: int | str) -> int:
    written = re.fullmatch(r"(\d+(?:\.\d*)?(?:e\+?\d\d?)?) *([kmgt]?)i?b?", str(memory).strip().lower())
    amount = int(float(written[1]) * 1024 ** " kmgt".index(written[2] or " ")) if written else 0
    if amount < _LEAST_MEMORY:
        raise InputError(
            f"memory must be at least a megabyte, in bytes or as in '500MB', not {excerpt(memory)}"
        )
    return amount
