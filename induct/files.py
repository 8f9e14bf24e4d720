"""Reads and writes text files."""

import codecs
import itertools
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from induct.errors import InputError

MOST_TEXT_BYTES = 64 * 2**20


def _decode(data: bytes, name: str, most: int) -> str:
    from ftfy import guess_bytes

    if len(data) > most:
        raise InputError(f"{name} is larger than {most // 2**20} MB")
    try:
        text = guess_bytes(data)[0]
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252")
    return text.removeprefix("\ufeff")


def read_text(path: Path, most: int = MOST_TEXT_BYTES) -> str:
    try:
        with path.open("rb") as file:
            return _decode(file.read(most + 1), str(path), most)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_standard_input(most: int = MOST_TEXT_BYTES) -> str:
    return _decode(sys.stdin.buffer.read(most + 1), "standard input", most)


def unused_path(wanted: Path) -> Path:
    """fit.png, or else fit-2.png, and so on."""
    numbered = (wanted.with_stem(f"{wanted.stem}-{n}") for n in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if not os.path.lexists(path))


def write_new(path: Path, text: str, encoding: str = "utf-8") -> None:
    try:
        with path.open("x", encoding=encoding, errors="backslashreplace", newline="") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path} exists already; name a new file") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_atomically(path: Path, text: str) -> None:
    """Whenever the process dies, the file is either the old one or the new one."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def lines_of_standard_input() -> Iterator[str]:
    """Each as soon as it comes, so that another program can hold a conversation."""
    first = sys.stdin.buffer.readline(MOST_TEXT_BYTES + 1)
    if first[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        first += sys.stdin.buffer.read(MOST_TEXT_BYTES)
    for line in itertools.chain([first], iter(lambda: sys.stdin.buffer.readline(MOST_TEXT_BYTES + 1), b"")):
        yield from _decode(line, "standard input", MOST_TEXT_BYTES).splitlines()
