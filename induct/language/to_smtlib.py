"""Writes a program in SMT-LIB."""

import re
from collections.abc import Sequence
from fractions import Fraction

from induct.errors import InputError
from induct.language.terms import Call, Constant, Term, Variable, subterms, variables
from induct.language.types import BOOL, NUMBER, TEXT, Type, Value


def to_smtlib(term: Term, inputs: Sequence[Variable], name: str) -> str:
    used = variables(term)
    real = any(map(_is_real, subterms(term)))
    parameters = " ".join(
        f"({symbol(v.name)} {_sort(v.type, real)})" for v in inputs if not v.implied or v in used
    )
    return f"(define-fun {symbol(name)} ({parameters}) {_sort(term.type, real)} {expression(term)})"


def expression(term: Term) -> str:
    if isinstance(term, Variable):
        return symbol(term.name)
    if isinstance(term, Constant):
        return _literal(term.value, term.type)
    form = term.operator.smtlib
    if form is None:
        raise InputError(f"SMT-LIB has nothing like the operator {term.operator.name}")
    operands = [expression(operand) for operand in term.operands]
    return form.format(*operands) if "{0}" in form else f"({form} {' '.join(operands)})"


def symbol(name: str) -> str:
    simple = re.fullmatch(r"(?!\d)[\w~!@$%^&*+=<>.?/-]+", name, re.ASCII)
    return name if simple else "|" + re.sub(r"[|\\]", "_", name) + "|"


def _is_real(term: Term) -> bool:
    if isinstance(term, Call):
        return term.operator.smtlib == "/"
    return isinstance(term, Constant) and isinstance(term.value, Fraction | float)


def _sort(type_: Type, real: bool) -> str:
    sorts = {NUMBER: "Real" if real else "Int", BOOL: "Bool", TEXT: "String"}
    if not type_.width and type_ not in sorts:
        raise InputError(f"SMT-LIB has no sort for the type {type_}")
    return f"(_ BitVec {type_.width})" if type_.width else sorts[type_]


def _literal(value: Value, type_: Type) -> str:
    if type_.width:
        return f"#b{value:0{type_.width}b}" if type_.width % 4 else f"#x{value:0{type_.width // 4}x}"
    if type_ == BOOL:
        return str(value).lower()
    if type_ == TEXT:
        escaped = re.sub(r"[^ -~]|\\(?=u)", lambda match: f"\\u{{{ord(match[0]):x}}}", value)
        return '"' + escaped.replace('"', '""') + '"'
    number = abs(Fraction(str(value)))
    text = str(number) if number.denominator == 1 else f"(/ {number.numerator} {number.denominator})"
    return f"(- {text})" if value < 0 else text
