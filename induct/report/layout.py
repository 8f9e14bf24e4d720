"""What the text of every result shares."""

import re
from collections.abc import Iterable

from induct.report.result import Comparison

Line = tuple[str, str]  # a label and its text

STOPPED = {
    "solved": "",
    "exhausted": "The grammar has no other programs. ",
    "time": "The time ran out. ",
    "size": "The size limit was reached. ",
    "memory": "The memory limit was reached. ",
    "interrupted": "Interrupted. ",
}


def page(opening: str, lines: Iterable[Line]) -> str:
    lines = list(lines)
    width = max(len(label) for label, _ in lines)
    details = "\n".join(f"{label:<{width}}  {text}" for label, text in lines)
    # A name from a file must not be able to send commands to the terminal.
    return re.sub(r"[\0-\t\v-\x1f\x7f-\x9f]", "�", f"{opening}\n\n{details}" if opening else details)


def rank_note(comparison: Comparison) -> str:
    dependent = comparison.fit.dependent
    more = f" and {len(dependent) - 5} more" * (len(dependent) > 5)
    return f"; rank-deficient, so it leaves out {', '.join(dependent[:5])}{more}" if dependent else ""
