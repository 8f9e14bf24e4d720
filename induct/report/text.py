"""A result in words: the answer first, then the rule, its rivals and the comparison."""

from collections.abc import Iterable, Iterator

from induct.driver.verdicts import ENOUGH_EVIDENCE, ENOUGH_WEIGHT
from induct.language.types import Value, frozen
from induct.language.values import literal_text
from induct.report.layout import Line, effort, frontier_lines, note_lines, page, rank_note
from induct.report.record import Alternative, Comparison, Nearest, Record

_SHOWN_RIVALS = 3
_SHOWN_MISTAKES = 3


def describe(result: Record, with_answers: bool = True) -> str:
    answers = [
        f"{question} = {show(answer)}"
        for question, answer in zip(result.questions, result.answers, strict=True)
    ]
    return page("\n".join(answers * with_answers) if result.best else "No rule found.", _lines(result))


def describe_reward(result: Record) -> str:
    assert result.best
    reward = ("Reward", f"{result.reward:.6g}; size {result.best.size}")
    return page(str(result.best), [reward, *frontier_lines(result), ("Search", effort(result.stop))])


def rival_lines(result: Record, rivals: Iterable[Alternative]) -> Iterator[Line]:
    for i, rival in enumerate(rivals):
        gives = f" gives {', '.join(map(show, rival.answers))}" if 0 < len(rival.answers) <= 6 else ""
        weight = f"{rival.weight:.0%}" if rival.weight >= 0.005 else "under 1%"
        yield "" if i else "Rivals", f"{result.simplify(rival.program)}{gives}   (weight {weight})"


def show(value: Value) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "undefined" if value is None else literal_text(frozen(value))


def _lines(result: Record) -> Iterator[Line]:
    if result.best:
        yield "Rule", f"{result.formula}   (size {result.best.size})"
    yield "Verdict", f"{result.verdict}: {_why(result)}"
    yield from rival_lines(result, (r for r in result.alternatives[:_SHOWN_RIVALS] if r.weight >= 0.005))
    if result.loss:
        yield from frontier_lines(result)
    if result.nearest:
        yield from _nearest(result, result.nearest)
    if result.least_squares:
        yield "Least squares", line_beside_rule(result.least_squares)
    yield "Search", _search(result)
    yield from note_lines(result)


def _why(result: Record) -> str:
    if result.verdict == "none":
        return "nothing found fits every example and is shorter than a list of them"
    if result.verdict == "approximate":
        return f"it misses some examples, with a mean loss of {result.loss:.3g}"
    if result.verdict == "exact":
        return "it fits every example, and luck is unlikely"
    if result.weight < ENOUGH_WEIGHT:
        return f"it fits every example, but so do rivals (its weight is {result.weight:.0%})"
    if result.evidence < ENOUGH_EVIDENCE:
        return "it fits every example, but with so few that could be luck"
    if result.nearest:
        return "it fits every example, but a shorter rule nearly does"
    return "it fits every example, but they leave some of its cases open"


def _nearest(result: Record, nearest: Nearest) -> Iterator[Line]:
    gives = (
        f", which would give {', '.join(map(show, nearest.answers))}" if 0 < len(nearest.answers) <= 6 else ""
    )
    yield "Nearest", result.simplify(nearest.program) + gives
    for mistake in nearest.mistakes[:_SHOWN_MISTAKES]:
        yield "", f"misses {mistake.place}: {show(mistake.got)} instead of {show(mistake.expected)}"
    if len(nearest.mistakes) > _SHOWN_MISTAKES:
        yield "", f"and {len(nearest.mistakes) - _SHOWN_MISTAKES} more"


def line_beside_rule(comparison: Comparison) -> str:
    if comparison.same_function:
        relation = "the same function"
    elif comparison.error:
        relation = f"misses, with error {comparison.error:.3g}" + " against 0" * (
            comparison.program_error == 0
        )
    else:
        relation = "fits too, but is a different function"
    return f"{comparison.fit}   (size {comparison.size}): {relation}{rank_note(comparison)}"


def _search(result: Record) -> str:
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
    return effort(stop, claim)
