"""The errors that induct raises on purpose."""

import difflib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Returned = TypeVar("Returned")


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the place.

    >>> induct.search([(1, 2)], second=3)
    Traceback (most recent call last):
    induct.errors.InputError: this search has no option 'second'; did you mean seconds?
    """

    def __init__(self, message: str) -> None:
        # It may quote a name of any length.
        super().__init__(message if len(message) <= 600 else f"{message[:400]}…{message[-199:]}")


class GrammarError(InputError):
    """A grammar is faulty, or does not suit the examples."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


class UndefinedError(ValueError):
    """A program has no value on an input."""


def excerpt(value: object, length: int = 60) -> str:
    """Quotes user's input in a message, cut short where it is long."""
    return shortened(repr(value), length)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def as_list(given: Iterable[Item], name: str) -> list[Item]:
    """The items of an argument that must have some."""
    if not isinstance(cast(object, given), Iterable):
        raise InputError(f"{name} must be a list, not {excerpt(given)}")
    return list(given)


def refuse_unknown(options: Iterable[str], known: Collection[str], taker: str = "this search") -> None:
    for name in (name for name in options if name not in known):
        close = difflib.get_close_matches(name, known, 1)
        hint = f"did you mean {close[0]}?" if close else f"it takes {', '.join(known)}"
        raise InputError(f"{taker} has no option {excerpt(name)}; {hint}")


def refusing_unknown(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """The function, with an InputError for a keyword that it does not take."""

    @wraps(function)
    def checked(*arguments: Arguments.args, **options: Arguments.kwargs) -> Returned:
        parameters = signature(function).parameters if options else {}
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
            known = [name for name in parameters if name != "self"]
            refuse_unknown(options, known, getattr(function, "__name__", "the function"))
        return function(*arguments, **options)

    return checked


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the import of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs {error.name}; in the induct folder, run: pip install ".[{extra}]"'
        ) from None
