"""Sections as HTML for Jupyter, with typeset formulas."""

from collections.abc import Iterable
from html import escape

from induct.language.program import Program
from induct.language.types import Value
from induct.sections.kinds import Formula, Row, Section
from induct.sections.text import cell_text, lines_of, printable

_STYLE = 'style="text-align: left; vertical-align: top; white-space: pre-wrap"'


def as_html(sections: Iterable[Section]) -> str:
    rows = (
        _tag("th", _text(section.label)) + _tag("td", body) if section.label else _tag("td", body, 2)
        for section in sections
        if (body := _body(section))
    )
    return printable(_table(rows))


def _body(section: Section) -> str:
    if isinstance(section, Row):
        return "<br>".join(map(_cell, section.cells))
    if isinstance(section, Formula):
        latex, name = section.program._repr_latex_(), f"{_text(section.name)} = " * bool(section.name)
        return (f"{name}{escape(latex)}<br>" if latex else "") + _code(*lines_of(section))
    head = "".join(_tag("th", _text(column)) for column in section.columns)
    rows = ["".join(_tag("td", _cell(cell)) for cell in row) for row in section.rows]
    return _table([head, *rows]) if rows else ""


def _cell(cell: Value) -> str:
    if isinstance(cell, Program):
        return escape(cell._repr_latex_() or "") or _code(str(cell))
    return _text(cell_text(cell))


def _text(text: str) -> str:
    """MathJax leaves what is in a code tag alone."""
    return _code(text) if "$" in text or "\\" in text else escape(text)


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>"


def _tag(name: str, html: str, columns: int = 1) -> str:
    return f'<{name} colspan="{columns}" {_STYLE}>{html}</{name}>'


def _table(rows: Iterable[str]) -> str:
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
