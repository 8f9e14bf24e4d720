"""The limits of one search, and the events it reports."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypedDict, cast

from induct.driver import machine
from induct.driver.executor import Executor
from induct.driver.stops import Stopped
from induct.errors import InputError, excerpt
from induct.language.program import Program
from induct.language.terms import Term

_LEAST_MEMORY = 2**20
_THREAD_ADDRESSES = 80 * 2**20  # its stack, its arena in glibc's malloc, and the block that it works on
_SECONDS_BETWEEN_EVENTS = 0.25


@dataclass(frozen=True)
class WarmStart:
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
        if not isinstance(cast(object, seconds), Real) or not seconds > 0:
            raise InputError(f"seconds must be a positive number, not {excerpt(seconds)}")
        for name, value, least in (("threads", threads, 1), ("max_size", max_size, 1), ("seed", seed, 0)):
            if value is not None and (not isinstance(cast(object, value), Integral) or value < least):
                raise InputError(f"{name} must be a whole number of at least {least}, not {excerpt(value)}")
        if progress is not None and not callable(progress):
            raise InputError(f"progress must be a function, not {excerpt(progress)}")
        self.seconds, self.seed, self.progress = float(seconds), seed or 0, progress
        # Of a limited address space, threads may take a quarter and tables a half.
        self.address_space = machine.free_address_space()
        threads = int(max(1, min(threads or 64, machine.cores(), self.address_space / 4 / _THREAD_ADDRESSES)))
        self.executor = Executor(threads, client)
        self.memory = int(max(_LEAST_MEMORY, min(_bytes(memory), self.address_space / 2)))
        self.max_size = max_size or 10**6
        self.candidates, self._allowed = 0, self.seconds
        self.is_hasty = False  # whether someone waits at a prompt, and would rather ask for more
        self._state: Callable[[], Progress] | None = None
        self._started = self._reported = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    def restart(self, seconds: float | None = None) -> None:
        """For a search that answers several questions, each within the limit."""
        self._started, self.seconds = time.perf_counter(), seconds or self._allowed
        self.executor.owner = threading.get_ident()

    def without_counting(self, work: Callable[[], None]) -> None:
        """For compiling a kernel, which only the first search has to wait for."""
        before = self.elapsed
        work()
        self._started += self.elapsed - before

    @contextmanager
    def watching(self, state: Callable[[], Progress], keep: float) -> Iterator[None]:
        """While a search runs: its events come from `state`, and that many seconds are kept for afterwards."""
        seconds, self._state = self.seconds, state
        self.seconds -= keep
        try:
            yield
        finally:
            self.seconds, self._state = seconds, None

    def check(self) -> None:
        """Called between units of work."""
        now = time.perf_counter()
        if now - self._started > self.seconds:
            raise Stopped("time")
        if self.executor.is_cancelled:
            raise Stopped("interrupted")
        if self.progress and self._state and now - self._reported > _SECONDS_BETWEEN_EVENTS:
            if threading.get_ident() == self.executor.owner:
                self._reported = now
                self.progress(self._state())


def _bytes(memory: int | str) -> int:
    written = re.fullmatch(r"(\d+(?:\.\d*)?(?:e\+?\d\d?)?) *([kmgt]?)i?b?", str(memory).strip().lower())
    amount = int(float(written[1]) * 1024 ** " kmgt".index(written[2] or " ")) if written else 0
    if amount < _LEAST_MEMORY:
        raise InputError(
            f"memory must be at least a megabyte, in bytes or as in '500MB', not {excerpt(memory)}"
        )
    return amount
