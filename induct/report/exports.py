"""The notations that a program can be taken away in."""

from typing import Any

from induct.errors import InputError, excerpt

NOTATIONS = ("python", "sympy", "latex", "spreadsheet", "smtlib")


def exported(program: Any, notation: str) -> str:
    if notation not in NOTATIONS:
        raise InputError(f"{excerpt(notation)} is not one of {', '.join(NOTATIONS)}")
    return str(getattr(program, notation)()).rstrip()
