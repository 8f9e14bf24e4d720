"""Spells out the signs that a terminal's encoding lacks: x*y^2 for x·y², and +/- for ±."""

import ast
import codecs
import io
import json
import re
import unicodedata
from contextlib import suppress

from induct.errors import InputError

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_PIECE = re.compile(rf'"(?:[^"\\\n]|\\.)*"|[{_RAISED}]+|[^\0-\x7f]')
_PLAIN = {
    "*": "·×⋅⋆∗★☆✕•", "/": "÷⁄", "-": "−–—", "+/-": "±", "->": "→⟶↦⇒➔➜", "<=": "≤", ">=": "≥",
    "(+)": "⊕", "(-)": "⊖", "(x)": "⊗", "(.)": "⊙", "o": "∘", "deg": "°", "'": "‘’", "?": "�",
}  # fmt: skip
_SPELLINGS = {sign: spelling for spelling, signs in _PLAIN.items() for sign in signs}


def plain(text: str, encoding: str) -> str:
    """A quoted text is a value, which must stay the same, so it gets escapes that JSON and induct read."""

    def spelled(piece: str) -> str:
        with suppress(UnicodeEncodeError):
            piece.encode(encoding)
            return piece
        if piece[0] == '"':
            return "".join(sign if spelled(sign) == sign else _escaped(sign) for sign in piece)
        if piece[0] in _RAISED:
            return "^" + piece.translate(str.maketrans(_RAISED, "0123456789-"))
        return _SPELLINGS.get(piece) or _in_letters(piece) or _escaped(piece)

    return _PIECE.sub(lambda match: spelled(match[0]), text)


def unspoilt(code: str, notation: str, encoding: str) -> str:
    """Exported code as a terminal can show it, and meaning the same. Only Python's strings have escapes."""
    escaped = code.encode(encoding, "backslashreplace").decode(encoding)
    with suppress(SyntaxError):
        if escaped == code or (
            notation == "python" and ast.dump(ast.parse(escaped)) == ast.dump(ast.parse(code))
        ):
            return escaped
    raise InputError(
        f"this terminal's encoding, {encoding}, lacks a sign of the program; export it to a file"
    )


def write_plainly(stream: io.TextIOWrapper, encoding: str) -> None:
    def respelled(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        # The whole text is needed, to know what is in quotes.
        return plain(error.object, encoding)[error.start :], len(error.object)

    codecs.register_error(name := f"induct.plain.{encoding}", respelled)
    stream.reconfigure(encoding=encoding, errors=name)


def _in_letters(sign: str) -> str:
    """A Greek letter by its name, and any other without its accents."""
    base = unicodedata.normalize("NFKD", sign)
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(base[0], "")):
        name = greek[2].lower().replace("lamda", "lambda")
        return name if greek[1] == "SMALL" else name.title()
    letters = "".join(letter for letter in base if not unicodedata.combining(letter))
    return letters if letters.isascii() else ""


def _escaped(sign: str) -> str:
    return json.dumps(sign)[1:-1]
