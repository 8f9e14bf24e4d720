"""Reads a table of exact examples, in which an empty output is a query."""

import re
from pathlib import Path

from induct.errors import InputError
from induct.language.types import Value, read_number
from induct.problem import Example, from_examples
from induct.readers.table_files import read_rows
from induct.readers.tables import distinct_names, find_column

_NUMBER = re.compile(
    r"-?(?:0|[1-9][0-9]{0,200})(?:\.[0-9]*[1-9])?"
)  # as we would write it: not 007, nor 1.50
_TRUTHS = {"true": True, "false": False}


class ExampleTable:
    def __init__(self, path: Path, target: str | None) -> None:
        self.rows, self.separator = read_rows(path)
        filled = [sum(bool(cell.strip()) for cell in row) for row in self.rows]
        header = next((i for i, count in enumerate(filled) if count >= max(2, *filled[:50])), None)
        if header is None:
            raise InputError(f"{path}: a table needs a header, a column of inputs and a column of outputs")
        names = [name.strip() for name in self.rows[header]]
        width = max(i for i, name in enumerate(names) if name) + 1
        places = [i for i in range(header + 1, len(self.rows)) if filled[i]]
        for i in places:
            if any(cell.strip() for cell in self.rows[i][width:]):
                raise InputError(f"{path}: line {i + 1} has more values than the header has names")
            self.rows[i] += [""] * (width - len(self.rows[i]))
        columns = [[self.rows[i][c] for i in places] for c in range(width)]
        gaps = [sum(cell.strip() in ("", "?") for cell in column) for column in columns]
        self.target = find_column(target, names) if target else max(range(width), key=lambda c: (gaps[c], c))
        outputs = _typed([None if cell.strip() in ("", "?") else cell for cell in columns[self.target]])
        kept = [c for c in range(width) if c != self.target and gaps[c] < len(places)]
        is_text = any(isinstance(output, str) for output in outputs)
        inputs = list(zip(*(columns[c] if is_text else _typed(list(columns[c])) for c in kept), strict=True))
        # Digits cut out of a text are text too.
        if (
            inputs
            and any(isinstance(value, str) for value in inputs[0])
            and not any(isinstance(o, bool) for o in outputs)
        ):
            inputs = list(zip(*(columns[c] for c in kept), strict=True))
            outputs = [
                None if output is None else cell
                for output, cell in zip(outputs, columns[self.target], strict=True)
            ]
        records = list(zip(places, inputs, outputs, strict=False))
        self.blank_rows = [i for i, _, output in records if output is None]
        self.problem = from_examples(
            [Example(given, output, f"line {i + 1}") for i, given, output in records if output is not None],
            [given for _, given, output in records if output is None],
            distinct_names([names[c] or f"x{c + 1}" for c in kept]),
        )


def _typed(cells: list[str | None]) -> list[Value]:
    texts = [cell.strip() for cell in cells if cell is not None]
    if all(map(_NUMBER.fullmatch, texts)):
        return [cell and read_number(cell.strip()) for cell in cells]
    if all(text.lower() in _TRUTHS for text in texts):
        return [cell and _TRUTHS[cell.strip().lower()] for cell in cells]
    return list(cells)
