"""Turns files and bytes into text."""

import sys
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
