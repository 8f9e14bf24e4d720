"""Functions whose source goes out with the Python exports that call them."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from induct.language.types import Exact


def whole(number: Exact) -> int:
    if number != int(number):
        raise ValueError(f"{number} is not a whole number")
    return int(number)


def natural(number: Exact) -> int:
    if number != int(number) or number < 0:
        raise ValueError(f"{number} is not a natural number")
    return int(number)


def positive(number: Exact) -> int:
    if number != int(number) or number < 1:
        raise ValueError(f"{number} is not a positive whole number")
    return int(number)


def nonzero(number: Any) -> Any:
    return np.where(number == 0, np.nan, number)


def known(value: Any, *needed: Any) -> Any:
    """The value, or NaN where anything that it needs is NaN or None."""
    columns = np.broadcast_arrays(value, *needed)
    missing = np.any([(c != c) | np.equal(c, np.array(None)) for c in columns], axis=0)
    value = columns[0] if columns[0].dtype == float else columns[0].astype(object)
    value = np.where(missing, np.nan, value) if missing.any() else np.array(value.tolist())
    return value if value.ndim else value.item()


def each(function: Callable[..., Any], *columns: Any) -> Any:
    """The function's value on each row, or NaN where it has none."""

    def on_row(*row: Any) -> Any:
        try:
            return float(function(*row))
        except Exception:
            return np.nan

    return np.vectorize(on_row, otypes=[float])(*columns)


def exactly(function: Callable[..., Any], unused: Collection[int] = ()) -> Any:
    """Feeds it integers and fractions, which neither wrap nor round. A float in gives a float out."""
    import functools
    import inspect
    from fractions import Fraction

    def exact(value: Any) -> Any:
        value = value.tolist() if hasattr(value, "tolist") else value
        if value is None or value != value:
            raise ValueError("a value is missing")
        if type(value) in (list, tuple):
            return type(value)(map(exact, value))
        if isinstance(value, float):
            value = Fraction(str(value) if value.is_integer() else f"{value:.15g}")
        return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value

    @functools.wraps(function)
    def on_values(*given: Any, **named: Any) -> Any:
        row = inspect.signature(function).bind(*given, **named).args
        value = exact(function(*(v if i in unused else exact(v) for i, v in enumerate(row))))
        return (
            float(value)
            if type(value) in (int, Fraction) and any(isinstance(v, float) for v in row)
            else value
        )

    return on_values


def by_row(function: Callable[..., Any], lists: Collection[int] = ()) -> Any:
    """Lets it take columns, and gives NaN in the rows where it raises."""
    import functools
    import inspect

    def or_nan(*row: Any) -> Any:
        try:
            return function(*row)
        except Exception:
            return float("nan")

    @functools.wraps(function)
    def on_columns(*given: Any, **named: Any) -> Any:
        row = inspect.signature(function).bind(*given, **named).args
        ranks = [type(v) is list or getattr(v, "ndim", False) for v in row]
        single = {i for i, rank in enumerate(ranks) if i in lists or not rank}
        if len(single) == len(row):
            return function(*row)
        from fractions import Fraction

        import numpy

        columns = (v if i in single else numpy.asarray(v, object) for i, v in enumerate(row))
        column = numpy.vectorize(or_nan, [object], excluded=single)(*columns)
        if column.size and all(type(v) in (int, bool) and abs(v) < 2**63 for v in column.flat):
            return numpy.array(column.tolist())
        fits = all(
            isinstance(v, float) or (type(v) in (int, Fraction) and abs(v) < 2**53) for v in column.flat
        )
        return column.astype(float) if fits else column

    return on_columns


def as_lists(value: Any) -> Any:
    """With lists for its arrays and tuples."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(map(as_lists, value)) if type(value) in (list, tuple, range) else value
