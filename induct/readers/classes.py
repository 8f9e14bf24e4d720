"""Turns a table whose target names classes into observations."""

import re
from collections import Counter
from typing import Any

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.types import Mask, Value
from induct.measurements import Observations, listed
from induct.readers.cells import is_missing, is_number
from induct.readers.tables import (
    Table,
    data_rows,
    distinct_names,
    find_column,
    is_row_number,
    numeric_columns,
    per_row,
)

MOST_CLASSES = 100
_MOST_CATEGORIES = 30
_UNKNOWN = re.compile(r"|\?|n/?a|nan|null|#n/a", re.I)  # "none" and "-" may well name a class


def holds_classes(column: np.ndarray) -> bool:
    """Whether it has texts or truth values."""
    if column.dtype.kind in "fiuMmc":
        return False
    some = [cell for cell in column[:: len(column) // 500 + 1].tolist() if not _is_unknown(cell)]
    return sum(is_number(cell) and not isinstance(cell, bool) for cell in some) <= len(some) / 2


def observations(table: Table, target: str | None, weights: Any = None) -> Observations:
    """The target is the last column unless it is named."""
    notes, chosen = (
        list(table.notes),
        len(table.names) - 1 if target is None else find_column(target, table.names),
    )
    given = (
        None
        if weights is None or isinstance(weights, str)
        else per_row(weights, len(table.places), "weights")
    )
    rows = _filled_rows(table, notes)
    numbers = numeric_columns(table, rows)
    table = table if rows.all() else table.take(rows)
    if isinstance(weights, str):
        if (place := find_column(weights, table.names)) not in numbers:
            raise InputError(f"the weights column {excerpt(table.names[place])} does not hold numbers")
        weight = numbers[place]
    else:
        place, weight = -1, np.ones(len(table.places)) if given is None else given[rows]

    labels, y = categories(table, chosen)
    complete, inputs, skipped = (y >= 0) & np.isfinite(weight), dict[int, np.ndarray](), []
    for i, name in enumerate(table.names):
        if i in (chosen, place) or (i in numbers and is_row_number(name, numbers[i])):
            continue
        if i in numbers:
            inputs[i] = numbers[i]
            complete &= np.isfinite(inputs[i])
            continue
        texts, codes = categories(table, i)
        if 0 < len(texts) <= min(_MOST_CATEGORIES, max(2, 0.6 * len(codes))):
            inputs[i] = np.array(list(map(str, texts)), object)[codes]
            complete &= codes >= 0
        elif name:
            skipped.append(excerpt(name))
    if skipped:
        notes.append(f"Left out, for holding neither numbers nor a few categories: {', '.join(skipped)}.")
    if not inputs:
        raise InputError("classes need a column of numbers or of categories besides the target")
    if not complete.all():
        notes.append(f"Left out, for a missing value: {listed(table.place_word, table.places[~complete])}.")
    if (wrong := complete & (weight < 0)).any():
        raise InputError(f"{table.place_word} {table.places[wrong][0]}: weights must be positive")
    if not (complete := complete & (weight > 0)).any():
        raise InputError(
            "no row has a value in every column" + ", and a weight above zero" * (weights is not None)
        )
    present, y = np.unique(y[complete], return_inverse=True)
    if len(present) > MOST_CLASSES:
        raise InputError(
            f"{excerpt(table.names[chosen])} has {len(present):,} classes; at most {MOST_CLASSES} are allowed"
        )
    return Observations(
        distinct_names([table.names[i] or f"x{i + 1}" for i in inputs]),
        [column if complete.all() else column[complete] for column in inputs.values()],
        table.names[chosen] or "y", y, [labels[i] for i in present], weight[complete] / weight[complete].mean(),
        table.places[complete], table.place_word, tuple(notes),
    )  # fmt: skip


def categories(table: Table, column: int) -> tuple[list[Value], np.ndarray]:
    """The distinct values in order, and each row's place among them; -1 where it has none."""
    cells = table.columns[column].tolist()
    try:
        counts = Counter(cells)
    except TypeError:
        raise InputError(
            f"the column {excerpt(table.names[column])} must hold one value in each row"
        ) from None
    commonest: dict[Value, Value] = {}
    meant: dict[Any, Value] = {}
    for cell, _ in counts.most_common():
        if _is_unknown(cell) and (table.is_typed or not isinstance(cell, str)):
            continue
        label = _label(cell, table.is_typed)
        # People type Yes, yes and YES for one class, but A and a may be two.
        is_word = table.is_typed and isinstance(label, str) and len(label) > 1
        meant[cell] = commonest.setdefault(label.casefold() if is_word else label, label)
    if len({type(label) for label in meant.values()}) > 1:
        meant = {cell: str(label) for cell, label in meant.items()}
    labels = sorted(set(meant.values()))
    places = {label: place for place, label in enumerate(labels)}
    codes = {cell: places[label] for cell, label in meant.items()}
    return labels, np.array([codes.get(cell, -1) for cell in cells], np.int64)


def _label(cell: Any, is_typed: bool) -> Value:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if isinstance(cell, str):
        return " ".join(cell.split()) if is_typed else cell
    return cell if isinstance(cell, int) else str(cell)


def _is_unknown(cell: Any) -> bool:
    return bool(_UNKNOWN.fullmatch(cell.strip())) if isinstance(cell, str) else is_missing(cell)


def _filled_rows(table: Table, notes: list[str]) -> Mask:
    if not all(holds_classes(column) for column in table.columns):
        return data_rows(table, notes)
    return sum(
        np.array([not _is_unknown(cell) for cell in column.tolist()], int) for column in table.columns
    ) > np.ones(1)
