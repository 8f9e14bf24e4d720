"""A result in words: the answer first, then the rule, its rivals and the comparison."""

from collections.abc import Iterator

from induct.engine.ranking import ENOUGH_EVIDENCE, ENOUGH_WEIGHT
from induct.language.grammar import literal_text
from induct.language.types import Value, frozen, type_of
from induct.report.layout import STOPPED, Line, page, rank_note
from induct.report.result import Comparison, Nearest, Result

_SHOWN_RIVALS = 3
_SHOWN_MISTAKES = 3


def describe(result: Result, with_answers: bool = True) -> str:
    answers = [
        f"{question} = {show(answer)}"
        for question, answer in zip(result.questions, result.answers, strict=True)
    ]
    return page("\n".join(answers * with_answers) if result.best else "No rule found.", _lines(result))


def show(value: Value) -> str:
    return "undefined" if value is None else literal_text(frozen(value), type_of(frozen(value)))


def _lines(result: Result) -> Iterator[Line]:
    if result.best:
        yield "Rule", f"{result.formula}   (size {result.best.size})"
    yield "Verdict", f"{result.verdict}: {_why(result)}"
    rivals = [rival for rival in result.alternatives[:_SHOWN_RIVALS] if rival.weight >= 0.005]
    for i, rival in enumerate(rivals):
        gives = f" gives {', '.join(map(show, rival.answers))}" if 0 < len(rival.answers) <= 6 else ""
        yield "" if i else "Rivals", f"{result.simplify(rival.program)}{gives}   (weight {rival.weight:.0%})"
    if result.nearest:
        yield from _nearest(result, result.nearest)
    if result.least_squares:
        yield "Least squares", _comparison(result.least_squares)
    yield "Search", _search(result)
    for note in result.notes:
        yield "Note", note


def _why(result: Result) -> str:
    if result.verdict == "none":
        return "nothing found fits every example and is shorter than a list of them"
    if result.verdict == "exact":
        return "it fits every example, and luck is unlikely"
    if result.weight < ENOUGH_WEIGHT:
        return f"it fits every example, but so do rivals (its weight is {result.weight:.0%})"
    if result.evidence < ENOUGH_EVIDENCE:
        return "it fits every example, but with so few that could be luck"
    return "it fits every example, but a shorter rule nearly does"


def _nearest(result: Result, nearest: Nearest) -> Iterator[Line]:
    gives = (
        f", which would give {', '.join(map(show, nearest.answers))}" if 0 < len(nearest.answers) <= 6 else ""
    )
    yield "Nearest", result.simplify(nearest.program) + gives
    for mistake in nearest.mistakes[:_SHOWN_MISTAKES]:
        yield "", f"misses {mistake.place}: {show(mistake.got)} instead of {show(mistake.expected)}"
    if len(nearest.mistakes) > _SHOWN_MISTAKES:
        yield "", f"and {len(nearest.mistakes) - _SHOWN_MISTAKES} more"


def _comparison(comparison: Comparison) -> str:
    if comparison.same_function:
        relation = "the same function"
    elif comparison.error:
        relation = f"misses, with error {comparison.error:.3g}" + " against 0" * (
            comparison.program_error == 0
        )
    else:
        relation = "fits too, but is a different function"
    return f"{comparison.fit}   (size {comparison.size}): {relation}{rank_note(comparison)}"


def _search(result: Result) -> str:
    stop = result.stop
    smallest = min(
        (point.size for point in result.frontier if not point.error), default=stop.complete_size + 1
    )
    if (
        result.best
        and stop.complete_size
        and stop.complete_size >= result.best.size - 1
        and smallest >= result.best.size
    ):
        claim = "Nothing smaller fits. "
    else:
        size = min(stop.complete_size, smallest - 1)
        claim = f"Nothing up to size {size} fits. " if size else ""
    return f"{STOPPED[stop.reason]}{claim}{stop.candidates:,} candidates in {stop.seconds:.2f} s."
