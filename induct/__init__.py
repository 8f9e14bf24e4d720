"""Finds the simplest program that explains your examples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from induct.algebra.least_squares import least_squares as least_squares
    from induct.api.dynamics import dynamics as dynamics
    from induct.api.dynamics import invariants as invariants
    from induct.api.examples import search as search
    from induct.api.examples import solve as solve
    from induct.api.filling import fill as fill
    from induct.api.rewards import maximise as maximise
    from induct.api.storage import load as load
    from induct.api.storage import save as save
    from induct.api.tables import classify as classify
    from induct.api.tables import fit as fit
    from induct.errors import InputError as InputError
    from induct.language.catalog import grammar as grammar
    from induct.language.custom import operator as operator
    from induct.language.grammar import Grammar as Grammar
    from induct.language.program import Program as Program
    from induct.learning.capacity import capacity as capacity
    from induct.learning.capacity import shatters as shatters
    from induct.learning.curves import cross_validate as cross_validate
    from induct.learning.curves import error_by_degree as error_by_degree
    from induct.learning.curves import error_by_examples as error_by_examples
    from induct.learning.curves import error_by_size as error_by_size
    from induct.learning.curves import error_of as error_of
    from induct.learning.splits import split as split
    from induct.learning.version_space import VersionSpace as VersionSpace
    from induct.report.result import Result as Result

# Imported on first use, so that `import induct` and `induct --help` do not wait for Numba.
_HOMES = {
    "Grammar": "language.grammar",
    "InputError": "errors",
    "Program": "language.program",
    "Result": "report.result",
    "VersionSpace": "learning.version_space",
    "capacity": "learning.capacity",
    "classify": "api.tables",
    "cross_validate": "learning.curves",
    "dynamics": "api.dynamics",
    "error_by_degree": "learning.curves",
    "error_by_examples": "learning.curves",
    "error_by_size": "learning.curves",
    "error_of": "learning.curves",
    "fill": "api.filling",
    "fit": "api.tables",
    "grammar": "language.catalog",
    "invariants": "api.dynamics",
    "least_squares": "algebra.least_squares",
    "load": "api.storage",
    "maximise": "api.rewards",
    "operator": "language.custom",
    "save": "api.storage",
    "search": "api.examples",
    "shatters": "learning.capacity",
    "solve": "api.examples",
    "split": "learning.splits",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'induct' has no attribute {name!r}")
    return getattr(import_module(f"induct.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
