"""What the rules of sequences need besides arithmetic: any earlier term, sums, and the parts of a fraction."""

from collections.abc import Sequence
from typing import Any

from induct.language.library.loops import Body
from induct.language.library.scripted import scripted
from induct.language.operators import Operator
from induct.language.types import BOOL, LIST, NUMBER, Value

_MOST_ADDENDS = 5000
_ROW = "(math.isqrt(8 * {0} + 1) - 1) // 2"  # of a triangle that is read by rows, all counted from 0


def power_coefficient(terms: Sequence[Any], power: int, n: int) -> Any:
    series = [1] + [0] * n
    for _ in range(power):
        series = [sum(a * b for a, b in zip(series[k::-1], terms, strict=False)) for k in range(n + 1)]
    return series[n] if n >= 0 else 0


def only_if(holds: bool, value: Any) -> Any:
    if not holds:
        raise ValueError("the rule leaves this term free")
    return value


def _summed(name: str, only_divisors: bool) -> Operator:
    def total(body: Body, n: int) -> Value:
        addends = (body(None, None, x) for x in range(1, n + 1) if not (only_divisors and n % x))
        return sum(addends) if n <= _MOST_ADDENDS else None

    python = f"(lambda m: sum({{0}} for x in range(1, m + 1){' if m % x == 0' * only_divisors}))({{1}})"
    return Operator(name, (NUMBER, NUMBER), NUMBER, total, role="loop", python=python)


OPERATORS = (
    scripted("term", (LIST, NUMBER), NUMBER, "{0}[{1}]", "{1} >= 0"),
    *(scripted(part, (NUMBER,), NUMBER, f"{{0}}.{part}") for part in ("numerator", "denominator")),
    *(
        scripted(name, (NUMBER,), NUMBER, python, needs=("natural",), domain=lambda n: n >= 0)
        for name, python in (("triangle_row", _ROW), ("triangle_place", f"{{0}} - math.comb({_ROW} + 1, 2)"))
    ),
    Operator(
        "power_coefficient", (LIST, NUMBER, NUMBER), NUMBER,
        lambda terms, power, n: power_coefficient(terms, power, n) if max(100 * power, n) <= 500 else None,
        python="power_coefficient({0}, {1}, {2})", helpers=(power_coefficient,),
    ),
    Operator("only_if", (BOOL, NUMBER), NUMBER, only_if, written_order=(1, 0)),
    _summed("sum_up_to", False),
    _summed("sum_over_divisors", True),
)  # fmt: skip
