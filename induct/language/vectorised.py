"""The array forms of a user's function: on floats, and on whole numbers that must not wrap."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from induct.language.operators import INVALID, Function
from induct.language.python_helpers import each


def _largest(*sizes: Any) -> Any:
    return reduce(np.maximum, sizes)


# The NumPy functions that keep numbers whole. Each has a bound on its magnitude, given those of its operands.
_BOUNDS: dict[Function, Function] = {
    **dict.fromkeys([np.add, np.subtract], np.add),
    **dict.fromkeys([np.multiply, np.lcm], np.multiply),
    **dict.fromkeys(
        [np.negative, np.positive, np.absolute, np.sign, np.floor_divide, np.remainder], _largest
    ),
    **dict.fromkeys([np.maximum, np.minimum, np.gcd, np.right_shift, np.where, np.clip], _largest),
    **dict.fromkeys([np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert], lambda *a: 2 * sum(a) + 1),
    **dict.fromkeys(
        [np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal], lambda *_: 1
    ),
    np.square: np.square,
    np.power: np.float_power,
    np.left_shift: lambda a, b: (a + 1) * np.exp2(b),
}
# Python raises on these last operands, where NumPy carries on.
_UNDEFINED: dict[Function, Function] = {
    **dict.fromkeys([np.floor_divide, np.remainder], lambda b: b == 0),
    **dict.fromkeys([np.power, np.left_shift, np.right_shift], lambda b: b < 0),
}


def on_floats(function: Function, is_vectorised: bool) -> Function:
    """The function on arrays of floats, with NaN where it raises."""

    def on_arrays(*operands: Any) -> Any:
        if is_vectorised:
            try:
                # These views are read-only, so the function cannot change the data.
                shape = np.broadcast(*operands).shape
                value = np.asarray(function(*(np.broadcast_to(o, shape) for o in operands)))
                value = value.astype(float, casting="same_kind", copy=False)
                return value if value.shape == shape and value.flags.writeable else value + np.zeros(shape)
            except Exception:  # one element may be to blame
                pass
        return each(function, *operands)

    return on_arrays


def on_objects(function: Function) -> Function:
    """The function on single numbers. In arrays of objects they stay Python's, which do not wrap."""

    def on_numbers(*operands: Any) -> Any:
        with np.errstate(all="raise"):
            try:
                return np.asarray(function(*np.array([[o] for o in operands], object))).item()
            except (TypeError, IndexError):  # such as TABLE[n], which takes no objects
                return function(*operands)

    return on_numbers


class Trace:
    """The steps that a function takes on whole numbers, as a tracer records them."""

    def __init__(self, function: Function, arity: int) -> None:
        """Raises if a step is not known to keep numbers whole."""
        self.steps: list[tuple[Function, Sequence[_Tracer | int]]] = []
        self.arity = arity
        self._result = function(*(_Tracer(self, place) for place in range(arity))).place

    def kernel(self, *operands: Any) -> Any:
        undefined = []

        def apply(step: Function, *arguments: Any) -> Any:
            if step in _UNDEFINED and np.any(outside := _UNDEFINED[step](arguments[-1])):
                undefined.append(outside)
                arguments = (*arguments[:-1], np.where(outside, 1, arguments[-1]))
            return step(*arguments)

        value = self._replay(operands, apply, int)[self._result].astype(np.int64, copy=False)
        value = np.where(reduce(np.logical_or, undefined), INVALID, value) if undefined else value
        shape = np.broadcast(*operands).shape
        return value if value.shape == shape and self.steps else value + np.zeros(shape, np.int64)

    def reach(self, *sizes: Any) -> Any:
        """A bound on every step, not only on the last."""
        return _largest(*self._replay(sizes, lambda step, *of: _BOUNDS[step](*of), lambda n: abs(float(n))))

    def _replay(self, operands: Sequence[Any], apply: Function, constant: Callable[[int], Any]) -> list[Any]:
        values = list(operands)
        for step, arguments in self.steps:
            given = (values[a.place] if isinstance(a, _Tracer) else constant(a) for a in arguments)
            values.append(apply(step, *given))
        return values


class _Tracer(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for an array, and records what is done to it."""

    def __init__(self, trace: Trace, place: int) -> None:
        self._trace, self.place = trace, place

    def __array_ufunc__(self, ufunc: Any, method: str, *arguments: Any, **options: Any) -> Any:
        return self.__array_function__(ufunc if method == "__call__" else None, (), arguments, options)

    def __array_function__(self, step: Any, _: Any, arguments: Sequence[Any], options: Any) -> Any:
        is_whole = all(isinstance(a, _Tracer) or (type(a) is int and abs(a) < 2**60) for a in arguments)
        if step not in _BOUNDS or options or not is_whole:
            return NotImplemented
        self._trace.steps.append((step, arguments))
        return _Tracer(self._trace, self._trace.arity + len(self._trace.steps) - 1)

    def __bool__(self) -> bool:
        raise TypeError("a branch cannot be traced")
