"""Fills in a table's output column from the rows that have it, and writes the result as a copy."""

import csv
import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from induct.api import Limits, solve
from induct.errors import InputError
from induct.language.catalog import GrammarLike
from induct.language.types import Value, write_number
from induct.readers.example_tables import ExampleTable
from induct.report.result import Result

_DOUBTFUL_WEIGHT = 0.02


@dataclass(frozen=True)
class Filled:
    result: Result
    path: Path | None  # None where no program was found, and nothing was written
    doubts: dict[int, list[Value]]  # by line: the value that was written, then the rivals'

    def __str__(self) -> str:
        from induct.report.text import describe, show

        lines = [describe(self.result, with_answers=False)]
        if self.path:
            lines.append(
                f"\nWrote {self.path}, with {sum(a is not None for a in self.result.answers):,} rows filled in."
            )
        for line, (written, *others) in itertools.islice(self.doubts.items(), 20):
            rivals = f", but a rival gives {' or '.join(map(show, others))}" * bool(others)
            lines.append(f"Check line {line}: {show(written)}{rivals}")
        if len(self.doubts) > 20:
            lines.append(f"... and {len(self.doubts) - 20:,} more. Fill in one of these rows and run again.")
        return "\n".join(lines)


def fill(
    path: str | Path, target: str | None = None, output: str | Path | None = None,
    grammar: GrammarLike | None = None, **limits: Unpack[Limits],
) -> Filled:  # fmt: skip
    """The copy goes to `output`, which must not exist, or else to a new file beside the table."""
    path = Path(path)
    suffix = path.suffix if path.suffix.lower() in (".csv", ".tsv", ".txt") else ".csv"
    names = (path.with_name(f"{path.stem}-filled{f'-{n}' * (n > 1)}{suffix}") for n in itertools.count(1))
    copy = Path(output) if output else next(name for name in names if not name.exists())
    if copy.exists():
        raise InputError(f"{copy} exists already; name a new file")
    table = ExampleTable(path, target)
    if not table.blank_rows:
        raise InputError(f"{path}: no row has an empty output to fill in")
    result = solve(table.problem, grammar, **limits)
    if result.best is None:
        return Filled(result, None, {})
    rivals = [rival.answers for rival in result.alternatives if rival.weight >= _DOUBTFUL_WEIGHT]
    doubts = {}
    for row, *answers in zip(table.blank_rows, result.answers, *rivals, strict=True):
        table.rows[row][table.target] = _cell(answers[0])
        distinct = [answer for i, answer in enumerate(answers) if answer not in answers[:i]]
        if len(distinct) > 1 or answers[0] is None:
            doubts[row + 1] = distinct
    try:
        with copy.open("x", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=table.separator).writerows(table.rows)
    except OSError as error:
        raise InputError(f"cannot write {copy}: {error.strerror}") from None
    return Filled(result, copy, doubts)


def _cell(value: Value) -> str:
    if isinstance(value, str):
        # A spreadsheet would run such a text as a formula.
        return "'" + value if re.match(r"\s*(?:[=@]|[-+](?![\d\s().,-]*$))", value) else value
    return "" if value is None else write_number(value)
