"""Typesets an expression, with the user's names kept as text."""

import re

import sympy

from induct.language.to_sympy import Expression

_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}


def to_latex(expression: Expression) -> str:
    names = {symbol: _name(symbol.name) for symbol in expression.free_symbols}
    return str(sympy.latex(expression, symbol_names={s: name for s, name in names.items() if name}))


def _name(name: str) -> str | None:
    """None for names such as x, n_1 and lambda, which SymPy sets well and safely."""
    stem = re.fullmatch(r"([A-Za-z]+)(?:_?\d+|_[A-Za-z0-9]+)?", name)
    if stem and (len(stem[1]) == 1 or sympy.latex(sympy.Symbol(stem[1])) == f"\\{stem[1]}"):
        return None
    escaped = re.sub(r"[\\^~{}$&#_%]", lambda match: _ESCAPES.get(match[0], f"\\{match[0]}"), name)
    return rf"\text{{{escaped}}}"
