"""Answers a posted question: searches each way in which it may be meant, and weighs them and its options."""

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from induct.algebra.systems import System
from induct.api.composites import lettered, system_result
from induct.api.run import Run
from induct.api.searches import continued, solved_widely
from induct.concepts.task import Concept, ConceptTask, ConceptTuning
from induct.driver.archive import posterior
from induct.driver.budget import WarmStart
from induct.driver.verdicts import ENOUGH_WEIGHT
from induct.errors import InputError
from induct.io.examples.prose import Option
from induct.io.examples.questions import Lettered, Question, Reading
from induct.language import catalog
from induct.language.catalog import GrammarLike
from induct.language.program import Program
from induct.language.terms import value_or_none
from induct.language.types import Value, read_number
from induct.objectives.description import IGNORED_OPERAND_BITS
from induct.problem import Example, Problem
from induct.report import usual
from induct.report.record import Alternative
from induct.report.result import Result
from induct.sections.kinds import Row
from induct.sections.text import show
from induct.sequences.series import Series

_SECOND_LOOK = 0.1  # of the time that is left, for a further reading once one has a rule
_OPERANDS = sorted(range(-100, 1001), key=lambda n: (n <= 0, abs(n)))  # that are tried for an unknown one


def answered(question: Question, grammar: GrammarLike | None, run: Run) -> Result:
    readings, values = question.readings, [_value(option.text) for option in question.options]
    if grammar or run.has_checkpoint or run.objective.loss:  # each suits only one reading
        general = [name for name in readings if name in ("as any texts", "as an operator puzzle")]
        readings = {name: readings[name] for name in general or [*readings][:1]}
    is_closed = not any(map(_is_none_of_these, question.options))  # which leaves every answer possible
    results: dict[str, Result] = {}
    for left, (name, reading) in zip(range(len(readings), 0, -1), readings.items(), strict=True):
        has_rule = any(result.best and result.evidence > 0 for result in results.values())
        result = _among(values * is_closed, reading, grammar, run, _SECOND_LOOK if has_rule else 1 / left)
        is_outdone = name in question.last_resorts and any(result.best for result in results.values())
        results[name] = replace(result, best=None) if is_outdone and result.verdict != "exact" else result
        if result.stop.reason == "interrupted" or result.verdict == "exact":
            break
    result = _likeliest(results)
    return _with_option(result, question.options, values) if values and result.best else result


def _is_none_of_these(option: Option) -> bool:
    return bool(re.match(r"none\b|no\w* ", option.text, re.I))


def _value(text: str) -> Value:
    """An option or an answer, in the form in which they are compared."""
    try:
        return read_number(text.replace(",", "") if text[-4:-3] == "," else text)
    except InputError:
        return "".join(text.lower().replace(",", " ").split())


def _as_option(answers: Sequence[Value]) -> Value:
    return _value(" ".join(map(str, answers)))


def _among(
    options: Sequence[Value], reading: Reading, grammar: GrammarLike | None, run: Run, share: float
) -> Result:
    """A rule whose answer is none of the options is refuted, and one that hits an option is confirmed."""
    numbers = tuple(option for option in options if not isinstance(option, str))
    if isinstance(reading, Series):
        return continued(replace(reading, options=numbers * (len(reading.asked) < 2)), grammar, run, share)
    tried = (
        numbers if isinstance(reading, Problem) and len(reading.queries) == 1 and not reading.holes else ()
    )
    result = _searched(reading, grammar, run, share / 2 if tried else share)
    if isinstance(reading, Problem) and reading.holes:
        result = _with_operands(result, reading.holes, numbers)
    result = _reweighed(
        result, lambda rival: rival.answers if not options or _as_option(rival.answers) in options else None
    )
    if not tried or _as_option(result.answers) in options or result.stop.reason == "interrupted":
        return result
    assert isinstance(reading, Problem)
    fits = {}
    for left, option in zip(range(len(tried), 0, -1), tried, strict=True):
        examples = (*reading.examples, Example(reading.known_queries[0], option, "the option"))
        fit = _searched(replace(reading, examples=examples), grammar, run, share / left)
        fits[f"with {show(option)} as an example"] = replace(fit, verdict="tentative" if fit.best else "none")
        if fit.stop.reason == "interrupted":
            break
    return _likeliest(fits) if any(fit.best for fit in fits.values()) else result


def _searched(reading: Reading, grammar: GrammarLike | None, run: Run, share: float) -> Result:
    if isinstance(reading, Problem):
        return solved_widely(reading, grammar, run, share)
    if run.has_checkpoint or run.objective.loss:
        raise InputError("a puzzle of this kind takes neither a checkpoint nor a loss")
    if isinstance(reading, System):
        return system_result(reading, run.budget)
    if isinstance(reading, Lettered):
        return lettered(reading, partial(continued, grammar=grammar, run=run), share)
    assert isinstance(reading, Concept)
    language = catalog.grammar(grammar or "concepts")
    task = ConceptTask(reading, language, run.budget, run.objective.occam, run.tuning(ConceptTuning))
    return run.search(task, WarmStart(), run.kept_from(share))


