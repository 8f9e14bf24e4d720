"""Keeps a running search's standing on disk."""

import hashlib
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from induct.driver.budget import Progress
from induct.errors import InputError
from induct.io.saving import documents
from induct.language.grammar import Production, Space
from induct.language.library import is_built_in
from induct.language.program import Program

_SECONDS_APART = 2.0


class Checkpoint:
    def __init__(self, path: Path, space: Space, task: Sequence[object]) -> None:
        """`task` is the data, by which a checkpoint of another search is told apart."""
        digest = hashlib.sha256(repr([v.name for v in space.inputs]).encode())
        for part in task:
            is_numeric = isinstance(part, np.ndarray) and part.dtype != object
            digest.update(part.tobytes() if is_numeric else repr(list(part)).encode())  # type: ignore[attr-defined,call-overload]
        self._path, self._task, self._space = path, digest.hexdigest(), space
        self._written, self._written_at = ([""], 0), -math.inf
        self.failure = ""  # of the last attempt to write it
        documents.check_output(path, "checkpoint")

    def read(self) -> tuple[list[Program], int]:
        if not documents.kind_in(self._path):
            return [], 0
        operators = [a.operator for a in self._space.grammar.alternatives if isinstance(a, Production)]
        own = list({o.name: o for o in operators if not is_built_in(o)}.values())
        with documents.opened(self._path, own) as (_, content, reader):
            if content["task"] != self._task:
                raise InputError("it is not a checkpoint of a search on these data; name another file")
            programs = list(map(reader.program, content["programs"]))
            if programs and programs[0].space.grammar.text != self._space.grammar.text:
                raise InputError(
                    f"it is a checkpoint of a search in the grammar {programs[0].space.grammar.name}"
                )
            return programs, max(0, int(content["position"]))

    def note(self, progress: Progress) -> None:
        """A new best is written at once."""
        is_due = progress.seconds > self._written_at + _SECONDS_APART
        if is_due or [progress.best] != self._written[0][:1]:
            self._written_at = progress.seconds
            self.write(progress.leaders, progress.position)

    def write(self, programs: Sequence[Program], position: int) -> None:
        """A failure, as when Windows refuses while a reader holds the file, waits for the next turn."""
        if (state := (list(map(str, programs)), position)) != self._written:
            standing = {"task": self._task, "position": position}
            try:
                documents.write(
                    self._path,
                    "checkpoint",
                    lambda w: standing | {"programs": list(map(w.program, programs))},
                )
                self._written, self.failure = state, ""
            except (InputError, OSError) as error:
                self.failure = str(error)
