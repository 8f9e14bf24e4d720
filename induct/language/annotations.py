"""What a user's annotation says: the type of a value, and the form in which their function wants it."""

import typing
from collections import abc
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from induct.language.types import BOOL, DICT, LIST, NUMBER, SET, TEXT, Type, Value, thawed

_TYPES: dict[Any, Type] = {
    **dict.fromkeys([int, float, Fraction], NUMBER),
    **dict.fromkeys([list, tuple, abc.Sequence, abc.Iterable, np.ndarray], LIST),
    **dict.fromkeys([dict, abc.Mapping], DICT),
    bool: BOOL,
    str: TEXT,
    set: SET,
}


def parts_of(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """Its class and that one's arguments: list and (int,) for list[int], as for list[int] | None."""
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hasattr(origin, "__value__"):  # an alias from a type statement
        kind, own = parts_of(origin.__value__)
        return kind, arguments or own
    if len(arguments) == 2 and type(None) in arguments and origin not in _TYPES:
        return parts_of(arguments[arguments[0] is type(None)])
    return dict if typing.is_typeddict(hint) else origin, arguments


def annotated_type(hint: Any) -> Type:
    kind = parts_of(hint)[0]
    return _TYPES.get(kind) or Type(getattr(kind, "__name__", str(kind)))


def converter(hint: Any) -> Callable[[Value], Value]:
    """Turns an engine's value into that form. A list, a dict or an array is a copy, which may be changed."""
    kind, arguments = parts_of(hint)
    if kind is np.ndarray:
        return lambda value: as_array(value, element_type(hint))
    parts = [converter(argument) for argument in arguments if argument is not ...]
    if kind is tuple and parts and ... not in arguments:
        return lambda items: tuple(part(item) for part, item in zip(parts, _listed(items), strict=True))
    if kind in (list, tuple, set) and parts:
        return lambda items: kind(map(parts[0], _listed(items)))
    if kind is dict and parts:
        return lambda pairs: {key: parts[1](value) for key, value in pairs.items()}
    return thawed if kind in (list, dict, Any) else kind if kind in (float, set) else _unchanged


def element_type(hint: Any) -> Any:
    """np.uint8 for NDArray[np.uint8]; None where the annotation leaves it open."""
    return (
        hint
        if hint in np.sctypeDict.values()
        else next(filter(None, map(element_type, typing.get_args(hint))), None)
    )


def as_array(items: Value, dtype: Any = None) -> Any:
    array = np.array(items, dtype)
    return array.astype(float) if array.dtype == object and Fraction in map(type, array.flat) else array


def _listed(items: Value) -> Value:
    if not isinstance(items, tuple | frozenset):
        raise TypeError(f"it was given {items!r}, where its annotation names a collection")
    return items


def _unchanged(value: Value) -> Value:
    return value
