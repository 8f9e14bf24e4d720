"""Saves a figure. It replaces a picture that induct drew, and no other file."""

import hashlib
import io
import os
import re
import warnings
from pathlib import Path
from typing import Any

from induct.errors import InputError
from induct.files import read_bytes, require_folder, write_atomically

# A paper that includes a figure includes its metadata too, so the signature has a digest of the whole file.
# That of a PNG stays blank, since its chunks have checksums, and no other picture takes them over.
_BLANK = b"induct " + b"0" * 16
_SIGNATURE = re.compile(rb"induct [0-9a-f]{16}")
_SIGNED_AS = {".png": "Software", ".pdf": "Creator", ".svg": "Creator", ".eps": "Creator", ".ps": "Creator"}


def picture_path(figure: Any, given: str | os.PathLike[str]) -> Path:
    """Where it may be saved."""
    path = Path(given) if Path(given).suffix else Path(f"{os.fspath(given)}.png")
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise InputError(f"cannot draw a {path.suffix} file; name a .png, .svg or .pdf file")
    if path.exists() and (data := read_bytes(path, 2**30)):
        if not _SIGNATURE.search(data) or data != _signed(_SIGNATURE.sub(_BLANK, data), path):
            raise InputError(f"{path} exists, and induct did not draw it; name another file")
    require_folder(path)
    return path


def saved(figure: Any, given: str | os.PathLike[str] | None) -> Any:
    if given is not None:
        path, output = picture_path(figure, given), io.BytesIO()
        key = _SIGNED_AS.get(suffix := path.suffix.lower())
        try:
            with warnings.catch_warnings(action="ignore"):  # of letters that the font lacks
                figure.savefig(output, format=suffix[1:], dpi=110, metadata=key and {key: _BLANK.decode()})
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"cannot draw {path}: {error}") from None
        write_atomically(path, _signed(output.getvalue(), path))
    return figure


def _signed(data: bytes, path: Path) -> bytes:
    digest = hashlib.sha256(data).hexdigest()[:16].encode()
    return data if path.suffix.lower() == ".png" else data.replace(_BLANK, b"induct " + digest)
