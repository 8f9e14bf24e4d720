"""Reads a .lark file into plain records. No other module knows how Lark holds its rules."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lark import Lark
from lark.exceptions import UnexpectedInput
from lark.parsers.earley_forest import ForestToParseTree

from induct.errors import GrammarError, InputError, excerpt
from induct.language.lark_sources import Sources, Written
from induct.language.lark_terminals import Token, read_terminal


@dataclass(frozen=True, eq=False)
class Rule:
    """One alternative of a rule in the file."""

    head: str
    symbols: tuple[str | Token, ...]  # a str names a rule
    alias: str | None
    place: str
    cost: int | None

    @property
    def operands(self) -> tuple[str, ...]:
        return tuple(symbol for symbol in self.symbols if isinstance(symbol, str))

    def fault(self, cause: str) -> GrammarError:
        return GrammarError(f"{self.place}: {cause}")


class LarkFile:
    def __init__(self, sources: Sources) -> None:
        self.name, self._sources = sources.name, sources
        lark = self._compile(sources.marked(sources.text, self.name), sources.load_marked)
        definitions = {name: tree for name, (tree, _) in lark.grammar.term_defs}
        tokens = {t.name: read_terminal(t.pattern, definitions.get(t.name)) for t in lark.terminals}
        self.ignores_spaces = any(tokens[name].pattern.fullmatch(" ") for name in lark.ignore_tokens)
        self._rules: dict[tuple[Any, ...], Rule] = {}
        for compiled in lark.rules:
            written = sources.written(compiled.expansion[0].name) if compiled.expansion else None
            expansion = compiled.expansion[bool(written) :]
            rule = Rule(
                str(compiled.origin.name),
                tuple(tokens.get(s.name, str(s.name)) for s in expansion),
                compiled.alias and str(compiled.alias).rpartition("__")[2],
                *(written or Written(f"{self.name}, in Lark's library")),
            )
            if any(s.is_term and s.name not in tokens for s in expansion):
                raise rule.fault(f"'{rule.head}' uses a terminal that is declared but not defined")
            if self._rules.setdefault((compiled.origin, *expansion), rule).alias != rule.alias:
                raise rule.fault(f"'{rule.head}' has this alternative twice")
        self.rules = list(self._rules.values())

    @cached_property
    def _parser(self) -> Any:
        return self._compile(self._sources.text, self._sources.load)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_parser"}

    def parse(self, text: str) -> Any:
        """Nested (rule, children) pairs, with the text of tokens as leaves."""
        try:
            forest = self._parser.parse(text)
        except UnexpectedInput as error:
            place = f"at character {error.column}" if error.column > 0 else "at its end"
            raise GrammarError(
                f"{excerpt(text)} is not a program of {self.name}: it goes wrong {place}"
            ) from None
        # Lark's own trees do not tell which alternative made a node.
        nodes = {
            rule: lambda children, rule=rule: (self._rules[rule.origin, *rule.expansion], children)
            for rule in self._parser.rules
        }
        builder: Any = ForestToParseTree
        return builder(callbacks=nodes, use_cache=False).transform(forest)

    def _compile(self, text: str, load: Callable[[Any, str], tuple[Any, str]]) -> Any:
        try:
            return Lark(
                text, keep_all_tokens=True, ambiguity="forest", import_paths=[load], source_path="start"
            )
        except InputError:
            raise
        except RecursionError:
            raise GrammarError(f"{self.name}: it imports itself, or is nested too deeply") from None
        except Exception as error:  # Lark passes on the errors of its regular expressions and imports
            raise self._explain(error) from None

    def _explain(self, error: Exception) -> GrammarError:
        cause = (str(error).strip() or "Lark cannot read it").splitlines()[0].rstrip(":")
        texts = {self.name: self._sources.text, **self._sources.imported}
        if "undefined rule" in cause and "start" in cause:
            return GrammarError(f"{self.name}, line 1: there is no rule named 'start'")
        if place := re.search(r",? ?\(?at line (\d+),? col(?:umn)? \d+\)?(?: in \S+)?", cause):
            # Each file is parsed as soon as it is loaded.
            return GrammarError(f"{list(texts)[-1]}, line {place[1]}: {cause.replace(place[0], '')}")
        named = re.search(r"'([^']+)'|: (\S+)$", cause)
        culprit = (named[1] or named[2]).rpartition("__")[2] if named else getattr(error, "pattern", None)
        word = re.escape(getattr(error, "name", None) or culprit or "%import")
        places = [
            f"{name}, line {number}"
            for name, text in texts.items()
            for number, line in enumerate(text.split("\n"), 1)
            if re.search(rf"(?<!\w){word}(?!\w)", line)
        ] or [f"{self.name}, line 1"]
        return GrammarError(f"{places[-1 if 'more than once' in cause else 0]}: {cause}")
