"""Applies a saved result or program to the rows of a file."""

from pathlib import Path
from typing import Unpack

import numpy as np

from induct.errors import InputError
from induct.io.copies.tables import Edit
from induct.language.program import Program
from induct.measurements import listed
from induct.names import distinct_names
from induct.report.predictions import Predictions, predicted
from induct.report.result import Result
from induct.tables.reading import read_table
from induct.tables.table import Reading


def with_predictions(
    found: Result | Program, path: Path, interval: float | None, **reading: Unpack[Reading]
) -> tuple[Edit, list[str]]:
    """The table with more columns, which are empty where the program is undefined; and notes."""
    best = next(iter(found.programs), None) if isinstance(found, Result) else found
    table = read_table(path, wanted=[v.name for v in best.used] if best else (), **reading)
    if isinstance(found, Result):
        columns, notes = predicted(found, table, interval)
        if (is_outside := columns.pop("is_outside")).any():
            notes.append(
                f"Outside the range of the data: {listed(table.place_word, table.places[is_outside])}."
            )
        columns |= {"outside": is_outside} if interval else {}
    elif interval:
        raise InputError("a bare program has no intervals; save the whole result")
    else:
        predictions = Predictions(found, table)
        columns, notes = {"value": predictions.of(found)}, predictions.notes
    name = f"predicted {found.fitted.target}" if isinstance(found, Result) and found.fitted else "predicted"
    name = name if "value" in columns else f"predicted {next(iter(columns))}"
    names = distinct_names([*filter(None, table.names), name, *list(columns)[1:]])[-len(columns) :]
    first, *others = (
        dict(enumerate(c.tolist() if isinstance(c, np.ndarray) else c)) for c in columns.values()
    )
    edit = Edit(table, len(table.columns), first, names[0], dict(zip(names[1:], others, strict=True)))
    return edit, [f"Read {table}.", *notes]
