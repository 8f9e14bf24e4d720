"""Fills in a table's output column from the rows that have it, and writes the result as a copy."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from induct.api.examples import solve
from induct.api.run import Options
from induct.errors import InputError
from induct.files import unused_path, write_new
from induct.language.catalog import GrammarLike
from induct.language.types import Value
from induct.readers.example_tables import ExampleTable
from induct.report.result import Result
from induct.report.spreadsheets import cell, csv_text
from induct.report.text import describe, show

_DOUBTFUL_WEIGHT = 0.02


@dataclass(frozen=True)
class Filled:
    result: Result
    path: Path | None  # None where no program was found, and nothing was written
    doubts: dict[int, list[Value]]  # by line: the value that was written, then the rivals'

    def __str__(self) -> str:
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
    grammar: GrammarLike | None = None, **options: Unpack[Options],
) -> Filled:  # fmt: skip
    """The copy goes to `output`, which must not exist, or else to a new file beside the table."""
    path = Path(path)
    suffix = path.suffix if path.suffix.lower() in (".csv", ".tsv", ".txt") else ".csv"
    copy = Path(output) if output else unused_path(path.with_name(f"{path.stem}-filled{suffix}"))
    if copy.exists():
        raise InputError(f"{copy} exists already; name a new file")
    table = ExampleTable(path, target)
    if not table.blank_rows:
        raise InputError(f"{path}: no row has an empty output to fill in")
    result = solve(table.problem, grammar, **options)
    if result.best is None:
        return Filled(result, None, {})
    rivals = [rival.answers for rival in result.alternatives if rival.weight >= _DOUBTFUL_WEIGHT]
    doubts = {}
    for row, *answers in zip(table.blank_rows, result.answers, *rivals, strict=True):
        table.rows[row][table.target] = cell(answers[0])
        distinct = [answer for i, answer in enumerate(answers) if answer not in answers[:i]]
        if len(distinct) > 1 or answers[0] is None:
            doubts[row + 1] = distinct
    write_new(copy, csv_text(table.rows, table.separator), "utf-8-sig")
    return Filled(result, copy, doubts)
