"""Takes examples and queries line by line."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from induct.api import solve
from induct.errors import InputError, excerpt
from induct.files import read_standard_input
from induct.readers.puzzle import Equation, from_equations, read_equations
from induct.report.progress import live_progress
from induct.report.text import describe

_HELP = """Type examples such as 6*8=62 and queries such as 3*5=?, one or several to a line.
  list    show the examples      undo    drop the last example
  clear   start again            quit    leave (or Ctrl-D)"""


class Session:
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        self.examples: list[Equation] = []

    def respond(self, line: str) -> str:
        match line.strip().lstrip(":/").lower():
            case "":
                return ""
            case "help" | "?":
                return _HELP
            case "list":
                listed = (f"{n}. {e.text} = {e.output}" for n, e in enumerate(self.examples, 1))
                return "\n".join(listed) or "There are no examples."
            case "undo":
                return f"Dropped {self.examples.pop().text}." if self.examples else "There are no examples."
            case "clear":
                self.examples.clear()
                return "Cleared."
        return self._take(line)

    def _take(self, line: str) -> str:
        typed = read_equations(line, after_examples=bool(self.examples))
        if not typed:
            raise InputError(f"{excerpt(line)} is not an example, a query or a command; try help")
        equations = [replace(e, place=f"example {n}") for n, e in enumerate([*self.examples, *typed], 1)]
        problem = from_equations(equations)
        self.examples = [equation for equation in equations if equation.output is not None]
        with live_progress() as progress:
            result = solve(problem, progress=progress, **self.options)
        if problem.queries or result.best is None:
            return describe(result)
        return f"{result.formula}   ({result.verdict})"


def run(options: dict[str, Any]) -> int:
    session = Session(options)
    for line in _typed_lines() if sys.stdin.isatty() else read_standard_input().splitlines():
        if line.strip().lstrip(":/").lower() in ("quit", "exit"):
            break
        try:
            if response := session.respond(line):
                print(response, flush=True)
        except InputError as error:
            print(error, file=sys.stderr)
        except KeyboardInterrupt:
            print("Interrupted.")
    return 0


def _typed_lines() -> Iterator[str]:
    from prompt_toolkit import PromptSession

    print(_HELP)
    prompt: PromptSession[str] = PromptSession("induct> ")
    while True:
        try:
            yield prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
