"""Finds the simplest program that explains your examples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from induct.algebra.least_squares import least_squares as least_squares
    from induct.api import fit as fit
    from induct.api import search as search
    from induct.api import solve as solve
    from induct.errors import InputError as InputError
    from induct.filling import fill as fill
    from induct.language.catalog import grammar as grammar
    from induct.language.custom import operator as operator
    from induct.language.grammar import Grammar as Grammar
    from induct.language.program import Program as Program
    from induct.report.result import Result as Result

# Imported on first use, so that `import induct` and `induct --help` do not wait for Numba.
_HOMES = {
    "Grammar": "language.grammar",
    "InputError": "errors",
    "Program": "language.program",
    "Result": "report.result",
    "fill": "filling",
    "operator": "language.custom",
    "fit": "api",
    "grammar": "language.catalog",
    "least_squares": "algebra.least_squares",
    "search": "api",
    "solve": "api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'induct' has no attribute {name!r}")
    return getattr(import_module(f"induct.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
