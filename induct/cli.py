"""The `induct` command. It exits with 0 on a result, 1 on the verdict none, and 2 on bad input."""

import argparse
import gc
import io
import itertools
import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from induct.errors import InputError, MissingExtraError, excerpt

if TYPE_CHECKING:
    from induct.report.result import Result

_LIMITS = ("seconds", "threads", "max_size", "memory", "seed")
_EXPORTS = ("python", "sympy", "latex", "spreadsheet", "smtlib")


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
        "solve", parents=[shared], help="solve a puzzle, a sequence, examples or a SyGuS task"
    )
    solve.add_argument("problem", metavar="TEXT|FILE|-", help='such as "6*8=62, 7*1=15, 5*2=17, 3*5=?"')
    solve.add_argument(
        "--operators", metavar="FILE", help="a Python file of functions marked @induct.operator"
    )
    solve.set_defaults(run=_solve)

    fill = commands.add_parser("fill", parents=[shared], help="fill in a table's output column, in a copy")
    fill.add_argument("table", metavar="FILE", help="a table in which a few rows have their output")
    fill.add_argument("--target", metavar="NAME", help="the column to fill in (default: the emptiest)")
    fill.add_argument(
        "--output", metavar="FILE", help="a new file (default: NAME-filled.csv beside the table)"
    )
    fill.set_defaults(run=_fill)

    fit = commands.add_parser("fit", parents=[shared], help="find the law in a table of measurements")
    fit.add_argument("table", metavar="FILE|-", help="a CSV, TSV or spreadsheet file")
    fit.add_argument("--target", metavar="NAME", help="the column to explain (default: the last numeric one)")
    fit.add_argument("--operators", metavar="LIST", help='those allowed, such as "+,*,/,exp"')
    fit.add_argument(
        "--units", metavar="LIST", help='such as "a=au,period=year", or "header" for names like "a (au)"'
    )
    fit.add_argument("--weights", metavar="NAME", help="the column of row weights")
    fit.add_argument("--errors", metavar="NAME", help="the column of error bars")
    fit.add_argument("--guess", metavar="FORMULA", help="a formula to start from")
    fit.add_argument("--form", metavar="FORMULA", help='a formula to fill in, such as "a*exp(-k*t) + ?"')
    fit.add_argument(
        "--plot", metavar="FILE", nargs="?", const="", help="draw the fit (default: to a new PNG file)"
    )
    fit.set_defaults(run=_fit)

    for command in (solve, fit):
        output = command.add_mutually_exclusive_group()
        output.add_argument("--json", action="store_true", help="print one JSON object")
        output.add_argument("--export", choices=_EXPORTS, help="print only the program, in this notation")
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
        # Importing Numba and SymPy makes many objects that never die, so frequent collection is wasted time.
        gc.set_threshold(200_000)
        return int(arguments.run(arguments, options).verdict == "none")
    except (InputError, MissingExtraError) as error:
        print(f"induct: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    finally:
        gc.freeze()  # and so is collecting them at exit


def _solve(arguments: argparse.Namespace, options: dict[str, Any]) -> "Result":
    from induct.files import read_standard_input
    from induct.readers.problems import from_file, from_text

    given = arguments.problem
    if os.path.exists(given) or re.fullmatch(r"[^=?>\n]*\.[A-Za-z]{1,6}", given):
        problem = from_file(Path(given))
    else:
        problem = from_text(read_standard_input() if given == "-" else given)

    from induct.api import solve
    from induct.language.catalog import grammar, operators_in
    from induct.report.progress import live_progress

    if arguments.operators:
        operators = operators_in(Path(arguments.operators))
        options["grammar"] = grammar(options.get("grammar", operators), operators)
    with live_progress() as progress:
        result = solve(problem, progress=progress, **options)
    if getattr(problem, "is_sygus", False) and not (arguments.json or arguments.export):
        print(f"(\n{result.best.smtlib()}\n)" if result.best else "fail", flush=True)
    else:
        _print(result, arguments)
    return result


def _fill(arguments: argparse.Namespace, options: dict[str, Any]) -> "Result":
    from induct.filling import fill
    from induct.report.progress import live_progress

    with live_progress() as progress:
        filled = fill(arguments.table, arguments.target, arguments.output, progress=progress, **options)
    print(filled, flush=True)
    return filled.result


def _fit(arguments: argparse.Namespace, options: dict[str, Any]) -> "Result":
    from induct.api import fit
    from induct.report.plots import new_figure
    from induct.report.progress import live_progress

    options |= {
        name: getattr(arguments, name) for name in ("target", "units", "weights", "errors", "guess", "form")
    }
    if arguments.operators:
        options["operators"] = arguments.operators.replace(",", " ").split()
    if arguments.units and arguments.units != "header":
        if bad := [pair for pair in arguments.units.split(",") if "=" not in pair]:
            raise InputError(f"--units takes NAME=UNIT pairs, not {excerpt(bad[0])}")
        pairs = (pair.rpartition("=") for pair in arguments.units.split(","))
        options["units"] = {name.strip(): unit for name, _, unit in pairs}
    if arguments.plot is not None:
        new_figure()  # so that a missing Matplotlib shows before the search, not after it
    with live_progress() as progress:
        result = fit(Path(arguments.table), progress=progress, **options)
    _print(result, arguments)
    if arguments.plot is not None:
        names = (f"fit-{n}.png" if n > 1 else "fit.png" for n in itertools.count(1))
        result.plot(path := arguments.plot or next(name for name in names if not os.path.exists(name)))
        print(f"Drew {path}.", file=sys.stderr)
    return result


def _print(result: "Result", arguments: argparse.Namespace) -> None:
    from induct.report.as_json import as_json

    if arguments.json:
        print(json.dumps(as_json(result), ensure_ascii=False), flush=True)
    elif arguments.export and result.best:
        print(str(getattr(result.best, arguments.export)()).rstrip(), flush=True)
    else:
        print(result, flush=True)
