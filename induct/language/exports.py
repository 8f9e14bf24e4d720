"""Finds a notation by its name. It imports none until it is used, so `induct --help` does not wait for NumPy."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from induct.errors import InputError, excerpt


def _export(name: str, *arguments: Any) -> Any:
    return import_module(f"induct.language.notations.to_{name}").export(*arguments)


_FILES = sorted(Path(__file__).with_name("notations").glob("to_*.py"))
# Each writes a program. Other packages may add theirs.
NOTATIONS: dict[str, Callable[..., Any]] = {file.stem[3:]: partial(_export, file.stem[3:]) for file in _FILES}


def notation(name: str) -> Callable[..., Any]:
    if name not in NOTATIONS:
        raise InputError(f"{excerpt(name)} is not one of {', '.join(NOTATIONS)}")
    return NOTATIONS[name]
