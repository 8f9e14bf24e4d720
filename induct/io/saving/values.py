"""Values as JSON. One that JSON lacks becomes an object whose only key names its kind."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.types import MOST_BITS, Type, Value, read_number, type_of, write_number
from induct.language.values import value_type

# Other forms of numbers and lists than JSON's own.
_FORMS: dict[str, Callable[[Any], Value]] = {"float": float, "fraction": read_number, "tuple": tuple}


def value_json(value: Value) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value_json(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is list:
        return list(map(value_json, value))
    if type(value) is Fraction:
        return {"fraction": write_number(value)}
    if type(value) is tuple:
        return {"tuple": value_json(list(value))}
    if (record := value_type(type_of(value))).to_json:
        return {record.type.name: value_json(record.to_json(value))}
    raise InputError(f"{excerpt(value)} cannot be saved, since JSON has nothing like it")


def read_value(data: Any) -> Value:
    if isinstance(data, list):
        return list(map(read_value, data))
    if isinstance(data, dict) and len(data) == 1:
        [(kind, parts)] = data.items()
        if read := _FORMS.get(kind) or value_type(Type(kind)).from_json:
            return read(read_value(parts))
        raise InputError(f"a value is of the unknown type {excerpt(kind)}")
    if isinstance(data, dict) or (isinstance(data, int) and data.bit_length() > MOST_BITS):
        raise InputError("a value is malformed or too long")
    return data
