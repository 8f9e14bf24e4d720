"""Saves and loads results and programs."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from induct.errors import InputError, excerpt
from induct.io.saving import documents
from induct.io.saving.results import read_result, result_json
from induct.language.program import Program
from induct.report.result import Result


def save(found: Result | Program, path: str | os.PathLike[str]) -> None:
    """As JSON. It replaces a file that induct saved, and no other."""
    if isinstance(found, Result):
        documents.write(Path(path), "result", lambda writer: result_json(found, writer))
    elif isinstance(found, Program):
        documents.write(Path(path), "program", lambda writer: writer.program(found))
    else:
        raise InputError(f"save takes a result or a program, and then a path; not {excerpt(found)}")


def load(path: str | os.PathLike[str], operators: Sequence[Callable[..., Any]] = ()) -> Result | Program:
    """What was saved; of a checkpoint its best program, and of a REPL session its result.

    A file holds no code, so functions of your own must be given again as `operators`.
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
