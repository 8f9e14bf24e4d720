"""The theory of strings of SMT-LIB, in which every function is total."""

from typing import Any

from induct.language.library.chains import CHAIN, LENGTH
from induct.language.library.scripted import scripted
from induct.language.library.texts import NUMBER_OF
from induct.language.operators import Function, Operator
from induct.language.types import BOOL, NUMBER, TEXT, Type


def char_at(text: str, index: int) -> str:
    return text[index : index + 1] if index >= 0 else ""


def substring(text: str, start: int, length: int) -> str:
    return text[start : start + length] if start >= 0 and length > 0 else ""


def index_of(text: str, part: str, start: int) -> int:
    return text.find(part, start) if start >= 0 else -1


def replace_all(text: str, old: str, new: str) -> str:
    return text.replace(old, new) if old else text


def to_int(text: str) -> int:
    return int(text) if text.isascii() and text.isdigit() else -1


def from_int(number: int) -> str:
    return str(number) if number >= 0 else ""


def to_code(text: str) -> int:
    return ord(text) if len(text) == 1 else -1


def from_code(code: int) -> str:
    return chr(code) if 0 <= code < 0x30000 else ""


def _plain(smtlib: str, takes: tuple[Type, ...], gives: Type, function: Function, **forms: Any) -> Operator:
    return Operator(function.__name__, takes, gives, function, smtlib=smtlib, **forms)


def _test(smtlib: str, python: str) -> Operator:
    return scripted(smtlib, (TEXT,) * (1 + ("{1}" in python)), BOOL, python, smtlib=smtlib)


_unreplace = scripted(
    "unreplace", (TEXT,) * 3, TEXT, "{0}.replace({2}, {1}, 1)",
    "{1} and {2} and {0}.replace({2}, {1}, 1).replace({1}, {2}, 1) == {0}",
)  # fmt: skip

OPERATORS = (
    CHAIN.on(TEXT),
    LENGTH.on(TEXT),
    _plain("str.at", (TEXT, NUMBER), TEXT, char_at),
    _plain("str.substr", (TEXT, NUMBER, NUMBER), TEXT, substring, role="slice", cuts="for a length"),
    _plain("str.indexof", (TEXT, TEXT, NUMBER), NUMBER, index_of),
    _plain("str.replace_all", (TEXT,) * 3, TEXT, replace_all),
    _plain("str.to_int", (TEXT,), NUMBER, to_int).undone_by(_plain("", (NUMBER,), TEXT, from_int)),
    _plain("str.from_int", (NUMBER,), TEXT, from_int).undone_by(NUMBER_OF),
    _plain("str.to_code", (TEXT,), NUMBER, to_code),
    _plain("str.from_code", (NUMBER,), TEXT, from_code),
    scripted("replace_first", (TEXT,) * 3, TEXT, "{0}.replace({1}, {2}, 1)", smtlib="str.replace").undone_by(
        _unreplace
    ),
    _test("str.prefixof", "{1}.startswith({0})"),
    _test("str.suffixof", "{1}.endswith({0})"),
    _test("str.contains", "{1} in {0}"),
    _test("str.<", "{0} < {1}"),
    _test("str.<=", "{0} <= {1}"),
    _test("str.is_digit", "{0} in list('0123456789')"),
)
