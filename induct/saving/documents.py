"""The file around whatever is saved: its format, its version and its kind."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from induct.errors import InputError, excerpt
from induct.files import read_text, write_atomically
from induct.saving.programs import ProgramReader, ProgramWriter

VERSION = 1
_MOST_BYTES = 2**30
_OPENING = re.compile(rb'[\s\xef\xbb\xbf]*\{\s*"format"\s*:\s*"induct"')


def is_saved(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(_OPENING.match(file.read(200).replace(b"\0", b"").lstrip(b"\xff\xfe")))
    except OSError:
        return False


def refuse_to_overwrite(path: Path) -> None:
    """A slip of the hand must not cost a file that is not ours, nor a long search its result."""
    if path.exists() and not is_saved(path) and (path.is_dir() or path.stat().st_size):
        raise InputError(f"{path} exists, and induct did not save it; name another file")
    if not path.resolve().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def write(path: Path, kind: str, content: Callable[[ProgramWriter], Any]) -> None:
    refuse_to_overwrite(path)
    writer = ProgramWriter()
    document = {
        "format": "induct",
        "version": VERSION,
        "kind": kind,
        kind: content(writer),
        "languages": writer.languages(),
    }
    write_atomically(path, json.dumps(document, ensure_ascii=False, allow_nan=False) + "\n")


@contextmanager
def opened(
    path: Path, operators: Sequence[Callable[..., Any]] = ()
) -> Iterator[tuple[str, Any, ProgramReader]]:
    """Its kind and its content. What goes wrong while they are read is reported as damage to the file."""
    text = read_text(path, _MOST_BYTES)
    try:
        document = json.loads(text)
        if not isinstance(document, dict) or document.get("format") != "induct":
            raise InputError("induct did not save this file")
        if document["version"] != VERSION:
            raise InputError(
                f"it has version {excerpt(document['version'])} of the format, which needs a later induct"
            )
        yield document["kind"], document[document["kind"]], ProgramReader(document["languages"], operators)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: it is not JSON at line {error.lineno}, character {error.colno}") from None
    except KeyError as error:
        raise InputError(f"{path} is damaged: {excerpt(error.args[0])} is missing") from None
    except Exception as error:  # any part may be of any type
        raise InputError(f"{path} is damaged: {excerpt(str(error), 100)}") from None
