"""Checks the arguments of a public function, so that a slip is an InputError, and no TypeError from inside."""

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import wraps
from inspect import Parameter, signature
from numbers import Integral, Real
from typing import Any, ParamSpec, TypeVar

from induct.errors import InputError, excerpt, refuse_unknown

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_KINDS: dict[str, Callable[[Any], bool]] = {
    "list": lambda value: isinstance(value, Iterable),
    "list of names and functions": lambda value: (
        isinstance(value, Collection) and all(isinstance(v, str) or callable(v) for v in value)
    ),
    "text or list of texts": lambda value: (
        isinstance(value, str | list | tuple)
        and all(isinstance(v, str) for v in value)
        and value not in ([], ())
    ),
    "dict": lambda value: isinstance(value, Mapping),
    "text": lambda value: isinstance(value, str),
    "path": lambda value: isinstance(value, str | os.PathLike),
    "number": lambda value: isinstance(value, Real) and value == value,
    "natural number": lambda value: isinstance(value, Integral) and int(value) >= 0,
    "truth value": lambda value: isinstance(value, Hashable) and value in (True, False),
    "function": callable,
}


def checking(**kinds: str) -> Callable[[Callable[Arguments, Returned]], Callable[Arguments, Returned]]:
    """A decorator that refuses unknown keywords, and arguments that are not of their kind."""

    def decorated(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        parameters = signature(function).parameters
        takes_any = any(p.kind is Parameter.VAR_KEYWORD for p in parameters.values())
        needed = {name for name, p in parameters.items() if p.default is not None}

        @wraps(function)
        def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Returned:
            if not takes_any:
                known = [name for name in parameters if name != "self"]
                refuse_unknown(options, known, getattr(function, "__name__", "the function"))
            for name, value in (*zip(parameters, arguments, strict=False), *options.items()):
                if name in kinds and (value is not None or name in needed) and not _KINDS[kinds[name]](value):
                    raise InputError(f"{name} must be a {kinds[name]}, not {excerpt(value)}")
            return function(*arguments, **options)

        return checked

    return decorated
