"""Writes a formula as a function in C99."""

from sympy.printing.c import C99CodePrinter

from induct.language.notations.numeric import function_of
from induct.language.program import Program

_TAKEN = (
    "bool",
    "cbrt",
    "fabs",
    "fmax",
    "fmin",
    "infinity",
    "nan",
    "pow",
    "tgamma",
    "asm",
    "typeof",
    "linux",
    "unix",
)


class _Printer(C99CodePrinter):  # type: ignore[misc]
    def _print_Float(self, number: float) -> str:
        """142.8, and not 142.80000000000001."""
        return repr(float(number))


def export(program: Program) -> str:
    printer = _Printer({"math_macros": {}})
    parameters, expression, remarks = function_of(program, "C", [*printer.reserved_words, *_TAKEN])
    signature = ", ".join(f"double {name}" for name in parameters) or "void"
    body = [
        *(f"// {remark}" for remark in remarks),
        f"return {' '.join(printer.doprint(expression).split())};",
    ]
    return "\n    ".join([f"#include <math.h>\n\ndouble f({signature}) {{", *body]) + "\n}\n"
