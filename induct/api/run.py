"""What every search shares: its options, where it starts from, and its checkpoint."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from induct.arguments import checking
from induct.bank.table import warm_up
from induct.driver import loop
from induct.driver.budget import Budget, Limits, Progress, WarmStart
from induct.driver.task import Task
from induct.driver.tuning import Tuning
from induct.errors import InputError, excerpt, refuse_unknown
from induct.io.saving.checkpoints import Checkpoint
from induct.language.catalog import watching
from induct.language.grammar import Space
from induct.language.program import Program
from induct.measurements import categories_of, ranges_of
from induct.objectives.losses import LossLike, read_objective
from induct.report.result import Result
from induct.tables.table import Reading

OwnTuning = TypeVar("OwnTuning", bound=Tuning)

READING_KINDS = {"header": "truth value", "day_first": "truth value"}


class Options(Limits, total=False):
    loss: LossLike
    occam: float
    start: Result | None
    hasty: bool
    checkpoint: str | os.PathLike[str] | None
    tuning: Tuning | None


class TableOptions(Options, Reading, total=False):
    pass


class Run:
    @checking(checkpoint="path")
    def __init__(
        self, loss: LossLike = None, occam: float = 1.0, start: Result | None = None, hasty: bool = False,
        checkpoint: str | os.PathLike[str] | None = None, tuning: Tuning | None = None, **limits: Any,
    ) -> None:  # fmt: skip
        refuse_unknown(limits, [*Options.__annotations__])
        if start is not None and not isinstance(start, Result):
            raise InputError(f"start must be the result of a search, not {excerpt(start)}")
        warm_up()
        self.budget, self.objective, self.earlier = Budget(**limits), read_objective(loss, occam), start
        self.budget.is_hasty = hasty
        self._path, self._tuning = checkpoint, tuning
        self._checkpoint: Checkpoint | None = None

    def start(self, space: Space, task: Sequence[object] = (), follows_on: bool = False) -> WarmStart:
        """The programs of the earlier result and of the checkpoint, as far as this space has them.

        With `follows_on`, what the earlier search got through need not be done again.
        """
        programs = self.earlier.programs if self.earlier else []
        position = self.earlier.stop.position if self.earlier and follows_on else 0
        if self._path is not None:
            programs, position = self._resumed(space, task, programs, position)
        terms = [term for program in programs if (term := space.admit(program.term, space.start))]
        return WarmStart(tuple(dict.fromkeys(terms)), position if len(terms) == len(programs) else 0)

    def tuning(self, kind: type[OwnTuning], *others: type[Tuning]) -> OwnTuning:
        """`others` are for the search's other stages."""
        if self._tuning is not None and not isinstance(self._tuning, (kind, *others)):
            raise InputError(f"the tuning of this search is a {kind.__name__}, not {excerpt(self._tuning)}")
        return self._tuning if isinstance(self._tuning, kind) else kind()

    @property
    def has_checkpoint(self) -> bool:
        return self._path is not None

    def kept_from(self, share: float) -> float:
        """The seconds to keep back from a search that may take that share of those that are left."""
        return max(min(self.budget.seconds, 1e9) - self.budget.elapsed, 0) * (1 - share) if share < 1 else 0.0

    def search(self, task: Task[Result], start: WarmStart, keep: float = 0.0) -> Result:
        with watching(task.space.grammar) as notes:
            result = loop.run(task, self.budget, start, keep)
        return replace(result, notes=[*result.notes, *notes])

    def finish(self, result: Result) -> Result:
        if data := result.fitted and result.fitted.data:
            ranges, categories = (of(data.inputs, data.columns) for of in (ranges_of, categories_of))
            result = replace(result, ranges=ranges, categories=categories)  # type: ignore[arg-type]
        elif result.problem and result.problem.examples:
            rows = (example.inputs for example in result.problem.examples)
            columns = ([v for v in column if v is not None] for column in zip(*rows, strict=True))
            result = replace(result, ranges=ranges_of(result.problem.inputs, list(columns)))
        if self._checkpoint and result.programs:
            self._checkpoint.write(result.programs[:10], result.stop.position)
        if self._checkpoint and self._checkpoint.failure:
            return replace(
                result, notes=[*result.notes, f"The checkpoint is behind: {self._checkpoint.failure}."]
            )
        return result

    def _resumed(
        self, space: Space, task: Sequence[object], programs: list[Program], position: int
    ) -> tuple[list[Program], int]:
        checkpoint = self._checkpoint = Checkpoint(Path(self._path or ""), space, task)
        kept, reached = checkpoint.read()
        listener = self.budget.progress

        def progress(now: Progress) -> None:
            # Until the search has taken up what the file holds, the file is further along.
            if now.leaders or not kept:
                leaders = (*now.leaders, *(program for program in kept[:1] if str(program) != now.best))
                checkpoint.note(replace(now, leaders=leaders, position=max(now.position, reached)))
            if listener:
                listener(now)

        self.budget.progress = progress
        return [*kept, *programs], max(position, reached)
