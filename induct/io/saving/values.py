"""Values as JSON. One that JSON lacks becomes an object whose only key names its kind."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.types import MOST_BITS, Value, read_number, write_number


def value_json(value: Value) -> Any:
    if isinstance(value, np.generic):
        return value_json(value.item())
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is list:
        return list(map(value_json, value))
    if type(value) is Fraction:
        return {"fraction": write_number(value)}
    if type(value) is complex:
        return {"complex": value_json([value.real, value.imag])}
    if type(value) in (tuple, frozenset):
        return {type(value).__name__: value_json(list(value))}
    raise InputError(f"{excerpt(value)} cannot be saved, since JSON has nothing like it")


def read_value(data: Any) -> Value:
    match data:
        case list():
            return list(map(read_value, data))
        case {"float": str(text)}:
            return float(text)
        case {"fraction": str(text)}:
            return read_number(text)
        case {"complex": list(parts)}:
            return complex(*read_value(parts))
        case {"tuple": list(items)}:
            return tuple(read_value(items))
        case {"frozenset": list(items)}:
            return frozenset(read_value(items))
    if isinstance(data, dict) or (isinstance(data, int) and data.bit_length() > MOST_BITS):
        raise InputError("a value is malformed or too long")
    return data
