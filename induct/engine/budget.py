"""The limits of one search, and the events it reports."""

import os
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, TypeVar, cast

from induct.errors import InputError, excerpt

Reason = Literal["solved", "exhausted", "time", "size", "memory", "interrupted"]
Unit = TypeVar("Unit")
Outcome = TypeVar("Outcome")


class Stopped(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason: Reason = reason


@dataclass(frozen=True)
class Progress:
    seconds: float
    size: int
    candidates: int
    best: str | None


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
        self.candidates = 0
        self.describe: Callable[[], tuple[int, str | None]] = lambda: (0, None)
        self._started = self._reported = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._started

    def check(self) -> None:
        """Called between units of work."""
        now = time.perf_counter()
        if now - self._started > self.seconds:
            raise Stopped("time")
        if self.progress and now - self._reported > 0.25:
            self._reported = now
            size, best = self.describe()
            self.progress(Progress(now - self._started, size, self.candidates, best))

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
