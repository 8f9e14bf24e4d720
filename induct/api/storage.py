"""Saves and loads results and programs."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from induct.arguments import checking
from induct.errors import InputError, excerpt
from induct.io.saving import documents
from induct.io.saving.results import read_result, result_json
from induct.language.program import Program
from induct.report.result import Result


@checking(path="path")
def save(found: Result | Program, path: str | os.PathLike[str]) -> None:
    """Saves a result or a program as JSON.

    Parameters
    ----------
    found : the result or the program.
    path : of a new file, or of one that induct saved; no other is replaced.

    Examples
    --------
    >>> induct.save(induct.solve("2, 4, 8, 16, 32, 64, ?"), "doubling.json")
    >>> induct.load("doubling.json").answers
    [128]
    """
    if isinstance(found, Result):
        documents.write(Path(path), "result", lambda writer: result_json(found, writer))
    elif isinstance(found, Program):
        documents.write(Path(path), "program", lambda writer: writer.program(found))
    else:
        raise InputError(f"save takes a result or a program, and then a path; not {excerpt(found)}")


@checking(path="path", operators="list")
def load(path: str | os.PathLike[str], operators: Sequence[Callable[..., Any]] = ()) -> Result | Program:
    """Opens a saved result or program; of a checkpoint its best program, and of a REPL session its result.

    Parameters
    ----------
    path : of the file.
    operators : the functions of your own that its grammar uses, since a file holds no code.

    Examples
    --------
    >>> induct.save(induct.search([(1, 2), (2, 4), (5, 10), (9, 18)]).best, "double.json")
    >>> induct.load("double.json")(21)
    42
    """
    with documents.opened(Path(path), operators) as (kind, content, reader):
        if kind == "program":
            return reader.program(content)
        if kind == "result":
            return read_result(content, reader)
        if kind == "checkpoint" and content["programs"]:
            return reader.program(content["programs"][0])
        if kind == "session" and content["result"]:
            return read_result(content["result"], reader)
        raise InputError("it holds no program yet")
