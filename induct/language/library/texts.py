"""The operations on text that Python programmers use."""

import itertools
import unicodedata

from induct.language.library.scripted import on_tuples, scripted
from induct.language.operators import Operator
from induct.language.types import BOOL, LIST, NUMBER, TEXT, Type


def letter_runs(text: str) -> list[str]:
    runs = itertools.groupby(text, lambda c: unicodedata.category(c)[0] in "LM")
    return ["".join(run) for is_letter, run in runs if is_letter]


def _method(name: str, gives: Type = TEXT) -> Operator:
    return scripted(name, (TEXT,), gives, f"{{0}}.{name}()")


NUMBER_OF = scripted("number_of", (TEXT,), NUMBER, "int({0})", "{0} == str(int({0}))")

OPERATORS = (
    *map(_method, ("upper", "lower", "title", "capitalize", "strip", "lstrip", "rstrip")),
    *(_method(name, BOOL) for name in ("isdigit", "isalpha", "isupper")),
    scripted("character", (TEXT, NUMBER), TEXT, "{0}[{1}]"),
    scripted("replace", (TEXT, TEXT, TEXT), TEXT, "{0}.replace({1}, {2})", "{1}").undone_by(
        scripted(
            "unreplace", (TEXT, TEXT, TEXT), TEXT, "{0}.replace({2}, {1})", "{1} and {2} and {1} not in {0}"
        )
    ),
    scripted("strip_of", (TEXT, TEXT), TEXT, "{0}.strip({1})"),
    scripted("lstrip_of", (TEXT, TEXT), TEXT, "{0}.lstrip({1})"),
    scripted("removeprefix", (TEXT, TEXT), TEXT, "{0}.removeprefix({1})"),
    scripted("removesuffix", (TEXT, TEXT), TEXT, "{0}.removesuffix({1})"),
    scripted("zfill", (TEXT, NUMBER), TEXT, "{0}.zfill({1})", "{1} <= 200"),
    scripted("ljust", (TEXT, NUMBER, TEXT), TEXT, "{0}.ljust({1}, {2})", "{1} <= 200"),
    scripted("rjust", (TEXT, NUMBER, TEXT), TEXT, "{0}.rjust({1}, {2})", "{1} <= 200"),
    scripted("words", (TEXT,), LIST, "{0}.split()"),
    scripted("split", (TEXT, TEXT), LIST, "{0}.split({1})"),
    scripted("digit_runs", (TEXT,), LIST, r"re.findall(r'\d+', {0})"),
    Operator("letter_runs", (TEXT,), LIST, on_tuples(letter_runs)),
    scripted("word", (LIST, NUMBER), TEXT, "{0}[{1}]"),
    scripted("join", (TEXT, LIST), TEXT, "{0}.join({1})").undone_by(
        None, scripted("unjoin", (TEXT, TEXT), LIST, "{0}.split({1})")
    ),
    scripted("find", (TEXT, TEXT), NUMBER, "{0}.index({1})"),
    scripted("rfind", (TEXT, TEXT), NUMBER, "{0}.rindex({1})"),
    scripted("occurrences", (TEXT, TEXT), NUMBER, "{0}.count({1})"),
    scripted("int", (TEXT,), NUMBER, "int({0})"),
    scripted("str", (NUMBER,), TEXT, "str({0})").undone_by(NUMBER_OF),
    scripted("within", (TEXT, TEXT), BOOL, "{0} in {1}"),
    scripted("startswith", (TEXT, TEXT), BOOL, "{0}.startswith({1})"),
    scripted("endswith", (TEXT, TEXT), BOOL, "{0}.endswith({1})"),
)
