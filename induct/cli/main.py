"""Runs a command. It exits with 0 on a result, 1 on the verdict none, and 2 on bad input."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from induct.cli.arguments import parser
from induct.errors import InputError, MissingExtraError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # Importing Numba and SymPy makes many objects that never die, so frequent collection is wasted time.
        gc.set_threshold(200_000)
        from induct.cli.commands import run  # only now, so that --help does not wait for them

        return run(arguments)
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
