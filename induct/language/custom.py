"""Turns a user's annotated functions into operators, and operators into a grammar."""

import functools
import inspect
import re
import typing
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeVar, overload

from induct.errors import GrammarError, excerpt
from induct.language.operators import Operator
from induct.language.types import BOOL, LIST, NUMBER, TEXT, Type, Value, frozen, thawed

Function = TypeVar("Function", bound=Callable[..., Any])

_TYPES = {
    int: NUMBER,
    float: NUMBER,
    Fraction: NUMBER,
    bool: BOOL,
    str: TEXT,
    list: LIST,
    tuple: LIST,
    Sequence: LIST,
    set: Type("frozenset"),
}
_CONSTANTS = {
    NUMBER: ["/0|1|2/ -> constant", r"/-?\d+(\.\d+|\/\d+)?/ -> constant"],
    TEXT: [r'/"(\\.|[^"\\])*"/ -> constant'],
    LIST: [r"/\[.*?\]+/ -> constant"],
}


@overload
def operator(function: Function, /) -> Function: ...
@overload
def operator(*, cost: int = 1, commutes: bool = False) -> Callable[[Function], Function]: ...
def operator(function: Any = None, /, *, cost: int = 1, commutes: bool = False) -> Any:
    """Marks an annotated function as an operator. The function itself is unchanged."""
    if function is None:
        return functools.partial(operator, cost=cost, commutes=commutes)
    function.induct_operator = _from_function(function, cost, commutes)
    return function


def as_operator(given: Any) -> Operator:
    if isinstance(given, Operator):
        return given
    return getattr(given, "induct_operator", None) or _from_function(given, 1, False)


def _from_function(function: Any, cost: int, commutes: bool) -> Operator:
    if not inspect.isfunction(function):
        raise GrammarError(f"{excerpt(function)} is not a Python function")
    name, parameters = function.__name__, inspect.signature(function).parameters
    try:
        hints = typing.get_type_hints(function)
    except NameError as error:
        raise GrammarError(f"{name} has an annotation that is not defined: {error}") from None
    if missing := [parameter for parameter in (*parameters, "return") if parameter not in hints]:
        raise GrammarError(f"{name} needs a type annotation for {missing[0]}")
    if not isinstance(cost, int) or cost < 1:
        raise GrammarError(f"the cost of {name} must be a whole number of at least 1")
    takes, gives = [_class_of(hints[parameter]) for parameter in parameters], _class_of(hints["return"])
    # It gets a list of its own, so it may change it.
    readers = [thawed if kind is list else kind if kind in (float, set) else _unchanged for kind in takes]

    @functools.wraps(function)
    def on_values(*operands: Value) -> Value:
        return frozen(function(*[read(operand) for read, operand in zip(readers, operands, strict=True)]))

    *types, result = (
        _TYPES.get(kind) or Type(getattr(kind, "__name__", str(kind))) for kind in (*takes, gives)
    )
    return Operator(name, tuple(types), result, on_values, cost, commutes and len(types) == 2)


def _unchanged(value: Value) -> Value:
    return value


def _class_of(hint: Any) -> Any:
    """list for list[int], and int for int | None."""
    options = [option for option in typing.get_args(hint) if option is not type(None)]
    if len(options) == 1 and type(None) in typing.get_args(hint):
        return _class_of(options[0])
    return typing.get_origin(hint) or hint


def grammar_text(operators: Sequence[Operator]) -> tuple[str, dict[str, Operator]]:
    """A grammar of calls with a rule for each type, and the operators by the aliases that it uses."""
    if not operators:
        raise GrammarError("a language needs at least one operator")
    rules = {
        type_: f"type{i}"
        for i, type_ in enumerate(dict.fromkeys(t for o in operators for t in (o.gives, *o.takes)))
    }
    aliases = aliases_of(operators)
    lines = ["start: " + " | ".join(rules.values())]
    for type_, rule in rules.items():
        lines.append(rf"{rule}: /[^\W\d]\w*|`([^`]|``)+`/ -> variable")
        lines += [f"  | {constant}" for constant in _CONSTANTS.get(type_, [])]
        for i, operator in enumerate(operators):
            if operator.gives == type_:
                operands = ' "," '.join(rules[taken] for taken in operator.takes)
                lines.append(f'  | "{operator.name}" "(" {operands} ")" -> {aliases[i]}')
    return "\n".join([*lines, '%ignore " "\n']), dict(zip(aliases, operators, strict=True))


def aliases_of(operators: Sequence[Operator]) -> list[str]:
    """Lark takes only lower case, and one name may stand for several functions."""
    names = [operator.name for operator in operators]
    return [
        f"call{names[:i].count(name) or ''}_"
        + re.sub(r"[^a-z0-9_]|(?<![a-z0-9])_", lambda c: f"u{ord(c[0]):x}", name)
        for i, name in enumerate(names)
    ]
