"""The options of `fit` as they are typed on the command line and in the REPL."""

from collections.abc import Callable
from typing import Any

from induct.errors import InputError, excerpt


def _by_name(option: str, example: str, read: Callable[[str], Any]) -> Callable[[str], dict[str, Any]]:
    def pairs(text: str) -> dict[str, Any]:
        try:
            return {
                name.strip(): read(value) for name, value in (pair.rsplit("=", 1) for pair in text.split(","))
            }
        except ValueError:
            raise InputError(
                f"{option} takes NAME=VALUE pairs such as {example}, not {excerpt(text)}"
            ) from None

    return pairs


def _ends(text: str) -> tuple[float | None, ...]:
    low, high = text.split(":")
    return tuple(float(end) if end.strip() else None for end in (low, high))


def _shapes(text: str) -> dict[str, list[str]]:
    """Those with no name hold for every input."""
    pairs = [[part.strip() for part in pair.rpartition("=")] for pair in text.split(",")]
    return {name: [shape for other, _, shape in pairs if other == name] for name, _, _ in pairs}


def _tolerance(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"tolerance takes a share such as 0.001 or 1%, not {excerpt(text)}") from None


_units = _by_name("units", "a=au,period=day", str)

LAW_OPTIONS: dict[str, Callable[[str], Any]] = {
    "form": lambda text: text.split(";"),
    "guess": str,
    "bounds": _by_name("bounds", "k=0:5,a=0:", _ends),
    "initial": _by_name("initial", "k=0.2", float),
    "shape": _shapes,
    "tolerance": _tolerance,
    "units": lambda text: text if text == "header" else _units(text),
    "weights": str,
    "errors": str,
}


def read_law_options(options: dict[str, Any]) -> dict[str, Any]:
    return {
        name: LAW_OPTIONS[name](value) if name in LAW_OPTIONS else value for name, value in options.items()
    }
