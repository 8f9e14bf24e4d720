"""What a session learns from: a puzzle, other examples, a sequence or a table. None of them ever changes."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

import induct
from induct.api.examples import solve
from induct.api.tables import fit
from induct.errors import InputError, excerpt
from induct.files import read_text
from induct.io.copies.cells import CellFormat
from induct.io.examples import literals
from induct.io.examples.problems import from_file
from induct.io.examples.puzzle import Equation, from_equations, read_equations
from induct.io.examples.sequence import read_sequence
from induct.io.examples.tables import ExampleTable
from induct.io.law_options import FOR_MOTION, LAW_OPTIONS, read_law_options
from induct.io.tables.cells import text_of
from induct.io.tables.column import Column
from induct.io.tables.reading import is_table, read_table
from induct.io.tables.table import Reading, Table
from induct.language.types import Exact, Value, exact
from induct.names import distinct_names
from induct.problem import Example, Problem, Row, from_examples
from induct.report.result import Result
from induct.sections.text import show


def _kept(items: tuple[Any, ...], dropped: Collection[int]) -> tuple[Any, ...]:
    return tuple(item for number, item in enumerate(items, 1) if number not in dropped)


def _numbered(items: Any) -> tuple[Any, ...]:
    return tuple(item._replace(place=f"example {n}") for n, item in enumerate(items, 1))


@dataclass(frozen=True)
class Puzzle:
    equations: tuple[Equation, ...] = ()  # with the queries of the last line, where they stood

    @property
    def examples(self) -> tuple[Equation, ...]:
        return tuple(equation for equation in self.equations if equation.output is not None)

    @property
    def count(self) -> int:
        return len(self.examples)

    def listed(self) -> dict[int, str]:
        return {n: f"{e.text} = {show(e.output)}" for n, e in enumerate(self.examples, 1)}

    def without(self, numbers: Collection[int]) -> "Puzzle":
        return Puzzle(_numbered(_kept(self.examples, numbers)))

    def extended(self, line: str) -> "Puzzle":
        typed = read_equations(line, after_examples=bool(self.equations))
        if not typed:
            raise InputError(f"{excerpt(line)} is not an example, a query or a command; try help")
        puzzle = Puzzle(_numbered([*self.examples, *typed]))
        from_equations(list(puzzle.equations))  # refuses what does not go with the rest
        return puzzle

    def search(self, **options: Any) -> Result:
        return solve(from_equations(list(self.equations)), **options)


@dataclass(frozen=True)
class Pairs:
    examples: tuple[Example, ...] = ()
    queries: tuple[Row, ...] = ()
    names: tuple[str, ...] = ()
    task: Problem | None = None  # from SyGuS, which has types and a grammar of its own

    @property
    def count(self) -> int:
        return len(self.examples)

    def listed(self) -> dict[int, str]:
        return {
            n: f"{', '.join(map(show, e.inputs))} -> {show(e.output)}" for n, e in enumerate(self.examples, 1)
        }

    def without(self, numbers: Collection[int]) -> "Pairs":
        return replace(self, examples=_numbered(_kept(self.examples, numbers)), queries=())

    def extended(self, line: str) -> "Pairs":
        inputs, output, _ = self.examples[0] if self.examples else ((), False, "")
        of_texts = all(type(value) is str for value in inputs) and type(output) in (str, bool)
        is_bare = of_texts and not literals.has_literals(line) and len(re.split(literals.ARROW, line)) == 2
        records = literals.bare_records(line, type(output) is str) if is_bare else literals.read_records(line)
        typed = (Example(*record) for record in records if record[1] is not None)
        queries = tuple(inputs for inputs, output, _ in records if output is None)
        pairs = replace(self, examples=_numbered([*self.examples, *typed]), queries=queries)
        pairs.problem()
        return pairs

    def problem(self) -> Problem:
        problem = from_examples(self.examples, self.queries, self.names)
        if self.task is None:
            return problem
        return replace(
            self.task, examples=problem.examples, queries=problem.queries, questions=problem.questions
        )

    def search(self, **options: Any) -> Result:
        return solve(self.problem(), **options)


@dataclass(frozen=True)
class Terms:
    terms: tuple[Exact | None, ...] = ()

    @property
    def known(self) -> tuple[Exact | None, ...]:
        """Without the places at the end that were only asked for."""
        return self.terms[: max((i + 1 for i, term in enumerate(self.terms) if term is not None), default=0)]

    @property
    def count(self) -> int:
        return len(self.known)

    def listed(self) -> dict[int, str]:
        return {n: "?" if term is None else show(term) for n, term in enumerate(self.known, 1)}

    def without(self, numbers: Collection[int]) -> "Terms":
        """The others keep their places."""
        return Terms(
            Terms(tuple(None if n in numbers else term for n, term in enumerate(self.terms, 1))).known
        )

    def extended(self, line: str) -> "Terms":
        typed = read_sequence(f"0, {line}")
        if typed is None:
            raise InputError(
                f"{excerpt(line)} is not more terms of the sequence, nor a command; clear starts again"
            )
        return Terms((*self.known, *typed[1:]))

    def search(self, **options: Any) -> Result:
        return solve(list(self.terms), **options)


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows go by their lines in the file, as they do in the notes of a result."""

    table: Table
    target: str | None = None
    inputs: tuple[str, ...] | None = None
    sought: str = "law"  # or "dynamics", or "invariants"

    @property
    def count(self) -> int:
        return len(self.table.places)

    def listed(self) -> "RowTexts":
        return RowTexts(self.table)

    def without(self, numbers: Collection[int]) -> "Rows":
        return replace(self, table=self.table.take(~np.isin(self.table.places, list(numbers))))

    def with_row(self, cells: dict[str, Value]) -> Self:
        table = self.table

        def extended(column: Column, value: Value) -> Column:
            if isinstance(value, float) and table.separator:  # as the others are written
                value = CellFormat.of(column, table.mark(column))(exact(value))
            return replace(column, cells=np.append(column.cells.astype(object), np.array([value], object)))

        values = (cells.get(name, "") for name in distinct_names(table.names))
        columns, last = tuple(map(extended, table.columns, values)), table.places.max(initial=0)
        return replace(self, table=replace(table, columns=columns, places=np.append(table.places, last + 1)))

    def search(self, **options: Any) -> Result:
        """Settings that are for another kind of search wait for that."""
        taken = {"dynamics": ("by", *FOR_MOTION), "invariants": ("by", "time")}
        own = taken.get(self.sought, set(LAW_OPTIONS) - set(FOR_MOTION))
        options = read_law_options({n: v for n, v in options.items() if n in own or n not in LAW_OPTIONS})
        if self.sought in taken:
            return getattr(induct, self.sought)(self.table, inputs=self.inputs, **options)
        return fit(self.table, target=self.target, inputs=self.inputs, **options)


