"""The results of puzzles that have no single rule: a series of letters, and equations in symbols."""

import math
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from induct.algebra.systems import System, solutions
from induct.driver.budget import Budget
from induct.driver.stops import Stop
from induct.driver.verdicts import verdict
from induct.io.examples.questions import Lettered
from induct.language import catalog
from induct.language.program import Program
from induct.language.types import NUMBER, Value
from induct.report import working
from induct.report.record import Alternative, no_comparison
from induct.report.result import Result
from induct.sections.kinds import Row, Section
from induct.sections.text import show
from induct.sequences.series import Series


def lettered(puzzle: Lettered, continued: Callable[..., Result], share: float) -> Result:
    """Its `best` is the rule of the first place that changes."""
    series = {place: column for place, column in enumerate(puzzle.columns) if isinstance(column, Series)}
    results: dict[int, Result] = {}
    questions = [f"term {gap}" for gap in puzzle.gaps]
    for place, column in series.items():
        results[place] = result = continued(column, share=share / (len(series) - len(results)))
        if result.best is None or None in result.answers:
            return Result(None, "none", result.stop, [None] * len(questions), questions=questions)
    answers = {place: result.answers for place, result in results.items()}
    changing = [place for place, column in series.items() if len({*column.terms} - {None}) > 1] or [*series]
    names = {place: f"{'Letter' if series[place].modulus else 'Number'} {place + 1}" for place in series}
    names |= {len(puzzle.columns) - 1: "Its place"} if puzzle.number_moves else {}
    weight, evidence = (
        math.prod(r.weight for r in results.values()),
        sum(results[p].evidence for p in changing),
    )
    rivals = [
        Alternative(
            rival.program,
            weight * rival.weight / results[place].weight,
            _spelled(puzzle, answers | {place: rival.answers}),
        )
        for place in series
        for rival in results[place].alternatives
        if None not in rival.answers
    ]
    return replace(
        results[changing[0]], answers=_spelled(puzzle, answers), questions=questions, weight=weight, evidence=evidence,
        verdict=verdict(True, evidence, weight, is_open=min(results[p].evidence for p in changing) < 0),
        alternatives=sorted(rivals, key=lambda rival: -rival.weight)[:8], stop=result.stop, compare=no_comparison,
        sections=[Row("Rule", [f"{names[p].lower()}: {_told(results[p])}" for p in series])],
        notes=["Letters count as A = 1 to Z = 26, and go round."],
        work=partial(_side_by_side, {names[place]: results[place] for place in changing}),
    )  # fmt: skip


def _told(result: Result) -> str:
    return next(
        (str(s.value) for s in result.sections if isinstance(s, Row) and s.label == "In words"),
        str(result.best),
    )


def _spelled(puzzle: Lettered, answers: dict[int, list[Value]]) -> list[Value]:
    alphabet, terms = string.ascii_uppercase if puzzle.is_upper else string.ascii_lowercase, []
    for gap in range(len(puzzle.gaps)):
        parts = [
            column
            if isinstance(column, str)
            else alphabet[answers[i][gap] - 1]
            if column.modulus
            else str(answers[i][gap])
            for i, column in enumerate(puzzle.columns)
        ]
        if puzzle.number_moves:
            *parts, number, _ = parts
            parts.insert(int(answers[len(puzzle.columns) - 1][gap]) % (len(parts) + 1), number)
        terms.append(int(text) if (text := "".join(parts)).isdecimal() else text)
    return terms


def _side_by_side(results: dict[str, Result]) -> Iterator[Section]:
    for name, result in results.items():
        yield from (replace(section, label=name) for section in result.working if section.label == "Steps")
    closest = min(results.values(), key=lambda result: result.weight)
    yield from (section for section in closest.working if section.label in working.RIVALRY)


def _written(program: Program) -> str:
    return working.readable(str(program).replace("`", ""))


def system_result(system: System, budget: Budget) -> Result:
    """Its `best` is what is asked for, as a function of the symbols. People mean positive whole numbers."""

    def oddness(values: Sequence[Value]) -> int:
        return sum(value is None or value < 0 or value.denominator > 1 for value in values)

    space = catalog.grammar("arithmetic").space(system.symbols, NUMBER)
    asked = [Program(term, space) for term in system.asked or system.symbols]
    found = sorted(
        solutions(system._replace(asked=tuple(p.term for p in asked))), key=lambda pair: oddness(pair[0])
    )
    stop, questions = Stop("solved", 0, len(found), budget.elapsed), list(map(_written, asked))
    if not found or not any(answer is not None for answer in found[0][1]):
        why = (
            "they leave it open, or it is not a fraction" if found else "the equations contradict each other"
        )
        sections: list[Section] = [Row("", "No answer."), Row("Verdict", f"none: {why}")]
        return Result(None, "none", stop, [None] * len(asked), questions=questions, sections=sections)
    (values, answers), others = found[0], [pair for pair in found if pair[1] != found[0][1]]
    odds = [2.0 ** (-4 * oddness(own)) for own, _ in (found[0], *others)]
    shown = [
        f"{v.name} = {'any' if value is None else show(value)}"
        for v, value in zip(system.symbols, values, strict=True)
    ]
    checks = [(Program(left, space), Program(right, space)) for left, right in system.equations]
    lines = [] if None in values else [
        *(working.substituted(left, values, right(*values)) for left, right in checks),
        *(working.substituted(program, values, answer) for program, answer in zip(asked, answers, strict=True)),
    ]  # fmt: skip
    why = (
        "tentative: the equations have other solutions"
        if others
        else "exact: the equations allow no other answer"
    )
    return Result(
        asked[0], "tentative" if others else "exact", stop, answers, odds[0] / sum(odds), questions=questions,
        alternatives=[Alternative(asked[0], o / sum(odds), own) for (_, own), o in zip(others, odds[1:], strict=True)],
        sections=[Row("Rule", shown), Row("Verdict", why), Row("Search", [])], simplify=_written,
        work=partial(list, [Row("Check", [line.replace("`", "") for line in lines])]),
    )  # fmt: skip
