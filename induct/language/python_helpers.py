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


def exactly(function: Callable[..., Any], lists: Collection[str] = (), unused: Collection[str] = ()) -> Any:
    """Feeds it integers and fractions, which neither wrap nor round, and columns row by row."""
    import functools
    import inspect
    from fractions import Fraction

    signature = inspect.signature(function)

    def exact(value: Any) -> Any:
        value = value.tolist() if hasattr(value, "tolist") else value
        if value is None or value != value:
            raise ValueError("a value is missing")
        if type(value) in (list, tuple):
            return type(value)(map(exact, value))
        if isinstance(value, float):
            value = Fraction(str(value) if value.is_integer() else f"{value:.15g}")
        return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value

    def on_row(row: dict[str, Any]) -> Any:
        value = exact(function(*(v if name in unused else exact(v) for name, v in row.items())))
        is_rounded = type(value) in (int, Fraction) and any(isinstance(v, float) for v in row.values())
        return float(value) if is_rounded else value

    def on_columns(given: dict[str, Any], names: list[str]) -> Any:
        import numpy

        def or_nan(*row: Any) -> Any:
            try:
                return on_row(given | dict(zip(names, row, strict=True)))
            except Exception:
                return numpy.nan

        column = numpy.vectorize(or_nan, otypes=[object])(*(numpy.asarray(given[n], object) for n in names))
        if column.size and all(type(v) in (int, bool) and abs(v) < 2**63 for v in column.flat):
            return numpy.array(column.tolist())
        fits = all(
            isinstance(v, float) or (type(v) in (int, Fraction) and abs(v) < 2**53) for v in column.flat
        )
        return column.astype(float) if fits else column

    @functools.wraps(function)
    def on_any(*arguments: Any, **named: Any) -> Any:
        given = signature.bind(*arguments, **named).arguments
        names = [
            n for n, v in given.items() if n not in lists and (type(v) is list or getattr(v, "shape", None))
        ]
        return on_columns(given, names) if names else on_row(given)

    return on_any
