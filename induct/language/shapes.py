"""The shape of a real function: what a search may assume of it without calling it."""

import math
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Shape:
    """Each field narrows a search or shortens a formula. The default claims nothing."""

    parity: Literal["even", "odd"] | None = None
    period: float | None = None
    saturates: bool = False  # it levels off, on one side at least
    is_positive: bool = False  # or at least never negative
    domain: tuple[float, float] = (-math.inf, math.inf)  # where it is defined, without a gap
    poles: Any = None  # the operator whose zeros they are
    keeps_units: bool = False  # its operands and its value have the same; otherwise they have none
    ignores_scale: bool = False  # f(c·x) is f(x) for any positive c, so its operand may have units

    @property
    def is_known(self) -> bool:
        return self != Shape()

    @property
    def may_be_wave(self) -> bool:
        return bool(self.period and not self.poles) or not self.is_known
