"""What the text of every result shares."""

import re
from collections.abc import Iterable, Iterator

from induct.driver.stops import Stop
from induct.errors import shortened
from induct.report.record import Comparison, Record

Line = tuple[str, str]  # a label and its text

_SHOWN_POINTS = 6
_STOPPED = {
    "solved": "",
    "exhausted": "The grammar has no other programs. ",
    "time": "The time ran out. ",
    "size": "The size limit was reached. ",
    "memory": "The memory limit was reached. ",
    "interrupted": "Interrupted. ",
}


def page(opening: str, lines: Iterable[Line]) -> str:
    lines = list(lines)
    width = max((len(label) for label, _ in lines), default=0)
    details = "\n".join(f"{label:<{width}}  {text}" for label, text in lines)
    return printable("\n\n".join(filter(None, [opening, details])))


def printable(text: str) -> str:
    """A name from a file must not be able to send commands to the terminal."""
    return re.sub(r"[\0-\t\v-\x1f\x7f-\x9f\ud800-\udfff]", "�", text)


def note_lines(result: Record) -> Iterator[Line]:
    yield from [("Read", result.reading)] * bool(result.reading)
    yield from (("Note", note) for note in result.notes)


def rank_note(comparison: Comparison) -> str:
    dependent = comparison.fit.dependent
    more = f" and {len(dependent) - 5} more" * (len(dependent) > 5)
    return f"; rank-deficient, so it leaves out {', '.join(dependent[:5])}{more}" if dependent else ""


def effort(stop: Stop, claim: str = "") -> str:
    return f"{_STOPPED[stop.reason]}{claim}{stop.candidates:,} candidates in {stop.seconds:.2f} s."


def frontier_lines(result: Record, whole: bool = False, widest: int = 10**6) -> Iterator[Line]:
    """The points around the chosen one, which has a star."""
    points = result.frontier
    if not whole:
        chosen = next((i for i, point in enumerate(points) if point.program == result.best), 0)
        points = points[max(0, chosen - _SHOWN_POINTS + 2) : chosen + 2]
        points = points if len(points) > 1 and result.verdict != "none" else []
    for i, point in enumerate(points):
        mark, text = "*" if point.program == result.best else " ", result.simplify(point.program)
        name, value = result.measure(point)
        yield (
            "" if i else "Frontier",
            f"{mark} size {point.size:<3} {name} {value:<9.3g} {shortened(text, widest)}",
        )
