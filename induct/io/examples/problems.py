"""Chooses the reader for a text or a file."""

import re
from pathlib import Path

from induct.errors import InputError
from induct.files import name_of, read_text, suffix_of
from induct.io.examples.json import read_json
from induct.io.examples.posted import read_posted
from induct.io.examples.prose import Stuck
from induct.io.examples.puzzle import MOST_CHARACTERS
from induct.io.examples.questions import Question
from induct.io.sygus.tasks import looks_like_sygus, read_sygus
from induct.problem import Problem

Task = Problem | Question


def from_text(text: str, source: str = "the task", suffix: str = "") -> Task:
    try:
        if suffix in (".sl", ".sy", ".sygus") or looks_like_sygus(text):
            return read_sygus(text, source)
        is_json = re.fullmatch(r'\s*(\{\s*"|\[\s*[\[{]).*[\]}]\s*', text, re.S) and not re.search(
            r"\]\s*[-=]>", text
        )
        if suffix in (".json", ".jsonl", ".ndjson") or is_json:
            return read_json(
                text, suffix in (".jsonl", ".ndjson") or bool(re.search(r"[\]}]\s*\n\s*[\[{]", text))
            )
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"typed examples may have at most {MOST_CHARACTERS:,} characters")
        return read_posted(text)
    except Stuck as error:
        raise InputError(str(error)) from None
    except RecursionError:
        raise InputError("the input is nested too deeply") from None


def from_file(path: Path, encoding: str | None = None) -> Task:
    text = read_text(path, encoding=encoding)
    try:
        return from_text(text, path.name, suffix_of(path))
    except InputError as error:
        raise InputError(f"{name_of(path)}: {error}") from None
