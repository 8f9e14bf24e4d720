"""Writes a formula as a Python function of arrays, in a library that names its functions as NumPy does."""

import keyword
from collections.abc import Mapping

import sympy
from sympy.printing.numpy import NumPyPrinter

from induct.language.notations.numeric import function_of
from induct.language.notations.to_sympy import Expression
from induct.language.program import Program


class _Printer(NumPyPrinter):  # type: ignore[misc]
    """Only `where` takes plain numbers beside arrays in every such library."""

    def _print_Piecewise(self, expression: Expression) -> str:
        (value, test), *others = expression.args
        if not others:
            return str(self._print(value))
        rest = (
            self._print(sympy.Piecewise(*others, evaluate=False)) if others[1:] else self._print(others[0][0])
        )
        condition = f"{self._print(test.lhs)} {test.rel_op} {self._print(test.rhs)}"
        return f"numpy.where({condition}, {self._print(value)}, {rest})"

    def _print_Max(self, expression: Expression) -> str:
        first, rest = map(self._print, (expression.args[0], expression.func(*expression.args[1:])))
        return f"numpy.where({first} {'>' if isinstance(expression, sympy.Max) else '<'} {rest}, {first}, {rest})"

    _print_Min = _print_Max


def tensor_function(
    program: Program, language: str, module: str, as_floats: str, special: Mapping[str, str]
) -> str:
    """`as_floats` is the template that converts an argument, and `special` has the functions that NumPy lacks."""
    parameters, expression, remarks = function_of(
        program, language, [*keyword.kwlist, module, "numpy", "jax"]
    )
    printer = _Printer({"user_functions": dict(special), "fully_qualified_modules": True})
    used = [name for name in parameters if expression.has(sympy.Symbol(name))]
    lines = [
        *(f"# {remark}" for remark in remarks),
        *(f"{name} = {as_floats.format(name)}" for name in used),
        f"return {printer.doprint(expression).replace('numpy.', f'{module}.')}",
    ]
    return "\n    ".join([f"def f({', '.join(parameters)}):", *lines]) + "\n"
