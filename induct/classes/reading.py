"""Takes a classifier's term apart, by the roles of its operators."""

from collections.abc import Sequence

from induct.language.library.classes import scored
from induct.language.operators import Role
from induct.language.terms import Call, Constant, Term
from induct.language.types import Value


def operands_as(term: Term, *roles: Role) -> tuple[Term, ...]:
    """None unless its operator has one of these roles."""
    return term.operands if isinstance(term, Call) and term.operator.role in roles else ()


def parts_of(term: Term, role: Role) -> list[Term]:
    """Such as the a, b and c of the conjunction `a and b and c`."""
    return [part for operand in operands_as(term, role) for part in parts_of(operand, role)] or [term]


def steps_of(term: Term) -> tuple[list[tuple[Term, Constant]], Term]:
    """The (test, class) steps of a decision list, and what it gives where no test holds."""
    steps = []
    while (operands := operands_as(term, "choice")) and isinstance(operands[1], Constant):
        steps.append((operands[0], operands[1]))
        term = operands[2]
    return steps, term


def scores_of(term: Term, labels: Sequence[Value]) -> list[Term]:
    """Each class's score, if it is an argmax over just these classes."""
    pairs = scored(term) if operands_as(term, "argmax") else []
    sums = {label.value: score for label, score in pairs if isinstance(label, Constant)}
    return [sums[label] for label in labels] if len(pairs) == len(labels) and sums.keys() == {*labels} else []


def addends(term: Term, sign: int = 1) -> list[tuple[int, Term]]:
    """The terms of a sum, each with its sign."""
    if operands := operands_as(term, "sum", "difference"):
        left, right = operands
        return addends(left, sign) + addends(right, sign if operands_as(term, "sum") else -sign)
    return [(sign, term)]


def unweighted(term: Term) -> Term:
    """The x/y of 3*x/y."""
    if not (isinstance(term, Call) and (operands := operands_as(term, "product", "quotient"))):
        return term
    left, right = operands
    if isinstance(left, Constant) and term.operator.role == "product":
        return right
    return Call(term.operator, (unweighted(left), right))
