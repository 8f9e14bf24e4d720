"""The errors that induct raises on purpose."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the place."""


class GrammarError(InputError):
    """A grammar is faulty, or does not suit the examples."""


class UndefinedError(ValueError):
    """A program has no value on an input."""


def excerpt(value: object, length: int = 60) -> str:
    """Quotes user's input in a message, cut short where it is long."""
    text = repr(value)
    return text if len(text) <= length else text[: length - 1] + "…"
