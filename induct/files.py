"""Reads and writes files."""

import codecs
import importlib
import itertools
import lzma
import os
import re
import shutil
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from induct.errors import InputError, excerpt

MOST_TEXT_BYTES = 64 * 2**20
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
# Of confidence: between near ties, Western European is by far the commonest.
_WESTERN_PRIOR = 0.005


def suffix_of(path: Path) -> str:
    """That of its format: .csv for t.CSV.gz."""
    return (Path(path.stem) if path.suffix.lower() in _COMPRESSIONS else path).suffix.lower()


def name_of(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def opened_bytes(path: Path) -> Iterator[BinaryIO]:
    """Decompressed. The path - is standard input."""
    opener = importlib.import_module(_COMPRESSIONS.get(path.suffix.lower(), "io"))
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else opener.open(path, "rb") as file:
            yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def read_bytes(path: Path, most: int = MOST_TEXT_BYTES) -> bytes:
    with opened_bytes(path) as file:
        # One read of `most` bytes would reserve them all.
        data = b"".join(itertools.islice(iter(partial(file.read, 2**20), b""), most // 2**20 + 1))
    if len(data) > most:
        raise InputError(f"{name_of(path)} is larger than {most // 2**20} MB")
    return data


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text and its encoding. A byte-order mark stays, so that encoding the text gives the same bytes."""
    try:
        name = codecs.lookup(encoding or _detected(data)).name.removesuffix("-sig")
        if name in ("utf-16", "utf-32"):
            name += "-be" if data.lstrip(b"\0").startswith(codecs.BOM_UTF16_BE) else "-le"
        text = data.decode(name)
    except LookupError:
        raise InputError(
            f"there is no encoding {excerpt(encoding)}" if encoding else "it is not text"
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not text in {name}; name its encoding with --encoding") from None
    if "\0" in text:
        raise InputError("it is not text")
    return text, name


def _detected(data: bytes) -> str:
    try:
        if b"\0" not in data:
            data.decode()
            return "utf-8"
    except UnicodeDecodeError as error:
        # Numbers and plain words would drown the few that tell, and a lone £ or × tells nothing.
        words = re.findall(rb"[@-~\x80-\xff]{2,}", data[max(error.start - 50, 0) :][: 2**20])
        if not (data := b" ".join(word for word in words if not word.isascii())):
            return "cp1252"
    from chardet import EncodingEra, detect_all

    guesses = detect_all(data, True, encoding_era=EncodingEra.MODERN_WEB, prefer_superset=True)
    best = max(guesses, key=lambda g: g["confidence"] + _WESTERN_PRIOR * (g["encoding"] == "Windows-1252"))
    return best["encoding"] or "none"


def read_text(path: Path, most: int = MOST_TEXT_BYTES, encoding: str | None = None) -> str:
    return _text(read_bytes(path, most), name_of(path), encoding)


def _text(data: bytes, name: str, encoding: str | None = None) -> str:
    try:
        return decode(data, encoding)[0].removeprefix("\ufeff")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def lines_of_standard_input() -> Iterator[str]:
    """Each as soon as it comes, so that another program can hold a conversation."""
    first = sys.stdin.buffer.readline(MOST_TEXT_BYTES)
    if first[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        first += sys.stdin.buffer.read(MOST_TEXT_BYTES)
    for line in itertools.chain([first], iter(lambda: sys.stdin.buffer.readline(MOST_TEXT_BYTES), b"")):
        yield from _text(line, "standard input").splitlines()


def unused_path(wanted: Path) -> Path:
    """fit.png, or else fit-2.png, and so on."""
    head, suffix = parted(wanted)
    numbered = (wanted.with_name(f"{head}-{n}{suffix}") for n in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if not os.path.lexists(path))


def parted(path: Path) -> tuple[str, str]:
    """t and .csv.gz"""
    head = Path(path.stem).stem if path.suffix.lower() in _COMPRESSIONS else path.stem
    return head, path.name[len(head) :]


def require_folder(path: Path) -> None:
    if not path.resolve().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists already; name a new file")
    require_folder(path)


def write_new(path: Path, data: bytes) -> None:
    require_new(path)
    try:
        with path.open("xb") as file:
            file.write(_compressed(path, data))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_atomically(path: Path, data: bytes) -> None:
    """Whenever the process dies, the file is either the old one or the new one."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(_compressed(path, data))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _compressed(path: Path, data: bytes) -> bytes:
    module = _COMPRESSIONS.get(path.suffix.lower())
    return importlib.import_module(module).compress(data) if module else data
