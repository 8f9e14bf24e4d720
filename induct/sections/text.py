"""Sections as text for a terminal."""

import itertools
import re
from collections.abc import Iterable, Sequence

from induct.language.program import Program
from induct.language.types import Value, frozen
from induct.language.values import literal_text
from induct.sections.kinds import Formula, Row, Section


def as_text(sections: Iterable[Section]) -> str:
    """Labelled sections are aligned, and an empty line parts them from the others."""
    shown = [(section.label, lines) for section in sections if (lines := lines_of(section))]
    width = max((len(label) for label, _ in shown), default=0) + 2
    blocks = (
        "\n".join(
            ("" if i else label).ljust(width * has_label) + line
            for label, lines in block
            for i, line in enumerate(lines)
        )
        for has_label, block in itertools.groupby(shown, lambda pair: bool(pair[0]))
    )
    return printable("\n\n".join(blocks))


def lines_of(section: Section) -> Sequence[str]:
    if isinstance(section, Row):
        return list(map(cell_text, section.cells))
    if isinstance(section, Formula):
        return [f"{section.name} = " * bool(section.name) + (section.text or str(section.program))]
    if section.lines is not None:
        return section.lines
    texts = [list(map(cell_text, row)) for row in (section.columns, *section.rows)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]


def cell_text(cell: Value) -> str:
    if isinstance(cell, list):
        return f"[{', '.join(map(cell_text, cell))}]"
    return str(cell) if isinstance(cell, str | Program) else show(cell)


def show(value: Value) -> str:
    """An input or an output, as it would be typed."""
    if isinstance(value, float):
        return f"{value:.6g}"
    return "undefined" if value is None else literal_text(frozen(value))


def printable(text: str) -> str:
    """A name from a file must not be able to send commands to the terminal."""
    return re.sub(r"[\0-\t\v-\x1f\x7f-\x9f\ud800-\udfff]", "�", text)
