"""Chooses the reader for a text or a file."""

import re
from pathlib import Path

from induct.errors import InputError
from induct.files import read_text
from induct.problem import Problem
from induct.readers.json_examples import read_json
from induct.readers.puzzle import read_puzzle
from induct.readers.sygus import looks_like_sygus, read_sygus


def from_text(text: str, source: str = "the task", suffix: str = "") -> Problem:
    try:
        if suffix in (".sl", ".sy", ".sygus") or looks_like_sygus(text):
            return read_sygus(text, source)
        if suffix in (".json", ".jsonl", ".ndjson") or re.fullmatch(
            r'\s*(\{\s*"|\[\s*[\[{]).*[\]}]\s*', text, re.S
        ):
            return read_json(
                text, suffix in (".jsonl", ".ndjson") or bool(re.search(r"[\]}]\s*\n\s*[\[{]", text))
            )
        return read_puzzle(text)
    except RecursionError:
        raise InputError("the input is nested too deeply") from None


def from_file(path: Path) -> Problem:
    text = read_text(path)
    try:
        return from_text(text, path.name, path.suffix.lower())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
