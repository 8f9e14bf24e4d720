"""Programs as trees, and their plain evaluation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from induct.errors import UndefinedError
from induct.language.operators import Operator
from induct.language.sources import Source
from induct.language.types import MOST_BITS, NUMBER, Type, Value, whole_if_possible


@dataclass(frozen=True, slots=True)
class Variable:
    name: str
    index: int  # negative for the variables of a loop, which follow the inputs
    type: Type = NUMBER
    implied: bool = False  # follows from an example's place, like the line number, and is not typed
    size: int = field(default=1, compare=False)
    source: Source = field(default=Source(), compare=False)


@dataclass(frozen=True, slots=True)
class Constant:
    value: Value
    type: Type = NUMBER
    size: int = field(default=1, compare=False)
    solved: bool = field(default=False, compare=False)  # not in the grammar's pool, so it pays for its digits


@dataclass(frozen=True, slots=True)
class Call:
    operator: Operator
    operands: tuple["Term", ...]
    size: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", self.operator.cost + sum(o.size for o in self.operands))

    @property
    def type(self) -> Type:
        return self.operator.gives


Term = Variable | Constant | Call

LOOP_NAMES = {-3: "acc", -2: "i", -1: "x"}


def call(operator: Operator, *operands: Term) -> Call:
    return Call(operator, operands)


def times(product: Operator, factor: Term, term: Term) -> Term:
    """Reads 3*x*y and 3*x/y, not 3*(x*y)."""
    if isinstance(term, Call) and term.operator.role in ("product", "quotient"):
        return call(term.operator, times(product, factor, term.operands[0]), term.operands[1])
    return call(product, factor, term)


def subterms(term: Term) -> Iterator[Term]:
    """Parents first, then left to right."""
    stack = [term]
    while stack:
        yield (term := stack.pop())
        if isinstance(term, Call):
            stack.extend(reversed(term.operands))


def replaced(term: Term, place: int, new: Term) -> Term:
    """Places are counted as `subterms` lists them."""
    if not place or not isinstance(term, Call):
        return new
    operands, place = list(term.operands), place - 1
    for i, operand in enumerate(operands):
        if place < (count := sum(1 for _ in subterms(operand))):
            operands[i] = replaced(operand, place, new)
            break
        place -= count
    return Call(term.operator, tuple(operands))


def variables(term: Term) -> set[Variable]:
    """The inputs that it uses."""
    return {part for part in subterms(term) if isinstance(part, Variable) and part.index >= 0}


def evaluate(term: Term, inputs: Sequence[Value]) -> Value:
    """In Python's own integers and fractions, so nothing wraps or rounds."""
    if isinstance(term, Variable):
        if inputs[term.index] is None:
            raise UndefinedError(f"{term.name} is not known")
        return inputs[term.index]
    if isinstance(term, Constant):
        return term.value
    operator = term.operator
    if operator.chooses:
        test, *branches = term.operands
        return evaluate(branches[operator.function(evaluate(test, inputs), 0, 1)], inputs)
    if operator.binds:
        body, source = term.operands
        operands = [lambda *bound: evaluate(body, (*inputs, *bound)), evaluate(source, inputs)]
    else:
        operands = [evaluate(operand, inputs) for operand in term.operands]
    try:
        value = operator(*operands)
    except Exception as error:  # a user's operator may raise anything
        raise UndefinedError(f"{operator.name} is undefined here") from error
    if value is None or (type(value) is int and value.bit_length() > MOST_BITS):
        raise UndefinedError(f"{operator.name} is undefined here")
    return whole_if_possible(value) if type(value) is Fraction else value


def value_or_none(term: Term, inputs: Sequence[Value]) -> Value:
    try:
        return evaluate(term, inputs)
    except UndefinedError:
        return None
