"""Reads a puzzle as it was posted: its prose, its options, and a body of one of the kinds."""

import re
from collections.abc import Callable
from dataclasses import replace

from induct.errors import InputError
from induct.io.examples.codes import read_code, read_pairs
from induct.io.examples.literals import ARROW, has_bare_texts, has_literals, read_bare_texts, read_literals
from induct.io.examples.prose import Stuck, asking, blanked, body_of, plain, prose_in, without_options
from induct.io.examples.puzzle import puzzle_of, read_equations
from induct.io.examples.questions import Question
from induct.io.examples.sequence import read_rows, series_of
from induct.io.examples.symbols import read_symbols
from induct.problem import Problem

_LONGEST = 100_000  # characters; a longer text has no prose


def read_posted(given: str) -> Question | Problem:
    text, options = without_options(plain(given))
    text = re.sub(r"(?i)(?<=\w) is to (\S+) as (\S+) is to ", r" : \1 :: \2 : ", text)
    start, end = body_of(text) if len(text) <= _LONGEST else (0, len(text))
    body, prose = blanked(text, (0, start), (end, len(text))), blanked(text, (start, end))
    if not re.search(rf"=|{ARROW}|: ?:", text) and not re.search(r"\S *:", body):
        if options and not re.search(r"\w", body):  # the options are the terms
            return replace(series_of([option.text for option in options], asking(prose)), options=options)
        try:
            return replace(
                _first_of(lambda: read_code(text), lambda: read_rows(body, asking(prose))), options=options
            )
        except InputError:
            # "2 and 3 gives 11" has its equals in words.
            if not re.search(
                r"\d\)?\s*(?:is equal to|equals?|gives|makes|becomes|yields|means|is)\s*[-+]?\d", text, re.I
            ):
                raise
    question = None
    if not (has_literals(given) and re.search(r"[\"'“‘\[]", body)):
        ends = prose_in(text)[:1] if re.match(r"\s*[^\n=]*[:?.!]\s", text) else []
        question = _first_of(
            lambda: read_symbols(blanked(text, *ends)), lambda: read_symbols(body), lambda: read_pairs(body),
            lambda: None if has_bare_texts(given) or has_literals(given) and not prose.strip() else read_code(text), lambda: None,
        )  # fmt: skip
    if question is None and has_literals(given):
        return read_literals(given)
    if has_bare_texts(given):
        if question is None or prose.strip():
            return read_bare_texts(given)
        if "as a code" in question.readings:
            return replace(question, readings=question.readings | {"as any texts": read_bare_texts(given)})
    phrases = " ".join(text[start:end] for start, end in prose_in(text)) if len(text) <= _LONGEST else ""
    asking(phrases).refuse("WRONG", "ODD", why="which is found only in a row of terms")
    return replace(question or puzzle_of(read_equations(text)), options=options)


def _first_of(*readers: Callable[[], Question | None]) -> Question:
    """If none reads the text, the refusal is that of the last."""
    for reader in readers[:-1]:
        try:
            if question := reader():
                return question
        except Stuck:
            continue
    return readers[-1]()  # type: ignore[return-value]
