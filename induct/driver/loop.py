"""The driver: the one search loop, and the only place that handles the clock, Ctrl-C and progress."""

import gc
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from induct.driver.archive import Candidate
from induct.driver.budget import Budget, Progress, WarmStart
from induct.driver.stops import Reason, Stop, Stopped
from induct.driver.task import Conclusion, Task
from induct.errors import GrammarError
from induct.language.program import Program
from induct.language.terms import Term

_is_a_step = ContextVar("is_a_step", default=False)


@contextmanager
def searches_as_steps() -> Iterator[None]:
    """Searches in here serve a larger job, so they pass Ctrl-C on to it, and do not return their best."""
    token = _is_a_step.set(True)
    try:
        yield
    finally:
        _is_a_step.reset(token)


def run(
    task: Task[Conclusion], budget: Budget, start: WarmStart = WarmStart(), keep: float = 0.0
) -> Conclusion:
    """Searches until the task is done or a limit is reached. It keeps that many seconds for the conclusion."""

    def progress() -> Progress:
        now = task.standing()
        leaders = tuple(Program(term, task.space, in_floats=task.in_floats) for term in now.terms)
        return Progress(budget.elapsed, budget.candidates, leaders, now.position)

    reason: Reason
    try:
        with budget.watching(progress, keep):
            reason = explore(task, budget, start)
    except Stopped as stop:
        reason = stop.reason
    except KeyboardInterrupt:
        if _is_a_step.get():
            raise
        reason = "interrupted"
    except MemoryError as error:
        # The tables must go, to make room for the result.
        traceback.clear_frames(error.__traceback__)
        gc.collect()
        reason = "memory"
    return task.conclude(Stop(reason, 0, budget.candidates, budget.elapsed, task.position))


def explore(task: Task[Any], budget: Budget, start: WarmStart = WarmStart()) -> Reason:
    """Fills the task's archive. What must end a larger search too, such as the clock, is raised."""
    offered = [strategy for strategy in task.strategies() if strategy.name not in task.tuning.without]
    strategies = [strategy for strategy in offered if strategy.needs <= task.space.roles]
    if not strategies:
        needs = "; ".join(
            f"{s.name} needs {' and '.join(sorted(s.needs - task.space.roles))}" for s in offered
        )
        raise GrammarError(
            f"the grammar {task.space.grammar.name} lacks the operators for this task: {needs}"
        )

    def take(proposals: Iterable[Term | Candidate | None], is_timed: bool = True) -> None:
        for proposal in proposals:
            candidate = task.score(proposal) if isinstance(proposal, Term) else proposal
            if candidate and candidate.term.size <= budget.max_size:
                task.archive.offer(candidate)
            if is_timed:
                budget.check()

    try:
        task.position = start.position
        take(task.resume(start), is_timed=False)
        while True:
            for strategy in strategies:
                take(strategy.propose(task.position))
            task.position += 1
            if reason := task.is_done():
                return reason
            budget.check()
    except Stopped as stop:
        if stop.reason in ("time", "interrupted"):
            raise
        return stop.reason
    finally:
        task.release()
