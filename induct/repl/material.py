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
from induct.io.examples.problems import Task, from_file, from_text
from induct.io.examples.prose import without_options
from induct.io.examples.puzzle import Equation, from_equations, puzzle_of, read_equations
from induct.io.examples.questions import Question
from induct.io.examples.tables import ExampleTable
from induct.io.law_options import FOR_MOTION, LAW_OPTIONS, read_law_options
from induct.language.program import Program
from induct.language.sequence_programs import SequenceProgram
from induct.language.types import Exact, Value, exact
from induct.names import distinct_names
from induct.problem import Example, Problem, Row, from_examples
from induct.report.result import Result
from induct.sections.text import show
from induct.sequences.series import Series
from induct.tables.cells import text_of
from induct.tables.column import Column
from induct.tables.reading import is_table, read_table
from induct.tables.table import Reading, Table


def _kept(items: tuple[Any, ...], dropped: Collection[int]) -> tuple[Any, ...]:
    return tuple(item for number, item in enumerate(items, 1) if number not in dropped)


def _is_options(line: str) -> bool:
    return without_options(f"?\n{line}")[0].strip() == "?"


def _numbered(items: Any) -> tuple[Any, ...]:
    return tuple(item._replace(place=f"example {n}") for n, item in enumerate(items, 1))


@dataclass(frozen=True)
class Puzzle:
    equations: tuple[Equation, ...] = ()  # with the queries of the last line, where they stood

    @property
    def examples(self) -> tuple[Equation, ...]:
        return tuple(equation for equation in self.equations if not equation.is_query)

    @property
    def count(self) -> int:
        return len(self.examples)

    def listed(self) -> dict[int, str]:
        return {n: f"{e.text} = {show(e.output)}" for n, e in enumerate(self.examples, 1)}

    def without(self, numbers: Collection[int]) -> "Puzzle":
        return Puzzle(_numbered(_kept(self.examples, numbers)))

    def extended(self, line: str) -> "Puzzle | Posted":
        if _is_options(line):
            lines = (f"{e.text} = {'?' if e.output is None else e.output}" for e in self.equations)
            return Posted((*lines, line))
        typed = read_equations(line, after_examples=bool(self.equations))
        if not typed:
            raise InputError(f"{excerpt(line)} is not an example, a query or a command; try help")
        puzzle = Puzzle(_numbered([*self.examples, *typed]))
        from_equations(list(puzzle.equations))  # refuses what does not go with the rest
        return puzzle

    def search(self, **options: Any) -> Result:
        return solve(puzzle_of(list(self.equations)), **options)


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

    def extended(self, line: str) -> "Terms | Posted":
        if _is_options(line):
            return Posted((", ".join("?" if t is None else str(t) for t in self.terms), line))
        if (typed := _plain_terms(posted(f"0, {line}"))) is None:
            raise InputError(
                f"{excerpt(line)} is not more terms of the sequence, nor a command; clear starts again"
            )
        return Terms((*self.known, *typed[1:]))

    def search(self, **options: Any) -> Result:
        return solve(list(self.terms), **options)


@dataclass(frozen=True)
class Posted:
    """A puzzle of any other kind, as the lines that were typed."""

    lines: tuple[str, ...] = ()

    @property
    def count(self) -> int:
        return len(self.lines)

    @property
    def question(self) -> Task:
        return from_text("\n".join(self.lines))

    def listed(self) -> dict[int, str]:
        return dict(enumerate(self.lines, 1))

    def without(self, numbers: Collection[int]) -> "Posted":
        return Posted(_kept(self.lines, numbers))

    def extended(self, line: str) -> "Posted":
        """By options; or by more equations, coded words, or numbers with a yes or a no."""
        old, new = self.question, Posted((*self.lines, line))
        if isinstance(whole := new.question, Question) and isinstance(old, Question):
            is_list = old.readings.keys() & {"as equations", "as a concept", "as a code"}
            is_item = re.search(rf"=|{literals.ARROW}", line) and not (posted(line) and "?" in line)
            if (whole.options and not old.options) or (
                is_list and is_item and is_list <= whole.readings.keys()
            ):
                return new
        raise InputError(f"{excerpt(line)} does not go with the puzzle so far; clear starts again")

    def search(self, **options: Any) -> Result:
        return solve(self.question, **options)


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


Typed = Puzzle | Pairs | Terms | Posted
Material = Typed | Rows


def posted(text: str) -> Question | None:
    """None unless it is a puzzle on its own, and neither an operator puzzle nor examples."""
    try:
        question = from_text(text)
    except InputError:
        return None
    if isinstance(question, Problem) or ("as any texts" in question.readings and text.islower()):
        return None
    return None if "as an operator puzzle" in question.readings and not question.options else question


def _plain_terms(question: Question | None) -> tuple[Exact | None, ...] | None:
    series = question and not question.options and next(iter(question.readings.values()))
    is_plain = isinstance(series, Series) and series == Series(series.terms, series.as_written)
    return tuple(series.terms) if is_plain else None  # type: ignore[union-attr]


def first_typed(line: str) -> Typed:
    """The first line shows what kind of examples these are."""
    if question := posted(line):
        terms = _plain_terms(question)
        return Terms(terms) if terms and "/" not in line else Posted(tuple(line.strip().splitlines()))
    if literals.has_literals(line) or literals.has_bare_texts(line):
        return Pairs().extended(line)
    if len(line.split()) > 2 and "=" not in line:
        from_text(line)  # its refusal says where reading stopped
    return Puzzle().extended(line)


def after(old: Typed, line: str, rule: Program | None) -> tuple[Typed, bool]:
    """With one more line, and whether that starts anew: a whole puzzle does, and three terms that the rule refutes."""
    question = posted(line)
    terms = [term for term in _plain_terms(question) or () if term is not None]
    is_whole = question is not None and (len(terms) > 2 or not terms) and not line.lstrip().startswith(",")
    if isinstance(old, Terms) and is_whole and terms:
        new = old.extended(line) if re.match(r"[\s\d?_+-]", line) else None
        expected = isinstance(rule, SequenceProgram) and isinstance(new, Terms) and all(
            term in (None, rule.term_or_none(n)) for n, term in enumerate(new.terms[:100], rule.first_index)
        )  # fmt: skip
        return (new, False) if new and expected else (first_typed(line), True)
    try:
        return old.extended(line), False
    except InputError:
        if not is_whole:
            raise
    return first_typed(line), True


def examples_in(path: Path, reading: Reading) -> Typed:
    encoding = reading.get("encoding")
    task = (
        ExampleTable(read_table(path, **reading)).problems()[0]
        if is_table(path)
        else from_file(path, encoding)
    )
    if isinstance(task, Question):
        return first_typed(read_text(path, encoding=encoding))
    return Pairs(
        _numbered(task.examples),
        tuple(query for query in task.queries if None not in query),
        tuple(v.name for v in task.inputs),
        task if task.is_sygus else None,
    )
