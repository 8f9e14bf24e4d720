"""Reads examples whose values are texts, lists, truth values or hexadecimal words."""

import io
import json
import re
from typing import Any

from induct.errors import InputError, excerpt
from induct.language.types import Value, frozen, read_number
from induct.problem import Example, Problem, Row, from_examples
from induct.tables.cells import TRUTHS

ARROW = r"-+>|=>|[→⇒⟶↦]"
_TOKEN = re.compile(
    rf"""(?P<text>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[“„][^”“\n]*[”“]|‘[^’\n]*’)|(?P<arrow>{ARROW}|=)"""
    r"|(?P<word>0[xX][\da-fA-F]+|0[bB][01]+)\b|(?P<number>-?\d+(?:\.\d+|/\d+)?)|(?P<truth>(?i:true|false)|[TF])\b"
    r"|(?P<query>\?+)|(?P<bracket>[\[\]])|(?P<gap>\w+\(|[\s,;]+|[()])|(?P<other>.)"
)
_MOST_NESTING = 50


def has_literals(text: str) -> bool:
    words = set(re.findall(r"[^\W\d]+", text.lower()))
    if (
        words
        and words <= {"true", "false", "t", "f"}
        and re.search(rf"(?:{ARROW}|=)\s*(?:(?i:true|false)|[TF])\b", text)
    ):
        return True  # numbers and truth values
    ending = r"""["'”“’\]]|\b(?:(?i:true|false)|[TF]|0[xb][\da-fA-F]+)"""
    return bool(re.search(rf"""(?:{ending})[ \t)]*(?:{ARROW}|=)|(?:{ARROW})\s*["'“‘\[]""", text))


def has_bare_texts(text: str) -> bool:
    """Whether each line is `input -> output` with no quotes, and the outputs are not just numbers."""
    sides = [re.split(ARROW, line) for line in text.splitlines() if line.strip()]
    numeric = r"[\s\d.,/?_+-]*"
    return all(len(pair) == 2 for pair in sides) and any(
        (not re.fullmatch(numeric, output) and not re.fullmatch(r"\s*[a-z]\s*", output))
        or not re.search(r"\d", given)
        for given, output in sides
    )


def read_bare_texts(text: str) -> Problem:
    return _problem(bare_records(text))


def bare_records(text: str, gives_texts: bool = False) -> list[tuple[Row, Value, str]]:
    """The outputs are texts too, unless all are truth values."""
    records: list[tuple[Row, Value, str]] = []
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            given, output = (side.strip() for side in re.split(ARROW, line))
            records.append(((given,), None if output == "?" else output, f"line {number}"))
    if gives_texts or any(output is not None and output.lower() not in TRUTHS for _, output, _ in records):
        return records
    return [(given, output and TRUTHS[output.lower()], place) for given, output, place in records]


def read_literals(text: str) -> Problem:
    return _problem(read_records(text))


def read_records(text: str) -> list[tuple[Row, Value, str]]:
    """Each example's inputs, output and place. A query's output is None."""
    records: list[tuple[Row, Value, str]] = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        try:
            pairs = _pairs(line)
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        for item, (inputs, output) in enumerate(pairs, 1):
            records.append((inputs, output, f"line {number}" + f", item {item}" * (len(pairs) > 1)))
    return records


def _problem(records: list[tuple[Row, Value, str]]) -> Problem:
    examples = [Example(*record) for record in records if record[1] is not None]
    return from_examples(examples, [inputs for inputs, output, _ in records if output is None])


def _pairs(line: str) -> list[tuple[Row, Value]]:
    pairs: list[tuple[Row, Value]] = []
    open_lists: list[list[Value]] = [[]]
    inputs: Row | None = None  # once the arrow is passed
    for token in _TOKEN.finditer(line):
        kind, text = token.lastgroup, token[0]
        if text in "()" and len(open_lists) > 1:  # a tuple in a list; elsewhere they only group arguments
            kind, text = "bracket", "[]"[text == ")"]
        if kind == "other" or (text == "]" and len(open_lists) == 1) or (kind == "query" and inputs is None):
            raise InputError(f"did not expect {excerpt(line[token.start() :], 20)}; texts go in quotes")
        if kind == "arrow":
            if inputs is not None or len(open_lists) > 1 or not open_lists[0]:
                raise InputError(f"the {text} at character {token.start() + 1} has no input before it")
            inputs, open_lists = tuple(open_lists[0]), [[]]
        elif text == "[":
            open_lists.append([])
            if len(open_lists) > _MOST_NESTING:
                raise InputError(f"lists are nested more than {_MOST_NESTING} deep")
        elif kind != "gap":
            value = frozen(open_lists.pop()) if text == "]" else _value(kind, text)
            open_lists[-1].append(value)
        if inputs is not None and len(open_lists) == 1 and open_lists[0]:
            pairs.append((inputs, open_lists[0].pop()))
            inputs = None
    if len(open_lists) > 1 or open_lists[0]:
        raise InputError(
            "a list is never closed" if len(open_lists) > 1 else "the last input has no -> and output"
        )
    return pairs + ([] if inputs is None else [(inputs, None)])


def _value(kind: str | None, text: str) -> Any:
    if kind == "text":
        # Only the usual escapes count, so that C:\dir stays as it was typed.
        escaped = re.compile(r"""\\(?:u[\da-fA-F]{4}(?:\\u[dD][c-fC-F][\da-fA-F]{2})?|["'\\nt])""")
        return escaped.sub(lambda m: "'" if m[0] == "\\'" else json.loads(f'"{m[0]}"'), text[1:-1])
    if kind == "truth":
        return text[0] in "tT"
    return None if kind == "query" else int(text[:1000], 0) if kind == "word" else read_number(text)
