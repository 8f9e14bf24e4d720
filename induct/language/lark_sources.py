"""The texts of a .lark file and of what it imports, and where each alternative stands in them."""

import json
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from lark.load_grammar import FromPackageLoader

from induct.errors import GrammarError
from induct.files import read_text

MOST_CHARACTERS = 200_000
_LIBRARY = FromPackageLoader("lark", ("grammars",))
_STRING = r'"(?:\\.|[^"\\\n])*"'
_CARRIED = re.compile(rf"^// imported ({_STRING}) ({_STRING})$", re.M)
_LEXEME = re.compile(rf"{_STRING}|(?://|#).*|/(?:\\.|[^/\\])+/|\\ *\n|\n|\w+|\S")
_RULE_HEAD = re.compile(r"\s*(?:%extend|%override)?[\s?!_]*[a-z][\w.{}, +-]*")
_MARK = "WRITTEN_AT_"


class Written(NamedTuple):
    """What Lark forgets about an alternative."""

    place: str
    cost: int | None = None


class Sources:
    def __init__(self, text: str, name: str, folders: Sequence[Path]) -> None:
        """Imports are looked for in the text itself, in Lark's library and in these folders."""
        self.name, self.text, self._folders = name, _checked(text, name), folders
        try:
            self._carried = {json.loads(path): json.loads(body) for path, body in _CARRIED.findall(self.text)}
        except ValueError:
            raise GrammarError(f"{name}: a line that starts with // imported is damaged") from None
        self.imported: dict[str, str] = {}
        self._written: list[Written] = []

    @property
    def whole_text(self) -> str:
        """With each imported file in a comment, so that it needs no other file."""
        added = (
            f"\n// imported {json.dumps(path)} {json.dumps(text, ensure_ascii=False)}"
            for path, text in self.imported.items()
            if path not in self._carried
        )
        return self.text + "".join(added)

    def load(self, base: Any, file: str) -> tuple[Any, str]:
        """A loader for Lark's `import_paths`. The paths of a user's files start at the grammar's folder."""
        if not isinstance(base, str):
            with suppress(OSError):
                return _LIBRARY(base, file)
        path = posixpath.join(base if isinstance(base, str) else "", Path(file).as_posix())
        if path not in self.imported:
            files = (read_text(folder / path) for folder in self._folders if (folder / path).is_file())
            if (text := self._carried.get(path) or next(files, None)) is None:
                raise ImportError(f"there is no file {path} to import", name=Path(path).stem)
            self.imported[path] = _checked(text, path)
        return path, self.imported[path]

    def load_marked(self, base: Any, file: str) -> tuple[Any, str]:
        path, text = self.load(base, file)
        return path, self.marked(text, path) if path in self.imported else text

    def marked(self, text: str, name: str) -> str:
        """The text with a terminal of its own before each alternative of a rule, for `written` to look up."""
        return _Marker(self._written, text, name).marked()

    def written(self, symbol: str) -> Written | None:
        mark = re.search(rf"{_MARK}(\d+)$", symbol)
        return self._written[int(mark[1])] if mark else None


class _Marker:
    def __init__(self, written: list[Written], text: str, name: str) -> None:
        self._written, self._text, self._name = written, text, name
        self._marks: list[str] = []
        self._line, self._line_start, self._depth = 1, 0, 0
        self._in_rule, self._is_line_blank = False, True

    def marked(self) -> str:
        return _LEXEME.sub(self._read, self._text) + "".join(f"\n%declare {mark}" for mark in self._marks)

    def _read(self, match: re.Match[str]) -> str:
        lexeme, place = match[0], f"{self._name}, line {self._line}"
        self._line += lexeme.count("\n")
        if lexeme == "\n":
            self._line_start, self._is_line_blank = match.end(), True
            return lexeme
        if lexeme.startswith(("//", "#")):
            cost = re.search(r"//\s*cost\s+(\d{1,3})\b", lexeme)
            if cost and self._in_rule and not self._is_line_blank:
                self._written[-1] = self._written[-1]._replace(cost=int(cost[1]))
            return lexeme
        if self._is_line_blank and lexeme != "|":
            self._in_rule, self._depth = False, 0
        self._is_line_blank = False
        self._depth += (lexeme == "(") - (lexeme == ")")
        if self._in_rule and lexeme in "*+?~[":
            raise GrammarError(
                f"{place}: repetition and optional parts cannot be searched; write each form out"
            )
        starts_rule = lexeme == ":" and _RULE_HEAD.fullmatch(self._text, self._line_start, match.start())
        if starts_rule or (lexeme == "|" and self._in_rule and not self._depth):
            self._in_rule = True
            self._marks.append(f"{_MARK}{len(self._written)}")
            self._written.append(Written(place))
            return f"{lexeme} {self._marks[-1]} "
        return lexeme


def _checked(text: str, name: str) -> str:
    if len(_CARRIED.sub("", text)) > MOST_CHARACTERS:
        raise GrammarError(f"{name}: a grammar may have at most {MOST_CHARACTERS:,} characters")
    return re.sub(r"\r\n?", "\n", text)
