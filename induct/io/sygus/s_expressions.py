"""Reads the nested lists of SMT-LIB."""

import re
from typing import Any

from induct.errors import InputError

MOST_NESTING = 200
_TOKEN = re.compile(r';[^\r\n]*|"(?:[^"]|"")*"|\|[^|]*\||[()\n]|[^\s()";|]+|["|]')
SLOTS = re.compile("(\0[0-9]+\0)")


class Form(list[Any]):
    """A list in brackets of tokens and other forms, which knows the line it starts on."""

    line = 1

    def __str__(self) -> str:
        return "(" + " ".join(map(_written, self)) + ")"


def _written(part: "Form | str") -> str:
    needs_bars = isinstance(part, str) and part[0] != '"' and re.search(r'[\s()";]|[^\0-~]', part)
    return f"|{part}|" if needs_bars else str(part)


def slot(number: int) -> str:
    """A token that stands for any part of a form, and that no file has."""
    return f"\0{number}\0"


def fills(shape: Form | str, form: Form | str, parts: dict[str, Form | str]) -> bool:
    """Whether the form is the shape with something in each slot, which is then noted in `parts`."""
    if isinstance(shape, Form):
        is_alike = isinstance(form, Form) and len(form) == len(shape)
        return is_alike and all(fills(s, f, parts) for s, f in zip(shape, form, strict=True))
    return form == (parts.setdefault(shape, form) if SLOTS.fullmatch(shape) else shape)


def read_forms(text: str) -> Form:
    if "\0" in text:
        raise InputError("the task has a null character")
    open_forms, line = [Form()], 1
    for token in _TOKEN.findall(text):
        first = token[0]
        if first == "(":
            form = Form()
            form.line = line
            open_forms[-1].append(form)
            open_forms.append(form)
            if len(open_forms) > MOST_NESTING:
                raise InputError(f"line {line}: brackets are nested more than {MOST_NESTING} deep")
        elif first == ")":
            if len(open_forms) == 1:
                raise InputError(f"line {line}: this ) closes nothing")
            open_forms.pop()
        elif first == "\n":
            line += 1
        elif first in '"|':
            if len(token) == 1:
                raise InputError(f"line {line}: this {token} is never closed")
            open_forms[-1].append(token if first == '"' else token[1:-1] or "||")
            line += token.count("\n")
        elif first != ";":
            open_forms[-1].append(token)
    if len(open_forms) > 1:
        raise InputError(f"line {open_forms[1].line}: this ( is never closed")
    return open_forms[0]
