"""Writes a program in SMT-LIB, where a number is an Int until a division or a fraction makes it Real."""

import re
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from induct.errors import InputError
from induct.language.program import Program
from induct.language.sequence_programs import SequenceProgram, order_of
from induct.language.terms import Call, Constant, Term, Variable, subterms, variables
from induct.language.types import BOOL, NUMBER, TEXT, Type, Value

_SORTS = {NUMBER: "Int", BOOL: "Bool", TEXT: "String"}
_RESERVED = {"!", "_", "as", "exists", "forall", "lambda", "let", "match", "par"}
_ALWAYS_TAKEN = {"true", "false", "to_real", "to_int", "ite", "-", "/", "<"}


def export(program: Program) -> str:
    term, space, used = program.term, program.space, variables(program.term)
    inputs, real = space.inputs, space.inputs * program.in_floats  # fractions, though no example may say so
    if isinstance(program, SequenceProgram):
        inputs = inputs[: order_of(term) + 1]
        real = inputs[1:] * (is_real(term) or Fraction in map(type, program.initial))
    parameters = [v for v in inputs if not v.implied or v in used]
    reals = {v for v in parameters if v.type == NUMBER and (v in real or v.index in space.fractional)}
    if space.grammar.notation == "sygus":
        names, body = {v: symbol(v.name) for v in parameters}, space.grammar.syntax.spell(term)
    else:
        names = _names(parameters, term)
        body = _Writer(names, reals).write(term)
    declared = " ".join(f"({names[v]} {sort(v.type, v in reals)})" for v in parameters)
    return f"(define-fun {symbol(program.name)} ({declared}) {sort(term.type, is_real(term, reals))} {body})"


def expression(term: Term) -> str:
    return _Writer({v: symbol(v.name) for v in variables(term)}, ()).write(term)


def symbol(name: str) -> str:
    simple = re.fullmatch(r"(?!-?\d)[\w~!@$%^&*+=<>.?/-]+", name, re.ASCII) and name not in _RESERVED
    return name if simple else "|" + re.sub(r"[|\\]", "_", name) + "|"


def sort(type_: Type, real: bool = False) -> str:
    if not type_.width and type_ not in _SORTS:
        raise InputError(f"SMT-LIB has no sort for the type {type_}")
    return "Real" if real else f"(_ BitVec {type_.width})" if type_.width else _SORTS[type_]


def is_real(term: Term, reals: Collection[Variable] = ()) -> bool:
    if isinstance(term, Call):
        return term.type == NUMBER and _takes_reals(term, reals)
    return term in reals if isinstance(term, Variable) else isinstance(term.value, Fraction | float)


def _takes_reals(term: Call, reals: Collection[Variable]) -> bool:
    operator = term.operator
    is_for_whole_numbers = operator.domain or TEXT in operator.takes
    return operator.role == "quotient" or (
        not is_for_whole_numbers and any(is_real(o, reals) for o in term.operands)
    )


def _names(parameters: Sequence[Variable], term: Term) -> dict[Variable, str]:
    """An input must hide neither another input nor a function that the body calls."""
    forms = " ".join(part.operator.smtlib or "" for part in subterms(term) if isinstance(part, Call))
    taken, names = {*_ALWAYS_TAKEN, *re.findall(r"[^\s()]+", forms)}, {}
    for v in parameters:
        name = v.name
        while symbol(name).strip("|") in taken:
            name += "_"
        names[v] = symbol(name)
        taken.add(names[v].strip("|"))
    return names


class _Writer:
    def __init__(self, names: Mapping[Variable, str], reals: Collection[Variable]) -> None:
        self._names, self._reals = names, reals

    def write(self, term: Term) -> str:
        """In its own sort."""
        if isinstance(term, Variable):
            return self._names[term]
        if isinstance(term, Constant):
            return _literal(term.value, term.type, is_real(term))
        form, real = term.operator.smtlib, _takes_reals(term, self._reals)
        if form is None:
            raise InputError(f"SMT-LIB has nothing like the operator {term.operator.name}")
        if real and form == "abs":  # only the theory of integers has it
            form = "(ite (< {0} 0.0) (- {0}) {0})"
        operands = [self._converted(operand, real and operand.type == NUMBER) for operand in term.operands]
        return form.format(*operands) if "{0}" in form else f"({form} {' '.join(operands)})"

    def _converted(self, term: Term, real: bool) -> str:
        """Where an Int is needed the program has a value only for whole numbers, so to_int loses nothing."""
        if real and isinstance(term, Constant):
            return _literal(term.value, term.type, real)
        text = self.write(term)
        return text if is_real(term, self._reals) == real else f"({'to_real' if real else 'to_int'} {text})"


def _literal(value: Value, type_: Type, real: bool) -> str:
    if type_.width:
        return f"#b{value:0{type_.width}b}" if type_.width % 4 else f"#x{value:0{type_.width // 4}x}"
    if sort(type_) == "Bool":
        return str(value).lower()
    if type_ == TEXT:
        escaped = re.sub(r"[^ -~]|\\(?=u)", lambda match: f"\\u{{{ord(match[0]):x}}}", value)
        return '"' + escaped.replace('"', '""') + '"'
    number = abs(Fraction(str(value)))
    text = f"{number.numerator}{'.0' * real}"
    text = text if number.denominator == 1 else f"(/ {text} {number.denominator}.0)"
    return f"(- {text})" if value < 0 else text
