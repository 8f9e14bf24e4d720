"""A program as users hold it: callable, and printable in several notations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from induct.errors import InputError, UndefinedError, excerpt
from induct.language.codebook import is_plain
from induct.language.columns import Columns
from induct.language.floats import evaluate_floats
from induct.language.grammar import Space
from induct.language.operators import INVALID
from induct.language.terms import Term, Variable, evaluate, subterms, variables
from induct.language.to_python import to_python
from induct.language.to_smtlib import to_smtlib
from induct.language.to_spreadsheet import cell_name, to_spreadsheet
from induct.language.types import BOOL, LIST, NUMBER, Value, frozen, thawed, type_of


@dataclass(frozen=True, repr=False)
class Program:
    term: Term
    space: Space
    name: str = "f"
    gives_tuples: bool = False  # because its examples did
    in_floats: bool = False  # a law of measured data; any other program computes exactly

    @property
    def size(self) -> int:
        """Its number of nodes, each counted at its cost in the grammar."""
        return self.term.size

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of its positional arguments."""
        return tuple(v.name for v in self.space.inputs if not v.implied)

    def __call__(self, *arguments: Value, **named: Value) -> Value:
        """Its value on single inputs, or on NumPy columns of them, where undefined rows are NaN."""
        values = self._bind(arguments, named)
        if self.in_floats:
            return self._in_floats(values)
        typed = [value for v, value in zip(self.space.inputs, values, strict=True) if v.type != LIST]
        if any(np.ndim(value) for value in typed if hasattr(value, "__array__")):
            return self._on_columns(values)
        exact = [frozen(value) for value in values]
        for v, value in zip(self.space.inputs, exact, strict=True):
            if (
                value is not None
                and not v.type.width
                and v.type in (NUMBER, LIST)
                and type_of(value) != v.type
            ):
                raise TypeError(f"{v.name} must be of type {v.type}, not {excerpt(thawed(value))}")
            if (
                v.type.width
                and value is not None
                and not (type(value) is int and 0 <= value < 2**v.type.width)
            ):
                raise UndefinedError(f"{excerpt(value)} is not a {v.type}")
        result = evaluate(self.term, exact)
        result = result if self.gives_tuples else thawed(result)
        inexact = self.term.type == NUMBER and any(isinstance(value, float) for value in values)
        return float(result) if inexact else result

    def _bind(self, arguments: Sequence[Value], named: dict[str, Value]) -> list[Value]:
        given = dict(zip(self.inputs, arguments, strict=False))
        known = {v.name for v in self.space.inputs}
        if len(arguments) > len(self.inputs) or named.keys() - (known - given.keys()):
            raise TypeError(f"the program takes ({', '.join(self.inputs)})")
        given |= named
        if missing := sorted(v.name for v in variables(self.term) if v.name not in given):
            raise TypeError(f"the program also needs {', '.join(f'{name}=...' for name in missing)}")
        return [given.get(v.name) for v in self.space.inputs]

    def _in_floats(self, values: list[Value]) -> Value:
        arrays = [
            np.asarray(0.0 if value is None else value, float if v.type == NUMBER else object)
            for v, value in zip(self.space.inputs, values, strict=True)
        ]
        result = np.broadcast_to(
            evaluate_floats(self.term, arrays), np.broadcast_shapes(*(a.shape for a in arrays))
        )
        is_defined = result == result if result.dtype == object else np.isfinite(result)
        if not result.ndim:
            if not is_defined:
                raise UndefinedError("the formula is undefined here")
            return bool(result) if self.term.type == BOOL else result.item()
        if self.term.type == NUMBER or not is_defined.all():
            return np.where(is_defined, result, np.nan)
        return result.astype(bool) if self.term.type == BOOL else np.array(result.tolist())

    def _on_columns(self, values: list[Value]) -> Value:
        columns = Columns()
        arrays = np.broadcast_arrays(*map(np.asarray, values))
        codes = [_encode(columns, v, array) for v, array in zip(self.space.inputs, arrays, strict=True)]
        result = columns.evaluate(self.term, codes) if arrays[0].size else codes[0]
        book, type_ = columns.book(self.term.type), self.term.type
        inexact = any(array.dtype.kind == "f" for array in arrays)
        column: Any
        if type_ in (NUMBER, BOOL) and is_plain(result).all() and not (inexact and type_ == NUMBER):
            column = result.astype(bool if type_ == BOOL else np.int64)
        elif type_.width:
            column = result.view(np.uint64)
        elif type_ == NUMBER and (inexact or not book.numbered):
            column = book.approximate(result)
        else:
            column = np.fromiter(map(thawed, book.decode(result)), object, len(result))
            column[result == INVALID] = np.nan
        return column.reshape(arrays[0].shape)

    def __str__(self) -> str:
        return self.space.grammar.syntax.spell(self.term)

    def __repr__(self) -> str:
        return f"<program {self}>"

    def parse(self, text: str) -> "Program":
        """Another program over the same grammar and inputs."""
        return replace(self, term=parse(text, self.space).term)

    def sympy(self) -> Any:
        from induct.language.to_sympy import to_sympy

        return to_sympy(self.term)

    def latex(self) -> str:
        from induct.language.to_latex import to_latex

        return to_latex(self.sympy())

    def _repr_latex_(self) -> str | None:
        """For Jupyter. Programs over other values than numbers read better as they are written."""
        return f"${self.latex()}$" if all(part.type == NUMBER for part in subterms(self.term)) else None

    def python(self) -> str:
        """The source of a self-contained function."""
        return to_python(
            self.term, self.space.inputs, self.name if self.name.isidentifier() else "f", self.in_floats
        )

    def numpy(self) -> Callable[[Any], Any]:
        """A function of one array, which has a column for each input."""
        return partial(_on_table, self)

    def spreadsheet(self, cells: Sequence[str] = ()) -> str:
        """A formula that takes its inputs from these cells; by default A2, B2 and so on."""
        return to_spreadsheet(self.term, cells or [cell_name(i) for i in range(len(self.inputs))])

    def smtlib(self) -> str:
        """A `define-fun` command."""
        return to_smtlib(self.term, self.space, self.name, self.space.inputs * self.in_floats)


def parse(text: str, space: Space) -> Program:
    term = space.admit(space.grammar.syntax.parse(text, space.inputs), space.start)
    if term is None:
        raise InputError(f"{excerpt(text)} is not a program of {space.grammar.name} for these inputs")
    return Program(term, space)


def _on_table(program: Program, table: Any) -> Any:
    array = np.asarray(table)
    return program(*(array[:, None] if array.ndim == 1 else array).T)


def _encode(columns: Columns, variable: Variable, array: Any) -> Any:
    flat = array.ravel()
    if variable.type == NUMBER and flat.dtype.kind in "iuf" and (np.abs(flat.astype(float)) < 2**53).all():
        whole = flat.astype(np.int64)
        if (whole == flat).all():
            return whole
    missing = (isinstance(value, float) and not np.isfinite(value) for value in flat.tolist())
    values = (None if gap else frozen(value) for gap, value in zip(missing, flat.tolist(), strict=True))
    return columns.book(variable.type).encode(values)
