"""Which sets of points a grammar shatters: for each way of labelling them, it has a program."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from induct.arguments import checking
from induct.bank.bottom_up import MILLISECOND, BottomUp
from induct.bank.table import warm_up
from induct.driver.budget import Budget, Limits
from induct.driver.stops import Stopped
from induct.errors import InputError, excerpt, refuse_unknown
from induct.exact.suggestions import only_compares, thresholds
from induct.language import catalog
from induct.language.catalog import GrammarLike
from induct.language.columns import Columns
from induct.language.grammar import Grammar
from induct.language.operators import INVALID
from induct.language.program import Program
from induct.language.types import BOOL, NUMBER, Integers, Value, thawed
from induct.problem import from_pairs
from induct.sections.kinds import Row, Section, Table
from induct.sections.reported import Reported

MOST_POINTS = 16
_IDLE_POOLS = 4
_SHOWN_LABELLINGS = 32

Labels = tuple[bool, ...]


@dataclass(frozen=True)
class Shattering(Reported):
    """Whether a grammar shatters the `points`, as its truth value.

    `programs` has the smallest for each labelling that was found, and `missing` the other labellings. It
    `is_settled` unless a longer search might find those.
    """

    points: list[Value]
    programs: dict[Labels, Program]
    is_settled: bool

    def __bool__(self) -> bool:
        return len(self.programs) == 2 ** len(self.points)

    @property
    def missing(self) -> list[Labels]:
        return [
            labels
            for labels in itertools.product((False, True), repeat=len(self.points))
            if labels not in self.programs
        ]

    def report(self) -> Iterator[Section]:
        found = (
            f"{len(self.programs):,} of the {2 ** len(self.points):,} labellings of {len(self.points)} points"
        )
        if self:
            yield Row("", f"Shattered: it has {found}.")
        elif self.is_settled:
            yield Row("", f"Not shattered: it has {found}, and no program gives {_signs(self.missing[0])}.")
        else:
            yield Row(
                "", f"Not shown to be shattered: the search found {found}, but not {_signs(self.missing[0])}."
            )
        yield self.table()

    def table(self) -> Table:
        """The first labellings, with their programs."""
        first = sorted(self.programs)[:_SHOWN_LABELLINGS]
        return Table(
            "Programs", ["Labels", "Program"], ((_signs(k), self.programs[k]) for k in first), lines=()
        )


@dataclass(frozen=True)
class Capacity(Reported):
    """A lower bound on a VC dimension, `at_least`; and its `witness`, the shattering of that many points."""

    witness: Shattering

    @property
    def at_least(self) -> int:
        return len(self.witness.points)

    def report(self) -> Iterator[Section]:
        points = ", ".join(map(str, self.witness.points)) or "no point"
        yield Row("", f"The VC dimension is at least {self.at_least}: it shatters {points}.")
        yield self.witness.table()


@checking(points="list")
def shatters(grammar: GrammarLike, points: Iterable[Value], **limits: Unpack[Limits]) -> Shattering:
    """Whether the grammar has a program for every way of labelling the points true or false.

    Parameters
    ----------
    grammar : a built-in name, a .lark file or a `Grammar`. Where it gives numbers, the positive ones mean true.
    points : up to 16 inputs, as in `search`.
    seconds, threads, max_size, memory, seed : as for `search`.

    Examples
    --------
    >>> bool(induct.shatters("intervals", [1, 2])), induct.shatters("intervals", [1, 2, 3]).missing
    (True, [(True, False, True)])
    """
    labeller = _Labeller(catalog.grammar(grammar), list(points), _budget(limits, "shatters"))
    return labeller.explored(float("inf")).shattering(range(len(labeller.rows)))


def capacity(grammar: GrammarLike, inputs: int = 2, **limits: Unpack[Limits]) -> Capacity:
    """A lower bound on a grammar's VC dimension: the largest shattered set that is found among random points.

    Parameters
    ----------
    grammar : a built-in name, a .lark file or a `Grammar`.
    inputs : how many each point has.
    seconds, threads, max_size, memory, seed : as for `search`.

    Examples
    --------
    >>> induct.capacity("intervals", inputs=1).at_least
    2
    """
    language, budget = catalog.grammar(grammar), _budget(limits, "capacity")
    if not isinstance(inputs, int) or not 0 < inputs <= MOST_POINTS:
        raise InputError(f"inputs must be a whole number from 1 to {MOST_POINTS}, not {excerpt(inputs)}")
    best, idle = Shattering([], {}, True), 0
    with suppress(Stopped):
        for pool in _pools(language, inputs, budget.seed):
            labeller, idle = _Labeller(language, pool, budget).explored(150 * MILLISECOND), idle + 1
            for subset in labeller.shattered_subsets(len(best.points)):
                best, idle = labeller.shattering(subset), 0
            if idle == _IDLE_POOLS or len(best.points) == len(pool):
                break
    return Capacity(best)


def _budget(limits: Limits, taker: str) -> Budget:
    refuse_unknown(limits, ["seconds", "threads", "max_size", "memory", "seed"], taker)
    warm_up()
    return Budget(**limits)


def _signs(labels: Labels) -> str:
    return " ".join("+" if label else "-" for label in labels)


class _Labeller:
    def __init__(self, grammar: Grammar, points: Sequence[Value], budget: Budget) -> None:
        if not 0 < len(points) <= MOST_POINTS:
            raise InputError(f"give 1 to {MOST_POINTS} points, not {len(points)}")
        gives = BOOL if BOOL in (grammar.types[start] for start in grammar.starts) else NUMBER
        points = [tuple(point.tolist()) if isinstance(point, np.ndarray) else point for point in points]
        if set(grammar.types.values()) == {BOOL}:
            points = list(map(_truths, points))
        problem = from_pairs([(point, False if gives == BOOL else 0) for point in points]).suited_to(grammar)
        self.rows = [example.inputs for example in problem.examples]
        constants = thresholds(itertools.chain(*self.rows)) if only_compares(grammar) else []
        self.space, self.columns, self.budget = (
            grammar.space(problem.inputs, problem.output, constants),
            Columns(problem.longest_value),
            budget,
        )
        self.bottom_up = BottomUp(
            self.space, self.columns, self.columns.encode_inputs(problem.inputs, self.rows), budget
        )
        self.found: dict[int, int] = {}  # each labelling as the bits of a number, with its smallest row

    def explored(self, most_work: float) -> "_Labeller":
        book = self.columns.book(self.space.types[self.space.start])
        with suppress(Stopped, MemoryError):
            for rows in self.bottom_up.levels(most_work=most_work):
                for start in rows[:: 2**16]:
                    self.budget.check()
                    codes = self.bottom_up.shelf.rows[start : min(start + 2**16, rows.stop)]
                    defined = np.flatnonzero((codes != INVALID).all(axis=1))
                    labels = (book.approximate(codes[defined]) > 0) @ (1 << np.arange(len(self.rows)))
                    for bits, first in zip(*np.unique(labels, return_index=True), strict=True):
                        self.found.setdefault(int(bits), start + int(defined[first]))
                if len(self.found) == 2 ** len(self.rows):
                    break
        return self

    def shattering(self, subset: Sequence[int]) -> Shattering:
        rows: dict[Labels, int] = {}
        for bits, row in self.found.items():
            labels = tuple(bool(bits >> i & 1) for i in subset)
            rows[labels] = min(row, rows.get(labels, row))
        bank = self.bottom_up.bank
        has_every_constant = not any(self.space.patterns.values()) or only_compares(self.space.grammar)
        is_complete = (
            not self.bottom_up.can_grow and not self.bottom_up.is_full and bank.complete_size == bank.size
        )
        points = [
            tuple(map(thawed, self.rows[i])) if len(self.rows[i]) > 1 else thawed(self.rows[i][0])
            for i in subset
        ]
        programs = {labels: Program(self.bottom_up.term(row), self.space) for labels, row in rows.items()}
        return Shattering(
            points, programs, len(rows) == 2 ** len(subset) or (is_complete and has_every_constant)
        )

    def shattered_subsets(self, record: int) -> Iterator[tuple[int, ...]]:
        """Ever larger ones than the record. Only a shattered set can grow into one."""
        labellings: Integers = np.array(list(self.found), np.int64)
        stack: list[tuple[int, ...]] = [()]
        while stack:
            self.budget.check()
            subset = stack.pop()
            first = subset[-1] + 1 if subset else 0
            if len(subset) + len(self.rows) - first <= record or len(labellings) < 2 ** (record + 1):
                continue
            if np.count_nonzero(np.bincount(labellings & sum(1 << i for i in subset))) == 2 ** len(subset):
                if len(subset) > record:
                    record = len(subset)
                    yield subset
                stack += [(*subset, i) for i in reversed(range(first, len(self.rows)))]


def _truths(point: Value) -> Value:
    return tuple(map(bool, point)) if type(point) is tuple else bool(point)


def _pools(grammar: Grammar, inputs: int, seed: int) -> Iterator[list[Value]]:
    """In turn small numbers, which small constants can part, and a sphere, where no point is among others."""
    chance = np.random.default_rng(seed)
    for turn in itertools.count():
        points: np.ndarray = chance.normal(size=(20 * MOST_POINTS, inputs))
        if NUMBER not in grammar.types.values():
            points = points > 0
        elif turn % 2 and inputs > 1:
            points = (50 * points / np.linalg.norm(points, axis=1, keepdims=True)).round().astype(int)
        else:
            points = (2 * points).round().astype(int)
        yield list(dict.fromkeys(map(tuple, points.tolist())))[:MOST_POINTS]
