"""Typesets an expression, with the user's names kept as text."""

import re
from collections import Counter

import sympy

from induct.language.notations.to_sympy import Expression
from induct.language.program import Program

_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}


def export(program: Program) -> str:
    return to_latex(program.sympy())


def to_latex(expression: Expression) -> str:
    symbols = expression.free_symbols
    constants = [c for c in (sympy.pi, sympy.E) if expression.has(c)] + [sympy.E] * expression.has(sympy.exp)
    looks = Counter(map(sympy.latex, {*filter(_is_mathematical, symbols), *constants}))
    texts = {s: _text(s.name) for s in symbols if not _is_mathematical(s) or looks[sympy.latex(s)] > 1}
    # Words that stand side by side would run together.
    return str(sympy.latex(expression, symbol_names=texts, mul_symbol="dot" if texts else None))


def _is_mathematical(symbol: Expression) -> bool:
    """True for names such as x, n_1 and lambda, which SymPy sets well and safely."""
    stem = re.fullmatch(r"([A-Za-z]+)(?:_?\d+|_[A-Za-z0-9]+)?", symbol.name)
    return bool(stem and (len(stem[1]) == 1 or sympy.latex(sympy.Symbol(stem[1])) == f"\\{stem[1]}"))


def _text(name: str) -> str:
    escaped = re.sub(r"[\\^~{}$&#_%]", lambda match: _ESCAPES.get(match[0], f"\\{match[0]}"), name)
    return rf"\text{{{escaped}}}"
