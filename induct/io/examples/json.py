"""Reads examples from JSON or JSON Lines."""

import io
import json
from typing import Any

from induct.errors import InputError, excerpt
from induct.language.types import frozen, read_number
from induct.problem import Example, Problem, Row, from_examples


def read_json(text: str, one_to_a_line: bool) -> Problem:
    """Records are {"input": x, "output": y}, {"inputs": [x, ...], "output": y} or pairs [x, y]."""
    if one_to_a_line:
        lines = enumerate(io.StringIO(text, newline=None), 1)
        records = [(f"line {number}", _load(line.rstrip(), number)) for number, line in lines if line.strip()]
    else:
        document = _load(text, 1)
        if isinstance(document, dict) and isinstance(document.get("examples"), list):
            asked = document.get("queries", [])
            document = document["examples"] + [
                [query, None] for query in (asked if isinstance(asked, list) else [asked])
            ]
        if not isinstance(document, list):
            raise InputError('expected a list of examples, or an object with one under "examples"')
        records = [(f"example {number}", record) for number, record in enumerate(document, 1)]
    parts = [(place, *_parts(record, place)) for place, record in records]
    spread = _are_arguments([(given, output) for _, given, output, settled in parts if not settled])
    names = next((list(given) for _, given, _, _ in parts if isinstance(given, dict)), [])
    examples, queries = [], []
    for place, given, output, settled in parts:
        try:
            inputs = _row(given, names, settled == "inputs" or (spread and not settled))
            if output is None or output == "?":
                queries.append(inputs)
            else:
                examples.append(Example(inputs, frozen(output), place))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    return from_examples(examples, queries, names)


def _load(text: str, first_line: int) -> Any:
    try:
        return json.loads(text, parse_int=read_number, parse_float=read_number)
    except json.JSONDecodeError as error:
        raise InputError(f"line {first_line + error.lineno - 1}, column {error.colno}: {error.msg}") from None


def _parts(record: Any, place: str) -> tuple[Any, Any, str]:
    """The input, the output, and "inputs" where the input is known to be several arguments."""
    if isinstance(record, list) and len(record) == 2:
        return record[0], record[1], ""
    if isinstance(record, dict):
        fields = {key.strip().lower(): value for key, value in record.items()}
        if fields.keys() - {"output"} in ({"inputs"}, {"input"}) or {"input", "output"} <= fields.keys():
            several = "inputs" in fields
            return fields["inputs" if several else "input"], fields.get("output"), "inputs" * several
    raise InputError(
        f'{place} is neither [input, output] nor {{"input": ..., "output": ...}}: {excerpt(record)}'
    )


def _are_arguments(pairs: list[tuple[Any, Any]]) -> bool:
    """JSON has no tuples, so short lists of one length that give single values count as arguments."""
    lengths = {len(given) if isinstance(given, list) else 0 for given, _ in pairs}
    return (
        len(lengths) == 1
        and 0 < min(lengths) <= 4
        and not any(isinstance(output, list) for _, output in pairs)
    )


def _row(given: Any, names: list[str], spread: bool) -> Row:
    if names:
        if not isinstance(given, dict) or given.keys() != set(names):
            raise InputError(f"the inputs must be named {', '.join(names)}")
        return tuple(frozen(given[name]) for name in names)
    return tuple(map(frozen, given if spread and isinstance(given, list) else [given]))