class RowTexts(Mapping[int, str]):
    """A row is written out only when it is looked at."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def __len__(self) -> int:
        return len(self._table.places)

    def __iter__(self) -> Iterator[int]:
        return iter(self._table.places.tolist())

    def __getitem__(self, number: int) -> str:
        table, row = self._table, int(self._table.places.searchsorted(min(number, 2**62)))
        if row == len(self) or table.places[row] != number:
            raise KeyError(number)
        return ", ".join(
            f"{c.name} = {text}" for c in table.columns if (text := text_of(c.cells[row]).strip())
        )


Material = Puzzle | Pairs | Terms | Rows


def first_typed(line: str) -> Puzzle | Pairs | Terms:
    """The first line shows what kind of examples these are."""
    if literals.has_literals(line) or literals.has_bare_texts(line):
        return Pairs().extended(line)
    return Terms(tuple(terms)) if (terms := read_sequence(line)) else Puzzle().extended(line)


def examples_in(path: Path, reading: Reading) -> Puzzle | Pairs | Terms:
    encoding = reading.get("encoding")
    task = (
        ExampleTable(read_table(path, **reading)).problems()[0]
        if is_table(path)
        else from_file(path, encoding)
    )
    if isinstance(task, list):
        return Terms(tuple(task))
    if task.is_riddle:
        return Puzzle().extended(read_text(path, encoding=encoding))
    return Pairs(
        _numbered(task.examples),
        tuple(query for query in task.queries if None not in query),
        tuple(v.name for v in task.inputs),
        task if task.is_sygus else None,
    )
