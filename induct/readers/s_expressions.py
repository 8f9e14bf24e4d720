"""Reads the nested lists of SMT-LIB."""

import re
from typing import Any

from induct.errors import InputError

MOST_NESTING = 200
_TOKEN = re.compile(r';[^\n]*|"(?:[^"]|"")*"|\|[^|]*\||[()\n]|[^\s()";|]+|["|]')


class Form(list[Any]):
    """A list in brackets of tokens and other forms, which knows the line it starts on."""

    line = 1

    def __str__(self) -> str:
        return "(" + " ".join(map(_written, self)) + ")"


def _written(part: "Form | str") -> str:
    needs_bars = isinstance(part, str) and part[0] != '"' and re.search(r'[\s()";]', part)
    return f"|{part}|" if needs_bars else str(part)


def read_forms(text: str) -> Form:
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
