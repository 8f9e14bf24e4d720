"""Writes a program of measured data as the body of a function, which takes single values and columns alike."""

import numpy as np

from induct.language.floats import evaluate_floats
from induct.language.library.classes import SCORES, scored
from induct.language.operators import Operator
from induct.language.terms import Call, Constant, Term, Variable, subterms, variables
from induct.language.types import BOOL, NUMBER


def _is_total(operator: Operator) -> bool:
    """Whether it has a value wherever its operands do, and an infinite operand leaves it without a finite one."""
    return bool(operator.degree) or operator.role in ("sum", "difference", "product", "negation")


def numpy_lines(term: Term, names: dict[Variable, str]) -> list[str]:
    used = [v for v in names if v in variables(term)]
    lines = [
        f"{names[v]} = np.asarray({names[v]}, {'float' if v.type in (NUMBER, BOOL) else 'object'})"
        for v in used
    ]
    value = _unchecked(term, names, may_be_infinite=True)
    if names and not used:
        shapes = ", ".join(f"np.shape({name})" for name in names.values())
        value = f"np.full(np.broadcast_shapes({shapes}), {value})[()]"
    elif isinstance(term, Variable) or any(map(_hides_nan, subterms(term))):
        value = _known(value, [*(names[v] for v in used), *_doubtful(term, names)])
    return [*lines, f"return {value}"]


def _expression(term: Term, names: dict[Variable, str], may_be_infinite: bool = False) -> str:
    value = _unchecked(term, names, may_be_infinite)
    if isinstance(term, Call) and term.operator.chooses and (doubtful := _doubtful(term, names)):
        return f"np.asarray({_known(value, doubtful)}, {'float' if term.type == NUMBER else 'object'})"
    return value


def _unchecked(term: Term, names: dict[Variable, str], may_be_infinite: bool) -> str:
    """A division by zero may give infinity only where no later step can turn that into a value."""
    if isinstance(term, Variable):
        return f"{names[term]} == 1" if term.type == BOOL else names[term]
    if isinstance(term, Constant):
        is_plain = term.type != NUMBER or (type(term.value) is int and abs(term.value) < 2**31)
        return repr(term.value if is_plain else float(term.value))
    if term.type == SCORES:
        pairs = (", ".join(_expression(part, names) for part in pair) for pair in scored(term))
        return f"[{', '.join(f'({pair})' for pair in pairs)}]"
    operator, role = term.operator, term.operator.role
    operands = [
        f"({_expression(o, names, may_be_infinite and (_is_total(operator) or (role, i) == ('quotient', 0)))})"
        for i, o in enumerate(term.operands)
    ]
    if operator.has_pole and _is_zero_a_risk(term.operands[-1], may_be_infinite):
        operands[-1] = f"nonzero{operands[-1]}"
    if role == "power" and not any(map(variables, term.operands)):
        return f"np.float_power({', '.join(operands)})"  # Python's own may be complex
    if operator.python is None:
        value = f"each({', '.join([operator.function.__name__, *operands])})"
        return f"{value} == 1" if term.type == BOOL else value
    if operator.chooses and term.type == NUMBER and not any(map(variables, term.operands[1:])):
        operands[1] = f"np.float64{operands[1]}"  # or the column would hold integers, which wrap
    return (operator.numpy or operator.python).format(*operands)


def _is_zero_a_risk(operand: Term, may_be_infinite: bool) -> bool:
    return not may_be_infinite if variables(operand) else bool(evaluate_floats(operand, ()) == 0)


def _hides_nan(term: Term) -> bool:
    if not isinstance(term, Call) or term.operator.role != "power":
        return term.type != NUMBER or (isinstance(term, Call) and term.operator.python is None)
    # 1 to the power of NaN is 1, and so is NaN to the power of 0.
    base, exponent = term.operands
    return any(
        variables(other) and (variables(one) or np.all(evaluate_floats(one, ()) == neutral))
        for one, neutral, other in ((base, 1, exponent), (exponent, 0, base))
    )


def _doubtful(test: Term, names: dict[Variable, str]) -> list[str]:
    """What a test, or that of a conditional, compares that may be NaN although no input is."""
    if isinstance(test, Call) and test.operator.chooses:
        return _doubtful(test.operands[0], names)
    if test.type != BOOL or not isinstance(test, Call):
        return []
    calls = [o for o in test.operands if isinstance(o, Call)]
    partial = [
        o
        for o in calls
        if o.type == NUMBER and any(isinstance(p, Call) and not _is_total(p.operator) for p in subterms(o))
    ]
    return [
        *(_expression(o, names) for o in partial),
        *(text for o in calls if o.type == BOOL for text in _doubtful(o, names)),
    ]


def _known(value: str, needed: list[str]) -> str:
    return f"known({', '.join([value, *dict.fromkeys(needed)])})"
