"""Reads a .lark file into plain records. No other module knows how Lark holds its rules."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lark import Lark
from lark.exceptions import UnexpectedInput

from induct.errors import GrammarError, excerpt

MOST_CHARACTERS = 200_000
_LITERAL_CHOICE = re.compile(r"(?:\(\?:|[|)]|\\[^\w]|[^\\.^$*+?{}\[\]()|])+")
_STRINGS_AND_COMMENTS = re.compile(r'"(?:\\.|[^"\\])*"|//.*|#.*|/(?:\\.|[^/\\])+/')


@dataclass(frozen=True)
class Token:
    pattern: re.Pattern[str]
    choices: tuple[str, ...]  # every text it matches, or none where they are not simply listed


@dataclass(frozen=True, eq=False)
class Rule:
    """One alternative of a rule in the file."""

    head: str
    symbols: tuple[str | Token, ...]  # a str names a rule
    alias: str | None
    line: int
    cost: int | None

    @property
    def operands(self) -> tuple[str, ...]:
        return tuple(symbol for symbol in self.symbols if isinstance(symbol, str))


class LarkFile:
    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self._text, self._lines = text, text.splitlines()
        if len(text) > MOST_CHARACTERS:
            raise GrammarError(f"{name}: a grammar may have at most {MOST_CHARACTERS:,} characters")
        self._code = [_STRINGS_AND_COMMENTS.sub(" ", line) for line in self._lines]
        self._refuse_repetition()
        tokens = {t.name: _token(t.pattern) for t in self._lark.terminals}
        self.ignores_spaces = any(tokens[name].pattern.fullmatch(" ") for name in self._lark.ignore_tokens)
        self.rules: list[Rule] = []
        for rule in self._lark.rules:
            head, alias = str(rule.origin.name), rule.alias and str(rule.alias).rpartition("__")[2]
            line = self._line_of(head, alias, sum((r.head, r.alias) == (head, alias) for r in self.rules))
            if any(s.is_term and s.name not in tokens for s in rule.expansion):
                raise self.fault(line, f"'{head}' uses a terminal that is declared but not defined")
            symbols = tuple(tokens[s.name] if s.is_term else str(s.name) for s in rule.expansion)
            cost = re.search(r"//\s*cost\s+(\d{1,3})\b", self._lines[line - 1])
            self.rules.append(Rule(head, symbols, alias, line, int(cost[1]) if cost else None))

    @cached_property
    def _lark(self) -> Any:
        try:
            lark: Any = Lark(self._text, keep_all_tokens=True)
        except Exception as error:  # Lark passes on the errors of its regular expressions and imports
            raise self._explain(error) from None
        # Tags each node of a parse tree with the alternative that made it.
        for number, rule in enumerate(lark.rules):
            lark.parser.parser.callbacks[rule] = lambda children, number=number: (number, children)
        return lark

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lark"}

    def fault(self, line: int, cause: str) -> GrammarError:
        return GrammarError(f"{self.name}, line {line}: {cause}")

    def line_with(self, rule: Rule) -> int:
        """The line of an alternative that has no alias to find it by."""
        quoted = [f'"{s.choices[0]}"' for s in rule.symbols if isinstance(s, Token)]
        lines = range(rule.line, len(self._lines) + 1)
        return next((n for n in lines if all(text in self._lines[n - 1] for text in quoted)), rule.line)

    def parse(self, text: str) -> Any:
        """Nested (place in `rules`, children) pairs, with the text of tokens as leaves."""
        try:
            return self._lark.parse(text)
        except UnexpectedInput as error:
            place = f"at character {error.column}" if error.column > 0 else "at its end"
            raise GrammarError(
                f"{excerpt(text)} is not a program of {self.name}: it goes wrong {place}"
            ) from None

    def _refuse_repetition(self) -> None:
        in_rule = False
        for number, code in enumerate(self._code, 1):
            if definition := re.match(r"\s*(%\w+|[?!_]*\w+(?=[\w.{}, ]*:))", code):
                in_rule = definition[1].lstrip("?!_")[:1].islower()
                code = code[definition.end() :]
            if in_rule and re.search(r"[*+?~\[]", code):
                raise self.fault(
                    number, "repetition and optional parts cannot be searched; write each form out"
                )

    def _line_of(self, head: str, alias: str | None = None, earlier: int = 0) -> int:
        start = next(
            (i for i, code in enumerate(self._code) if re.match(rf"\s*[?!]*{head}[.\d]*\s*:", code)), 0
        )
        uses = [
            i for i in range(start, len(self._code)) for _ in re.findall(rf"->\s*{alias}\b", self._code[i])
        ]
        return 1 + (uses[earlier] if earlier < len(uses) else start)

    def _explain(self, error: Exception) -> GrammarError:
        cause = str(error).strip().splitlines()[0].rstrip(":")
        if "undefined rule" in cause and "start" in cause:
            return self.fault(1, "there is no rule named 'start'")
        if place := re.search(r",? ?\(?at line (\d+),? col(?:umn)? \d+\)?", cause):
            return self.fault(int(place[1]), cause.replace(place[0], ""))
        named = re.search(r"'([^']+)'|: (\S+)$", cause)
        culprit = (named[1] or named[2]) if named else getattr(error, "pattern", None) or "%import"
        word = re.escape(culprit)
        lines = [i for i, line in enumerate(self._lines, 1) if re.search(rf"(?<!\w){word}(?!\w)", line)]
        return self.fault((lines or [1])[-1 if "more than once" in cause else 0], cause)


def _token(pattern: Any) -> Token:
    regexp = re.compile(pattern.to_regexp())
    if pattern.type == "str":
        return Token(regexp, (pattern.value,))
    if pattern.max_width == 1:
        choices = [c for c in map(chr, range(32, 127)) if regexp.fullmatch(c)]
    elif _LITERAL_CHOICE.fullmatch(pattern.value):
        parts = re.findall(r"\(\?:|((?:\\.|[^|()\\])+)", pattern.value)
        choices = [text for part in parts if regexp.fullmatch(text := re.sub(r"\\(.)", r"\1", part))]
    else:
        choices = []
    return Token(regexp, tuple(sorted(choices, key=lambda choice: (len(choice), choice))))
