"""Turns a user's annotated functions into operators."""

import functools
import inspect
import typing
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypedDict, TypeVar, Unpack, overload

from induct.errors import GrammarError, excerpt
from induct.language.annotations import annotated_type, converter, parts_of
from induct.language.operators import Function, Operator, Tally
from induct.language.types import BOOL, NUMBER, Value, frozen
from induct.language.vectorised import Trace, on_floats, on_objects

Marked = TypeVar("Marked", bound=Function)
ByOperand = Function | Sequence[Function | None]


class Options(TypedDict, total=False):
    cost: int
    commutes: bool
    vectorised: bool
    derivative: ByOperand
    inverse: ByOperand
    sympy: Function


@overload
def operator(function: Marked, /, **options: Unpack[Options]) -> Marked: ...
@overload
def operator(**options: Unpack[Options]) -> Callable[[Marked], Marked]: ...
def operator(function: Any = None, /, **options: Unpack[Options]) -> Any:
    """A decorator that marks an annotated function as an operator. The function itself is unchanged.

    Parameters
    ----------
    cost : int, default 1
        What it adds to a program's size.
    commutes : bool, default False
        Whether its two operands may change places.
    vectorised : bool, default False
        Whether it also takes NumPy arrays of numbers, element by element.
    derivative : function, or one for each operand
        Takes the same operands, and gives the slope, or a tuple of them. It serves to fit constants.
    inverse : function, or one (or None) for each operand
        Gives that operand, by default the first, from the result and then the other operands.
    sympy : function
        Builds its SymPy expression from those of the operands.

    Examples
    --------
    >>> @induct.operator(vectorised=True, inverse=np.sinh, sympy=sympy.asinh)
    ... def arcsinh(x: float) -> float:
    ...     return np.arcsinh(x)
    """
    if function is None:
        return functools.partial(operator, **options)
    function.induct_operator = _from_function(function, options)
    return function


def as_operator(given: Any) -> Operator:
    """The record of a function, marked or not."""
    if isinstance(given, Operator):
        return given
    return getattr(given, "induct_operator", None) or _from_function(given, {})


def _from_function(function: Any, options: Options) -> Operator:
    if not inspect.isfunction(function):
        raise GrammarError(f"{excerpt(function)} is not a Python function; wrap it in one, with annotations")
    name, (*takes, gives) = function.__name__, _annotations(function)
    if unknown := options.keys() - Options.__annotations__.keys():
        raise GrammarError(f"{name}: {min(unknown)} is not one of {', '.join(Options.__annotations__)}")
    if not isinstance(cost := options.get("cost", 1), int) or cost < 1:
        raise GrammarError(f"the cost of {name} must be a whole number of at least 1")
    is_vectorised, commutes = options.get("vectorised", False), options.get("commutes", False)
    made = _typed(name, function, takes, gives, is_vectorised)
    if is_vectorised and not made.floats:
        raise GrammarError(f"{name} cannot be vectorised: it must take numbers, and give a number or a bool")

    inverses = _by_operand(options.get("inverse", ()), f"the inverse of {name}", len(takes))
    made = made.undone_by(
        *(
            inverse
            and _typed(f"un{name}", inverse, [gives, *takes[:i], *takes[i + 1 :]], takes[i], is_vectorised)
            for i, inverse in enumerate(inverses)
        )
    )
    derivative, sympy = options.get("derivative", ()), options.get("sympy")
    if callable(whole := derivative) and len(takes) > 1:
        derivative = [lambda *operands, i=i: whole(*operands)[i] for i in range(len(takes))]
    partials = _by_operand(derivative, f"the derivative of {name}", len(takes))
    slopes = [on_floats(partial, is_vectorised) for partial in partials if partial]
    if 0 < len(slopes) < len(takes):
        raise GrammarError(f"the derivative of {name} needs a function for each operand")
    if not (sympy is None or callable(sympy)):
        raise GrammarError(f"the SymPy form of {name} must be a function, not {excerpt(sympy)}")
    return replace(
        made,
        cost=cost,
        commutes=commutes and len(takes) == 2,
        slopes=(lambda _, *operands: [slope(*operands) for slope in slopes]) if slopes else None,
        sympy=(lambda _, *operands: sympy(*operands)) if sympy else None,
    )


def _annotations(function: Function) -> list[Any]:
    """Those of its parameters, and then that of its result."""
    try:
        hints = typing.get_type_hints(function)
    except NameError as error:
        raise GrammarError(f"{function.__name__} has an annotation that is not defined: {error}") from None
    names = (*inspect.signature(function).parameters, "return")
    if missing := [name for name in names if name not in hints]:
        raise GrammarError(f"{function.__name__} needs a type annotation for {missing[0]}")
    return [hints[name] for name in names]


def _by_operand(given: ByOperand, what: str, arity: int) -> Sequence[Function | None]:
    functions: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    if len(functions) > arity or not all(f is None or callable(f) for f in functions):
        raise GrammarError(f"{what} must be a function, or a list with one for each operand")
    return functions


def _typed(name: str, function: Function, takes: Sequence[Any], gives: Any, is_vectorised: bool) -> Operator:
    """The operator that hands the function its operands as they are annotated."""
    converters, tally = list(map(converter, takes)), Tally()
    kinds = [parts_of(hint)[0] for hint in (*takes, gives)]
    is_whole = is_vectorised and float not in kinds
    plain = on_objects(function) if is_whole else function

    @functools.wraps(function)
    @tally.counting
    def on_values(*operands: Value) -> Value:
        return frozen(plain(*[convert(o) for convert, o in zip(converters, operands, strict=True)]))

    *types, result = map(annotated_type, (*takes, gives))
    made = Operator(name, tuple(types), result, on_values, is_exact=kinds[-1] is not float, tally=tally)
    if set(types) != {NUMBER} or result not in (NUMBER, BOOL):
        return made
    if is_whole:
        with suppress(Exception):  # what cannot be traced is called on single numbers
            trace = Trace(function, len(takes))
            made = replace(made, kernel=trace.kernel, reach=trace.reach, tally=None)
    return replace(
        made, floats=on_floats(tally.counting(function), is_vectorised), calls_by_row=not is_vectorised
    )