def _with_operands(result: Result, holes: Sequence[Example], options: Sequence[Value]) -> Result:
    """For each hole, the first option, or else the plainest whole number, that gives its result."""

    def fitting(program: Program, hole: Example) -> list[Value]:
        before, after = hole.inputs[: hole.inputs.index(None)], hole.inputs[hole.inputs.index(None) + 1 :]
        return [
            n
            for n in options or _OPERANDS
            if value_or_none(program.term, (*before, n, *after)) == hole.output
        ]

    def answers(rule: Alternative) -> list[Value]:
        return [*rule.answers, *(next(iter(fitting(rule.program, hole)), None) for hole in holes)]

    questions = [*result.questions, *(f"In {hole.place} → {show(hole.output)}, ?" for hole in holes)]
    if result.best is None:
        return replace(result, questions=questions, answers=[None] * len(questions))
    is_open = any(sum(n > 0 for n in fitting(result.best, hole)) > 1 for hole in holes)
    return _reweighed(
        replace(result, questions=questions, verdict="tentative" if is_open else result.verdict), answers
    )


def _reweighed(result: Result, answers_of: Callable[[Alternative], list[Value] | None]) -> Result:
    """With new answers for the best and its rivals. Those that have none drop out, unless all would."""
    if result.best is None:
        return result
    rules = [Alternative(result.best, result.weight, result.answers), *result.alternatives]
    new = [replace(rule, answers=answers_of(rule) or []) for rule in rules]
    if new == rules:
        return result
    kept = [rule for rule in new if rule.answers and None not in rule.answers]
    if not kept:
        return replace(result, verdict="tentative", answers=new[0].answers or result.answers)
    return _led_by(result, kept, is_doubtful=kept[0].program is not result.best)


def _led_by(result: Result, rules: Sequence[Alternative], is_doubtful: bool = False) -> Result:
    """Rules that answer alike pool their weights. The first is the best."""
    total, pooled = sum(rule.weight for rule in rules), dict[str, Alternative]()
    for rule in rules:
        first = pooled.get(
            key := repr(rule.answers) if rule.answers else str(rule.program), replace(rule, weight=0.0)
        )
        pooled[key] = replace(first, weight=first.weight + rule.weight / total)
    best, *others = pooled.values()
    is_sure = result.verdict == "exact" and best.weight >= ENOUGH_WEIGHT and not is_doubtful
    return replace(
        result, best=best.program, answers=best.answers, weight=best.weight,
        verdict="exact" if is_sure else "tentative",
        alternatives=sorted((rule for rule in others if rule.weight >= 0.001), key=lambda rule: -rule.weight),
        work=tuple if is_doubtful else result.work,
    )  # fmt: skip


def _likeliest(results: dict[str, Result]) -> Result:
    """The reading that beats luck by most; the rules of the others are its rivals."""
    found = sorted((pair for pair in results.items() if pair[1].best), key=lambda pair: -_merit(pair[1]))
    stop = [*results.values()][-1].stop
    if len(results) == 1 or not found:
        return replace(next(iter(results.values())), stop=stop)
    shares = posterior([-_merit(result) for _, result in found])
    rules = [
        replace(rule, weight=rule.weight * share)
        for (_, result), share in zip(found, shares, strict=True)
        for rule in (Alternative(result.best, result.weight, result.answers), *result.alternatives)  # type: ignore[arg-type]
    ]
    name, result = found[0]
    formulas = {program: own.simplify for _, own in found for program in own.programs}
    result = replace(
        result, stop=replace(stop, complete_size=0), notes=[*result.notes, f"It is read {name}."]
    )
    return replace(_led_by(result, rules), simplify=partial(_formula, formulas))


def _formula(writers: dict[Program, Callable[[Program], str]], program: Program) -> str:
    return writers.get(program, str)(program)


def _merit(result: Result) -> float:
    """Whoever makes up a puzzle means every operand to matter."""
    assert result.best
    ignored = (
        {v for v in result.best.space.inputs if not v.implied} - {*result.best.used} if result.problem else ()
    )
    return result.evidence - IGNORED_OPERAND_BITS * len(ignored)


def _with_option(result: Result, options: Sequence[Option], values: Sequence[Value]) -> Result:
    answer = _as_option(result.answers)
    matching = itertools.chain(
        (option for option, value in zip(options, values, strict=True) if value == answer),
        filter(_is_none_of_these, options),
    )
    if (option := next(matching, None)) is None:
        return replace(
            result,
            verdict="tentative",
            notes=[*result.notes, "No rule was found that gives one of the options."],
        )
    headline = Row("", [*usual.headline(result).cells, f"Option {option.label}) {option.text}"])
    return replace(result, option=option.label, sections=[headline, *(s for s in result.sections if s.label)])
