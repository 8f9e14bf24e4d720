"""Fills in a table's output column from the rows that have it, in a copy."""

import itertools
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from induct.api.examples import solve_table
from induct.api.run import READING_KINDS, TableOptions
from induct.arguments import checking
from induct.errors import InputError, excerpt
from induct.files import parted, suffix_of, unused_path
from induct.io.copies.cells import plain
from induct.io.copies.tables import Edit, check_output, suffix_of_copy
from induct.io.examples.tables import ExampleTable
from induct.language.catalog import GrammarLike
from induct.language.types import Value
from induct.report.result import Result
from induct.sections.kinds import Row, Section
from induct.sections.reported import Reported
from induct.sections.text import show
from induct.tables.reading import read_table, reading_options

_DOUBTFUL_WEIGHT = 0.02
_SHOWN_DOUBTS = 20


@dataclass(frozen=True)
class Filled(Reported):
    """What `fill` did: the `result` of the search for the `target`, and the copy, at `path` or as `table`.

    `doubts` has, by its line or row, each cell to check: the value that was written, and then the rivals'.
    """

    result: Result
    target: str
    path: Path | None
    doubts: dict[int, list[Value]]
    table: Any = None
    place_word: str = "line"

    def report(self) -> Iterator[Section]:
        if not self.result.best:
            yield from self.result.report()
            return
        yield from (
            section for section in self.result.report() if section.label
        )  # the answers are in the copy
        count, where = sum(a is not None for a in self.result.answers), f", in {self.path}" * bool(self.path)
        yield Row("", f"Filled {excerpt(self.target)} in {count:,} row{'s' * (count != 1)}{where}.")
        for place, (written, *others) in itertools.islice(self.doubts.items(), _SHOWN_DOUBTS):
            rivals = f", but a rival gives {' or '.join(map(show, others))}" * bool(others)
            yield Row("", f"Check {self.place_word} {place}: {show(written)}{rivals}")
        if (more := len(self.doubts) - _SHOWN_DOUBTS) > 0:
            yield Row("", f"... and {more:,} more. Fill in one of these rows and run again.")


@checking(output="path", inputs="list", **READING_KINDS)
def fill(
    path: Any, target: str | None = None, output: str | os.PathLike[str] | None = None,
    grammar: GrammarLike | None = None, *, inputs: Sequence[str] | None = None, **options: Unpack[TableOptions],
) -> Filled:  # fmt: skip
    """Learns the column with empty cells from the rows that have it, and fills it in.

    Parameters
    ----------
    path : of a table; or a data frame or a mapping of columns, whose copy is the `table` of what is returned.
    target, inputs : the column to fill in, and those to learn it from.
    output : where a file's copy goes; by default to a new file beside it.
    grammar, **options : as for `solve`.

    Examples
    --------
    >>> induct.fill({"name": ["ada", "alan", "grace"], "badge": ["ADA", "ALAN", None]}).table["badge"]
    ['ADA', 'ALAN', 'GRACE']
    """
    search: dict[str, Any] = dict(options)
    table = read_table(path, wanted=[target] if target else (), **reading_options(search))
    copy = Path(output) if output else None
    if table.file and not copy:
        if str(table.file.path) == "-":
            raise InputError("a table from standard input needs --output")
        (head, suffix), format_ = parted(table.file.path), suffix_of_copy(table)
        suffix = suffix if format_ == suffix_of(table.file.path) else format_
        copy = unused_path(table.file.path.with_name(f"{head}-filled{suffix}"))
    if copy:
        check_output(table, copy)
    examples = ExampleTable(table, target, inputs)
    name = table.names[examples.target]
    if not examples.blank_rows:
        raise InputError(f"no row has an empty {excerpt(name) if target else 'cell'} to fill in")
    result = solve_table(examples, grammar, **search)
    if result.best is None:
        return Filled(result, name, None, {})
    rivals = [rival.answers for rival in result.alternatives if rival.weight >= _DOUBTFUL_WEIGHT]
    doubts = {}
    for row, *answers in zip(examples.blank_rows, result.answers, *rivals, strict=True):
        distinct = [answer for i, answer in enumerate(answers) if answer not in answers[:i]]
        if len(distinct) > 1 or answers[0] is None:
            doubts[int(table.places[row])] = distinct
    answered = zip(examples.blank_rows, result.answers, strict=True)
    edit = Edit(table, examples.target, {row: answer for row, answer in answered if answer is not None})
    if copy:
        edit.write(copy)
    return Filled(result, name, copy, doubts, None if table.file else _copy_of(path, edit), table.place_word)


def _copy_of(data: Any, edit: Edit) -> Any:
    if not (hasattr(data, "iloc") or isinstance(data, Mapping)):
        return edit.columns()
    key = list(data)[edit.column]
    cells = list(data.iloc[:, edit.column] if hasattr(data, "iloc") else data[key])
    for row, value in edit.values.items():
        cells[edit.table.places[row] - 1] = value if isinstance(value, int | list) else plain(value)
    if isinstance(data, Mapping):
        return {**data, key: cells}
    copy = data.copy()
    copy.isetitem(edit.column, cells)
    return copy
