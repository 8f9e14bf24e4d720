"""The errors that induct raises on purpose."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager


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


def refuse_unknown(options: Iterable[str], known: Collection[str], taker: str = "this search") -> None:
    for name in (name for name in options if name not in known):
        close = difflib.get_close_matches(name, known, 1)
        hint = f"did you mean {close[0]}?" if close else f"it takes {', '.join(known)}"
        raise InputError(f"{taker} has no option {excerpt(name)}; {hint}")


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Around the import of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs {error.name}; in the induct folder, run: pip install ".[{extra}]"'
        ) from None
