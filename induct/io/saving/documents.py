"""The file around whatever is saved: its format, its version and its kind."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from induct.errors import InputError, excerpt
from induct.files import opened_bytes, read_text, require_folder, suffix_of, write_atomically
from induct.io.saving.programs import ProgramReader, ProgramWriter
from induct.tables.reading import TABLE_SUFFIXES

VERSION = 2
_MOST_BYTES = 2**30
_OTHER_FORMATS = (".py", ".ipynb", ".tex", ".html", ".docx", ".pdf", ".png", ".svg", ".jpg", ".lark", ".sl")
_OPENING = re.compile(rb'[\s\xef\xbb\xbf]*\{\s*"format"\s*:\s*"induct"(?:[^{]*"kind"\s*:\s*"(\w+)")?')


def kind_in(path: Path) -> str | None:
    """What induct saved there, if anything."""
    try:
        with opened_bytes(path) as file:
            opening = _OPENING.match(file.read(400).replace(b"\0", b"").lstrip(b"\xff\xfe"))
    except InputError:
        return None
    return opening and (opening[1] or b"file").decode()


def check_output(path: Path, kind: str) -> None:
    """A slip of the hand must not cost a file of another kind, nor a long search its result."""
    if path.exists() and (found := kind_in(path)) != kind and (path.is_dir() or path.stat().st_size):
        cause = f"holds a {found}, not a {kind}" if found else "induct did not save it"
        raise InputError(f"{path} exists, and {cause}; name another file")
    if suffix_of(path) in (*TABLE_SUFFIXES, *_OTHER_FORMATS):
        raise InputError(f"a {kind} is saved as JSON, not as {suffix_of(path)}; name a .json file")
    require_folder(path)


def write(path: Path, kind: str, content: Callable[[ProgramWriter], Any]) -> None:
    check_output(path, kind)
    writer = ProgramWriter()
    document = {
        "format": "induct",
        "version": VERSION,
        "kind": kind,
        kind: content(writer),
        "languages": writer.languages(),
    }
    text = json.dumps(document, ensure_ascii=False, allow_nan=False)
    write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))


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
        if document["version"] not in range(1, VERSION + 1):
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
