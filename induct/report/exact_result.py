"""Turns the outcome of an exact search into a Result."""

from collections.abc import Callable, Sequence
from functools import partial

from induct.algebra.least_squares import least_squares
from induct.engine.budget import Budget
from induct.engine.exact import Outcome
from induct.engine.ranking import ENOUGH_EVIDENCE, Miss, Ranking
from induct.language.grammar import Space
from induct.language.program import Program
from induct.language.terms import Term, value_or_none
from induct.language.types import NUMBER, Value, thawed
from induct.problem import Problem
from induct.report.record import Alternative, Comparison, FrontierPoint, Mistake, Nearest, Stop
from induct.report.result import Result

MOST_RIVALS = 8
LEAST_WEIGHT = 0.001


def exact_result(problem: Problem, space: Space, budget: Budget, outcome: Outcome) -> Result:
    ranking = outcome.ranking

    def program(term: Term) -> Program:
        return Program(term, space, problem.name, problem.gives_tuples)

    def answers(term: Term) -> list[Value]:
        return [value if problem.gives_tuples else thawed(value) for value in problem.answers(term)]

    fits, nearest = ranking.weighted(), ranking.nearest()
    if fits and nearest and nearest.evidence <= fits[0][0].evidence:
        nearest = None
    elif fits and nearest and nearest.evidence > max(fits[0][0].evidence + 2, ENOUGH_EVIDENCE):
        fits = []  # a slip in one example is far likelier than a rule that long
    best, weight = fits[0] if fits else (None, 0.0)
    return Result(
        best=program(best.term) if best else None,
        verdict="none" if best is None else "exact" if outcome.is_convincing else "tentative",
        stop=Stop(
            outcome.reason, outcome.complete_size, budget.candidates, budget.elapsed, outcome.complete_size
        ),
        answers=answers(best.term) if best else [None] * len(problem.queries),
        weight=weight,
        evidence=best.evidence if best else 0.0,
        alternatives=[
            Alternative(program(fit.term), share, answers(fit.term))
            for fit, share in fits[1 : 1 + MOST_RIVALS]
            if share >= LEAST_WEIGHT
        ],
        frontier=[
            FrontierPoint(program(m.term), len(m.missed) / len(problem.examples)) for m in _frontier(ranking)
        ],
        nearest=Nearest(program(nearest.term), _mistakes(problem, nearest), answers(nearest.term))
        if nearest
        else None,
        questions=list(problem.questions),
        notes=list(problem.notes),
        problem=problem,
        simplify=partial(formula_of, problem),
        compare=partial(compare_with_line, problem, partial(value_or_none, best.term) if best else None),
    )


def _frontier(ranking: Ranking) -> list[Miss]:
    kept: list[Miss] = []
    for _, miss in sorted(ranking.frontier.items()):
        if not kept or len(miss.missed) < len(kept[-1].missed):
            kept.append(miss)
    return kept


def _mistakes(problem: Problem, miss: Miss) -> list[Mistake]:
    missed = (problem.examples[i] for i in miss.missed)
    return [Mistake(e.place, thawed(e.output), thawed(value_or_none(miss.term, e.inputs))) for e in missed]


def formula_of(problem: Problem, program: Program) -> str:
    if problem.output != NUMBER or problem.is_specification:
        return str(program)
    from induct.algebra.pretty import pretty
    from induct.algebra.simplify import simplified

    rows = [example.inputs for example in problem.examples] + problem.known_queries
    form = simplified(program.term, problem.inputs, rows)
    return str(program) if form is None else pretty(form)


def compare_with_line(problem: Problem, best: Callable[[Sequence[Value]], Value] | None) -> Comparison | None:
    typed = [v for v in problem.inputs if not v.implied]
    if problem.output != NUMBER or not typed or any(v.type != NUMBER for v in typed):
        return None
    rows = [example.inputs[: len(typed)] for example in problem.examples]
    fit = least_squares(rows, [example.output for example in problem.examples], names=[v.name for v in typed])
    # Points in no special position, where two different small formulas will not agree.
    points = [[(7919 * (k + 3) ** (v.index + 2)) % 211 + 1 for v in problem.inputs] for k in range(8)]
    same = best is not None and all(best(p) == fit(*p[: len(typed)]) for p in points)
    return Comparison(fit, fit.rmse, None if best is None else 0.0, same)
