"""Lists the texts that a terminal of Lark matches, in the order in which they were written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lark import Tree

_LITERAL_CHOICE = re.compile(r"(?:\(\?:|[|)]|\\[^\w]|[^\\.^$*+?{}\[\]()|])+")
_CODE_POINT = r"\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}"
_CHARACTER = rf"{_CODE_POINT}|\\\W|[^\\]"
_ASCII = [chr(code) for code in range(32, 127)]


@dataclass(frozen=True)
class Token:
    pattern: re.Pattern[str]
    choices: tuple[str, ...]  # every text it matches, or none where they are not simply listed


def read_terminal(pattern: Any, definition: Any) -> Token:
    """Lark puts a pattern's longest alternatives first, so a named terminal's order is its definition's."""
    regexp = re.compile(pattern.to_regexp())
    if pattern.type == "str":
        return Token(regexp, (pattern.value,))
    # A class such as \d stands for its ASCII members, not for the digits of every script.
    texts = [*_characters(pattern.value), *_ASCII] if pattern.max_width == 1 else _listed(pattern.value)
    choices = dict.fromkeys(filter(regexp.fullmatch, texts))
    written = [text for text in _written(definition) if text in choices] if definition and choices else []
    return Token(regexp, tuple(dict.fromkeys([*written, *choices])))


def _written(definition: Any) -> Iterator[str]:
    if definition.data == "range":
        yield from _characters("-".join(end[1:-1] for end in definition.children))
    elif definition.data == "literal":
        sign, text = definition.children[0][0], definition.children[0][1:]
        text = text[: text.rindex(sign)]
        yield from [_unescaped(text)] if sign == '"' else _listed(text) or _characters(text)
    else:
        for child in definition.children:
            yield from _written(child) if isinstance(child, Tree) else ()


def _listed(regexp: str) -> list[str]:
    parts = re.findall(r"\(\?:|((?:\\.|[^|()\\])+)", regexp) if _LITERAL_CHOICE.fullmatch(regexp) else []
    return [_unescaped(part) for part in parts if part]


def _characters(regexp: str) -> Iterator[str]:
    """Those that it names, alone or in a range."""
    for first, last in re.findall(rf"\(\?\w*:|({_CHARACTER})(?:-(?!\])({_CHARACTER}))?|\\\w", regexp):
        if first:
            yield from map(chr, range(ord(_unescaped(first)), ord(_unescaped(last or first)) + 1))


def _unescaped(text: str) -> str:
    return re.sub(rf"{_CODE_POINT}|\\(.)", lambda m: m[1] or chr(int(m[0][2:], 16)), text, flags=re.S)
