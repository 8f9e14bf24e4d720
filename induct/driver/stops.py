"""Why a search ends."""

from dataclasses import dataclass
from typing import Literal

Reason = Literal["solved", "exhausted", "time", "size", "memory", "interrupted"]


class Stopped(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason: Reason = reason


@dataclass(frozen=True)
class Stop:
    reason: Reason
    complete_size: int  # every program up to this size, with the grammar's listed constants, was tried
    candidates: int
    seconds: float
    position: int = 0  # the sizes or the rounds that were done, for a search that goes on from this one
