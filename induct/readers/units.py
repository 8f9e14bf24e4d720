"""Reads units through Pint."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from induct.errors import InputError, excerpt, needs_extra
from induct.laws.units import Dimensions
from induct.measurements import Measurements
from induct.readers.tables import find_column, unit_in

Units = Mapping[str, str] | Sequence[str] | str

# Pint evaluates powers, so a unit may have only small, plain ones.
_EXPONENT = re.compile(r"(?:\^|\*\*)\s*(?:-?\d(?:\.\d+)?|\(-?\d(?:[./]\d)?\))(?!\s*(?:[\d^]|\*\*))")


@cache
def _registry() -> Any:
    with needs_extra("units"):
        import pint
    return pint.UnitRegistry()


def read_dimensions(units: Units, data: Measurements) -> Dimensions:
    """`units` maps names to units, or lists them with the target's last, or is "header"."""
    names = [*data.names, data.target]
    if isinstance(units, str):
        if units != "header":
            raise InputError(f'units must map names to units, or be "header", not {excerpt(units)}')
        units = [unit_in(name) for name in names]
    texts = (
        {find_column(n, names): unit for n, unit in units.items()}
        if isinstance(units, Mapping)
        else dict(enumerate(units))
    )
    if missing := [name for i, name in enumerate(names) if i not in texts]:
        raise InputError(f"{excerpt(missing[0])} has no unit; give 1 for a pure number")
    powers = [_dimensionality(str(texts[i]), name) for i, name in enumerate(names)]
    bases = sorted({base for power in powers for base in power}) or ["[length]"]
    matrix = np.array([[float(power.get(base, 0)) for base in bases] for power in powers])
    return Dimensions(matrix[:-1], matrix[-1], tuple(base.strip("[]") for base in bases))


def _dimensionality(text: str, column: str) -> dict[str, float]:
    registry = _registry()
    try:
        if len(text) > 100 or re.search(r"\^|\*\*|[⁰¹²³⁴-⁹]{2}", _EXPONENT.sub("", text)):
            raise ValueError
        return dict(
            registry.parse_units(text.strip() if text.strip() not in ("1", "-") else "").dimensionality
        )
    except Exception:  # Pint's parser raises many kinds
        raise InputError(
            f"{excerpt(text)}, given for {excerpt(column)}, is not a unit that Pint knows"
        ) from None
