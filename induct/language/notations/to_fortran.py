"""Writes a formula as an elemental function in Fortran 2008."""

import sympy

from induct.language.notations.numeric import function_of
from induct.language.program import Program


def export(program: Program) -> str:
    parameters, expression, remarks = function_of(program, "Fortran", ["merge", "dble"])
    functions = {"erf": "erf", "gamma": "gamma"}
    # `merge` is the only conditional that may stand in an expression, so the whole is made a product.
    value = sympy.fcode(
        sympy.UnevaluatedExpr(expression), "f", standard=2008, source_format="free", user_functions=functions
    )
    listed = ", &\n    ".join(", ".join(parameters[i : i + 2]) for i in range(0, len(parameters), 2))
    lines = [
        *(f"! {remark}" for remark in remarks),
        *(f"double precision, intent(in) :: {name}" for name in parameters),
        *value.splitlines(),
    ]
    return "\n  ".join([f"elemental double precision function f({listed})", *lines]) + "\nend function f\n"
