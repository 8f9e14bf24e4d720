"""Turns the outcome of a search under a loss or a reward into a Result."""

from dataclasses import replace
from functools import partial

from induct.engine.budget import Reason
from induct.engine.example_losses import ExampleLosses
from induct.engine.scored import ScoredSearch
from induct.language.program import Program
from induct.language.terms import variables
from induct.language.types import thawed
from induct.problem import Problem
from induct.report.exact_result import formula_of
from induct.report.record import FrontierPoint, Stop, falling
from induct.report.result import Result


def reward_result(search: ScoredSearch, reason: Reason) -> Result:
    result = _result(search, reason)
    return (
        replace(result, reward=0.0 - search.leaders[0].error)
        if search.leaders
        else replace(result, notes=["No program had a reward."])
    )


def loss_result(problem: Problem, losses: ExampleLosses, search: ScoredSearch, reason: Reason) -> Result:
    result = replace(
        _result(search, reason, problem.name, problem.gives_tuples),
        questions=list(problem.questions),
        problem=problem,
    )
    best = search.leaders[0] if search.leaders else None
    if (
        best is None
        or not variables(best.term)
        or (
            gain := losses.bits(losses.baseline)
            - losses.bits(best.error)
            - losses.ranking.prior.luck_bits(best.term)
        )
        <= 0
    ):
        return replace(result, best=None, verdict="none", answers=[None] * len(problem.queries))
    return replace(
        result, verdict="approximate" if len(losses.ranking.missed_by(best.term)) else "tentative",
        answers=[value if problem.gives_tuples else thawed(value) for value in problem.answers(best.term)],
        loss=best.error, evidence=gain, weight=1.0, notes=list(problem.notes), simplify=partial(formula_of, problem),
    )  # fmt: skip


def _result(search: ScoredSearch, reason: Reason, name: str = "f", gives_tuples: bool = False) -> Result:
    stop = Stop(reason, 0, search.budget.candidates, search.budget.elapsed)
    if not search.leaders:
        return Result(None, "none", stop)
    best, *others = (
        FrontierPoint(
            Program(scored.term, search.bank.space, name, gives_tuples, search.in_floats), scored.error
        )
        for scored in (search.leaders[0], *search.frontier.values())
    )
    return Result(best.program, "approximate", stop, frontier=falling(others, best))
