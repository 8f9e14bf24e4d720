"""Reads units as people write them, through Pint."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from induct.errors import InputError, excerpt, needs_extra
from induct.language.types import NUMBER, Floats
from induct.measurements import Measurements
from induct.names import find_column, stem

Powers = list[dict[str, float]]
Units = Mapping[str, str] | Sequence[str] | str

# Where Pint's first meaning is not the usual one: to it AU is absorbance, Nm a count of yarn, and Pas pascals.
_USUAL = {
    "AU": "au",
    "Pas": "(Pa*s)",
    "kmh": "(km/h)",
    "pH": "dimensionless",
    "Ohm": "ohm",
    "Kg": "kg",
    "Km": "km",
}
_NEWTON_METRE = re.compile(r"([kMm]?N)(c?m|mm|s|ms)|(J)(s)")
# These are a temperature or an electrical unit, as the column's name says.
_TWOFOLD = {"C": ("degC", "coulomb"), "F": ("degF", "farad")}
_THERMAL, _ELECTRICAL = (
    re.compile(r"(?i:temp|°)|^[Tt](?![a-z])"),
    re.compile(r"(?i:charge|capac)|^[QqC](?![a-z])"),
)
_WORD = re.compile(r"(°?[^\W\d]+)(-?\d(?![\d.]))?")
# Pint evaluates powers, so a unit may have only small, plain ones.
_EXPONENT = re.compile(r"(?:\^|\*\*)\s*(?:-?\d(?:\.\d+)?|\(-?\d(?:[./]\d)?\))(?!\s*(?:[\d^]|\*\*))")


@cache
def _registry() -> Any:
    with needs_extra("units"):
        import pint
    return pint.UnitRegistry()


def with_units(data: Measurements, units: Units) -> tuple[Measurements, Powers, Powers]:
    """`units` maps names to units, or lists them with the target's last, or is "header".

    Also gives each quantity's powers of the base dimensions, and of the user's own units.
    """
    numeric = [v for v in data.inputs if v.type == NUMBER]
    names, in_table = (
        [*(v.name for v in numeric), data.target],
        [*(v.source.unit for v in numeric), data.unit],
    )
    if isinstance(units, str) and units != "header":
        raise InputError(f'units must map names to units, or be "header", not {excerpt(units)}')
    if isinstance(units, Mapping):
        texts = {i: unit for i, unit in enumerate(in_table) if unit}
        texts |= {find_column(name, names): str(unit) for name, unit in units.items()}
    else:
        texts = dict(enumerate(in_table if isinstance(units, str) else map(str, units)))
    if missing := [name for i, name in enumerate(names) if i not in texts]:
        raise InputError(f"{excerpt(missing[0])} has no unit; give 1 for a pure number")
    read = [read_unit(texts[i], name) for i, name in enumerate(names)]
    note = ", ".join(
        f"{stem(name)} in {str(unit).replace('_', ' ')}" for name, unit in zip(names, read, strict=True)
    )
    inputs = tuple(
        v
        if v.source.origin or v.type != NUMBER
        else replace(v, source=replace(v.source, unit=texts[v.index]))
        for v in data.inputs
    )
    registry = _registry()
    own = [{registry.get_symbol(n): power for n, power in registry.Quantity(1, u).unit_items()} for u in read]
    powers = [dict(unit.dimensionality) for unit in read]
    return replace(data, inputs=inputs, notes=(*data.notes, f"Units: {note}.")), powers, own


def read_unit(text: str, column: str) -> Any:
    def spelt(word: re.Match[str]) -> str:
        name = _USUAL.get(word[1], word[1])
        if name in _TWOFOLD:
            if not (_THERMAL.search(stem(column)) or _ELECTRICAL.search(stem(column))):
                raise InputError(
                    f"the {name} of {excerpt(column)} could be {' or '.join(_TWOFOLD[name])}; write which"
                )
            name = _TWOFOLD[name][not _THERMAL.search(stem(column))]
        elif parts := _NEWTON_METRE.fullmatch(name):
            name = f"({'*'.join(filter(None, parts.groups())).replace('*ms', '*m*s')})"
        return name + f"**{word[2]}" * bool(word[2])

    registry = _registry()
    plain = unicodedata.normalize("NFKC", text.strip().replace("º", "°")).replace("−", "-")
    plain = re.sub(r"(?:deg(?:rees?)?\.?|°) ?([CF])\b", r"deg\1", plain)
    plain = _WORD.sub(spelt, "" if plain in ("1", "-") else plain[:101])
    try:
        if len(text) > 100 or re.search(r"\^|\*\*", _EXPONENT.sub("", plain)):
            raise ValueError
        return registry.parse_units(plain)
    except Exception:  # Pint's parser raises many kinds
        raise InputError(
            f"{excerpt(text)}, given for {excerpt(column)}, is not a unit that Pint knows"
        ) from None


def converted(numbers: Floats, given: str, wanted: str, column: str) -> Floats:
    registry = _registry()
    try:
        return registry.Quantity(numbers, read_unit(given, column)).m_as(read_unit(wanted, column))
    except (InputError, TypeError):  # Pint's DimensionalityError is a TypeError
        if given.isupper() and given == wanted.upper():
            return numbers
        raise InputError(
            f"{excerpt(column)} is in {given}, which does not convert to the program's {wanted}"
        ) from None
