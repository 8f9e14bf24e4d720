"""The limits of one search, and the events it reports."""

import os
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, TypedDict, TypeVar, cast

from induct.errors import InputError, excerpt
from induct.language.grammar import Space
from induct.language.program import Program
from induct.language.terms import Term

Reason = Literal["solved", "exhausted", "time", "size", "memory", "interrupted"]
Unit = TypeVar("Unit")
Outcome = TypeVar("Outcome")


class Stopped(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason: Reason = reason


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


class Budget:
    def __init__(
        self,
        seconds: float = 10,
        threads: int | None = None,
        max_size: int | None = None,
        memory: int | str = "2GB",
        seed: int = 0,
        progress: Callable[[Progress], None] | None = None,
    ) -> None:
        if not isinstance(cast(object, seconds), Real) or not seconds > 0:
            raise InputError(f"seconds must be a positive number, not {excerpt(seconds)}")
        for name, value, least in (("threads", threads, 1), ("max_size", max_size, 1), ("seed", seed, 0)):
            if value is not None and (not isinstance(cast(object, value), Integral) or value < least):
                raise InputError(f"{name} must be a whole number of at least {least}, not {excerpt(value)}")
        self.seconds, self.seed, self.progress = float(seconds), seed or 0, progress
        self.threads = min(threads or 64, os.cpu_count() or 1)
        self.max_size = max_size or 10**6
        self.memory = _bytes(memory)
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

    def check(self) -> None:
        """Called between units of work."""
        now = time.perf_counter()
        if now - self._started > self.seconds:
            raise Stopped("time")
        if self.progress and now - self._reported > 0.25 and threading.get_ident() == self._owner:
            self._reported = now
            self.progress(Progress(now - self._started, self.candidates, *self._leaders()))

    def map(
        self, work: Callable[[Unit], Outcome], units: Iterable[Unit], large: bool = True
    ) -> Iterator[Outcome]:
        """Does the units, on several threads if the job is large, and yields their outcomes in order."""
        if self.threads == 1 or not large:
            for unit in units:
                self.check()
                yield work(unit)
            return
        with ThreadPoolExecutor(self.threads) as pool:
            running: deque[Future[Outcome]] = deque()
            for unit in units:
                self.check()
                running.append(pool.submit(work, unit))
                if len(running) > self.threads:
                    yield running.popleft().result()
            for future in running:
                yield future.result()


def _bytes(memory: int | str) -> int:
    written = re.fullmatch(r"(\d+(?:\.\d*)?(?:e\+?\d\d?)?) *([kmgt]?)i?b?", str(memory).strip().lower())
    amount = int(float(written[1]) * 1024 ** " kmgt".index(written[2] or " ")) if written else 0
    if amount < 2**20:
        raise InputError(
            f"memory must be at least a megabyte, in bytes or as in '500MB', not {excerpt(memory)}"
        )
    return amount
