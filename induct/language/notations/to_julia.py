"""Writes a formula as a function in Julia."""

import sympy

from induct.language.notations.numeric import function_of
from induct.language.program import Program

_KEYWORDS = (
    "baremodule begin break catch const continue do else elseif end export false finally float for function global "
    "if import in isa let local macro module quote return struct true try using where while"
)


def export(program: Program) -> str:
    parameters, expression, remarks = function_of(program, "Julia", _KEYWORDS.split())
    lines = [
        *(f"# {remark}" for remark in remarks),
        *(
            f"{name} = float({name})" for name in parameters if expression.has(sympy.Symbol(name))
        ),  # integers wrap
        f"return {' '.join(sympy.julia_code(expression).split())}",
    ]
    imports = "using SpecialFunctions\n\n" * expression.has(sympy.erf, sympy.gamma)
    return "\n    ".join([f"{imports}function f({', '.join(parameters)})", *lines]) + "\nend\n"
