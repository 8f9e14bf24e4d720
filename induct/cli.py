"""The `induct` command. It exits with 0 on a result, 1 on the verdict none, and 2 on bad input."""

import argparse
import gc
import io
import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from induct.errors import InputError

_LIMITS = ("seconds", "threads", "max_size", "memory", "seed")


class _Parser(argparse.ArgumentParser):
    def _parse_optional(self, arg_string: str) -> Any:
        # A puzzle may start with a negative number.
        return None if re.match(r"-[\d.]", arg_string) else super()._parse_optional(arg_string)


def _parser() -> argparse.ArgumentParser:
    shared = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument("--grammar", help="a built-in grammar's name, or a .lark file")
    shared.add_argument("--seconds", type=float, help="the most time to search for (default 10)")
    shared.add_argument("--threads", type=int, help="default: every core")
    shared.add_argument("--max-size", type=int, help="the largest program to consider")
    shared.add_argument("--memory", help="the most memory to hold, such as 500MB (default 2GB)")
    shared.add_argument("--seed", type=int, help="for the few random choices (default 0)")
    parser = _Parser(
        prog="induct",
        parents=[shared],
        description="Finds the simplest program that explains your examples. With no command, starts the REPL.",
    )
    commands = parser.add_subparsers(dest="command")
    solve = commands.add_parser(
        "solve", parents=[shared], help="solve a puzzle, a file of examples or a SyGuS task"
    )
    solve.add_argument("problem", metavar="TEXT|FILE|-", help='such as "6*8=62, 7*1=15, 5*2=17, 3*5=?"')
    solve.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = {name: value for name, value in vars(arguments).items() if name in (*_LIMITS, "grammar")}
    try:
        if arguments.command is None:
            from induct.repl import run

            return run(options)
        # Importing Numba and SymPy makes a million objects that never die; collecting them is wasted time.
        gc.disable()
        return _solve(arguments, options)
    except InputError as error:
        print(f"induct: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    finally:
        gc.freeze()
        gc.enable()


def _solve(arguments: argparse.Namespace, options: dict[str, Any]) -> int:
    from induct.files import read_standard_input
    from induct.readers.problems import from_file, from_text

    given = arguments.problem
    if os.path.exists(given) or re.fullmatch(r"[^=?\n]*\.[A-Za-z]{1,6}", given):
        problem = from_file(Path(given))
    else:
        problem = from_text(read_standard_input() if given == "-" else given)

    from induct.api import solve
    from induct.report.as_json import as_json
    from induct.report.progress import live_progress

    with live_progress() as progress:
        result = solve(problem, progress=progress, **options)
    if arguments.json:
        print(json.dumps(as_json(result), ensure_ascii=False))
    elif problem.is_sygus and result.best:
        print(f"(\n{result.best.smtlib()}\n)")
    elif problem.is_sygus:
        print("fail")
    else:
        print(result, flush=True)
    return int(result.verdict == "none")
