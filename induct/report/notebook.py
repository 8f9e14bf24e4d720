"""A result in Jupyter: typeset formulas, the rivals and the frontier."""

from collections.abc import Iterable, Sequence
from html import escape

from induct.language.program import Program
from induct.report.layout import effort, note_lines
from induct.report.record import Record
from induct.report.text import show


def as_html(result: Record) -> str:
    fitted = result.fitted
    name = f"{_text(fitted.target)} = " if fitted else ""
    facts = [
        (_text(q), _text(show(answer))) for q, answer in zip(result.questions, result.answers, strict=True)
    ]
    facts.append(("Verdict", _text(result.verdict)))
    if result.classified:
        facts.append(("Accuracy", f"{result.classified.accuracy:.1%}"))
    if line := result.least_squares:
        facts.append(("Least squares", _text(f"{line.fit} (error {line.error:.3g})")))
    facts += [("Search", effort(result.stop)), *((label, _text(text)) for label, text in note_lines(result))]
    parts = [f"<p>{name}{_typeset(result.best) if result.best else 'No rule found.'}</p>", _table((), facts)]
    if result.alternatives:
        rivals = (
            (_typeset(r.program), f"{r.weight:.1%}", _text(", ".join(map(show, r.answers))))
            for r in result.alternatives
        )
        parts.append(_table(("Rival", "Weight", "Answers"), rivals))
    if result.frontier:
        points = (
            (
                _typeset(p.program),
                f"{p.size}{' ★' * (p.program == result.best)}",
                f"{result.measure(p)[1]:.3g}",
            )
            for p in result.frontier
        )
        parts.append(_table(("Frontier", "Size", result.measure(result.frontier[0])[0].title()), points))
    return f"<div>{''.join(parts)}</div>"


def _text(text: str) -> str:
    """MathJax leaves what is in a code tag alone."""
    return f"<code>{escape(text)}</code>" if "$" in text or "\\" in text else escape(text)


def _typeset(program: Program) -> str:
    latex = program._repr_latex_()
    return escape(latex) if latex else f"<code>{escape(str(program))}</code>"


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in cells) + "</tr>"

    return f"<table>{line('th', head) * bool(head)}{''.join(line('td', row) for row in rows)}</table>"
