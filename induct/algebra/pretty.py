"""Prints an expression for a person: x·y + x², not x*y + x**2."""

import re
from typing import Any

import sympy
from sympy.printing.precedence import precedence
from sympy.printing.str import StrPrinter

from induct.language.notations.to_sympy import Expression

_RAISED = {2: "²", 3: "³"}
_FIRST_PRIVATE = 0xF0000


class _Printer(StrPrinter):  # type: ignore[misc]
    def _print_Pow(self, power: Any, rational: bool = False) -> str:
        if power.exp.is_Integer and power.exp < -1:
            return "1/" + self._print_Pow(sympy.Pow(power.base, -power.exp, evaluate=False))
        if power.exp.is_Integer and int(power.exp) in _RAISED:
            return f"{self.parenthesize(power.base, precedence(power))}{_RAISED[int(power.exp)]}"
        return str(super()._print_Pow(power, rational))

    def _print_Mod(self, mod: Any) -> str:
        return "mod({}, {})".format(*map(self._print, mod.args))

    def _print_Pi(self, _: Any) -> str:
        return "π"

    def _print_Symbol(self, symbol: Any) -> str:
        # Names may hold a * of their own, so they go in only after the signs are changed.
        self.names.append(
            symbol.name if re.fullmatch(r"\w+(\(n-\d+\))?", symbol.name) else f"[{symbol.name}]"
        )
        return chr(_FIRST_PRIVATE + len(self.names) - 1)


def pretty(expression: Expression) -> str:
    printer = _Printer({"full_prec": False, "min": -4, "max": 7})
    printer.names = []
    text = printer.doprint(expression).replace("**", "^").replace("*", "·")
    text = re.sub(r"\b(?:Abs|Max|Min)\(", lambda name: name[0].lower(), text)
    return re.sub(
        "[\U000f0000-\U000ffffd]", lambda match: printer.names[ord(match[0]) - _FIRST_PRIVATE], text
    )
