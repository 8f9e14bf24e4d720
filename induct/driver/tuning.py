"""The form of a task's tuned numbers: each has a name, a reason, and a value that switches it off."""

from dataclasses import dataclass, field, fields, replace
from typing import ClassVar, Self, TypeVar

Number = TypeVar("Number")


def tuned(default: Number, off: Number, why: str) -> Number:
    return field(default=default, metadata={"off": off, "why": why})


@dataclass(frozen=True)
class Tuning:
    switches: ClassVar[tuple[str, ...]] = ()  # the strategies, and the parts of them, that can be left out
    without: frozenset[str] = frozenset()

    def ablations(self) -> dict[str, Self]:
        """By its name, this tuning with each strategy or number switched off."""
        numbers = {f.name: f.metadata["off"] for f in fields(self) if f.metadata}
        return {name: replace(self, without=self.without | {name}) for name in self.switches} | {
            name: replace(self, **{name: off}) for name, off in numbers.items()
        }
