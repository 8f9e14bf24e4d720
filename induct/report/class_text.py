"""A classifier in words: the rule first, then its errors."""

from collections.abc import Iterator

import numpy as np

from induct.language.terms import Call, subterms
from induct.measurements import listed
from induct.report.layout import Line, effort, frontier_lines, note_lines, page
from induct.report.record import Classified, Record

_WIDEST = 100
_SHOWN_BOXES = 3
_WHY = {
    "exact": "it gets every row right, and luck is unlikely",
    "tentative": "it gets every row right, but with so few that could be luck",
    "approximate": "a rule with exceptions",
    "none": "nothing found beats naming the commonest class",
}


def describe_classes(result: Record, classified: Classified) -> str:
    rule = f"{classified.target} = {_rule(result)}"
    return page(f"No rule found. {rule}" if result.verdict == "none" else rule, _lines(result, classified))


def _rule(result: Record) -> str:
    """A long one has a line for each class."""
    assert result.best
    term, spell = result.best.term, result.best.space.grammar.syntax.spell
    if len(text := str(result.best)) <= _WIDEST or not isinstance(term, Call):
        return text
    if term.operator.name == "argmax":
        scores = (part for part in subterms(term) if isinstance(part, Call) and part.operator.name == "score")
        return "argmax(\n" + ",\n".join(f"    {': '.join(map(spell, s.operands))}" for s in scores) + ")"
    lines = []
    while isinstance(term, Call):
        test, label, term = term.operands
        lines.append(f"    {spell(label)} if {spell(test)} else")
    return "\n".join(["(", *lines, f"    {spell(term)})"])


def _lines(result: Record, classified: Classified) -> Iterator[Line]:
    assert result.best
    yield "Verdict", f"{result.verdict}: {_WHY[result.verdict]}"
    yield "Accuracy", f"{classified.accuracy:.1%} of {classified.rows:,} rows; size {result.best.size}"
    if classified.mistakes and result.verdict != "none":
        yield "Misses", listed(classified.place_word, np.array(classified.mistakes))
    if boxes := classified.boundaries:
        yield "Specific", f"{boxes.specific}   (the smallest box of {boxes.label})"
        for i, box in enumerate(boxes.general[:_SHOWN_BOXES]):
            yield "" if i else "General", str(box)
        if (more := len(boxes.general) - _SHOWN_BOXES) > 0:
            yield "", f"and {'' if boxes.has_all_general else 'over '}{more} more"
    yield from frontier_lines(result, widest=_WIDEST)
    yield "Search", effort(result.stop)
    yield from note_lines(result)
