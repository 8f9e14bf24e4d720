"""Writes a program as a spreadsheet formula. Inputs become cell references, and texts are quoted."""

import re
from collections.abc import Sequence
from fractions import Fraction

from induct.errors import InputError, excerpt
from induct.language.terms import Constant, Term, Variable

_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_ATOM = 4


def cell_name(column: int, row: int = 2) -> str:
    letters = ""
    while column >= 0:
        column, letter = column // 26 - 1, column % 26
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"


def to_spreadsheet(term: Term, cells: Sequence[str]) -> str:
    for cell in cells:
        if not re.fullmatch(r"\$?[A-Za-z]{1,3}\$?[0-9]+", cell):
            raise InputError(f"{excerpt(cell)} is not a cell reference such as A2")
    return "=" + _written(term, cells)[0]


def _written(term: Term, cells: Sequence[str]) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    if isinstance(term, Variable):
        return cells[term.index], _ATOM
    if isinstance(term, Constant) and isinstance(term.value, str):
        return '"' + term.value.replace('"', '""') + '"', _ATOM
    if isinstance(term, Constant):
        text = str(term.value).upper()
        return text, 0 if text[0] == "-" or isinstance(term.value, Fraction) else _ATOM
    template = term.operator.spreadsheet
    if template is None:
        raise InputError(f"spreadsheets have nothing like the operator {term.operator.name}")
    operands = [_written(operand, cells) for operand in term.operands]
    if template[0].isalpha():
        return template.format(*(text for text, _ in operands)), _ATOM
    # A spreadsheet reads -A2^2 as (-A2)^2, so a minus sign takes nothing but an atom.
    binding = 0 if template[0] == "-" else _BINDING[template[3]]
    least = [_ATOM] * 2 if binding in (0, 3) else [binding, binding + 1]
    texts = [
        text if own >= needed else f"({text})" for (text, own), needed in zip(operands, least, strict=False)
    ]
    return template.format(*texts), binding
