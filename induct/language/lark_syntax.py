"""Prints and parses programs in the notation of a .lark file."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from induct.errors import GrammarError, InputError, excerpt, shortened
from induct.language.grammar import Alternative, Inputs, Literals, Production, literal_text
from induct.language.lark_rules import LarkFile, Rule
from induct.language.lark_terminals import Token
from induct.language.terms import LOOP_NAMES, Call, Constant, Term, Variable
from induct.language.types import BOOL, LABEL, NUMBER, Type, Value, frozen, read_number

MOST_CHARACTERS = 5000
_TIGHT = {"*", "/", ".", ":", "·"}  # infix signs that take no spaces


def read_literal(text: str, type_: Type) -> Value:
    if type_ in (BOOL, LABEL) and text.lower() in ("true", "false"):
        return text.lower() == "true"
    if type_ == NUMBER:
        return read_number(text)
    try:
        return int(text, 0) % 2**type_.width if type_.width else frozen(json.loads(text))
    except ValueError:
        raise InputError(f"{excerpt(text)} is not a constant of type {type_}") from None


def _spellings(name: str) -> tuple[str, str]:
    """A name that the grammar's pattern does not take as it is goes in backticks."""
    return name, "`" + name.replace("`", "``") + "`"


class LarkSyntax:
    def __init__(
        self, file: LarkFile, meanings: Mapping[Rule, Alternative], types: Mapping[str, Type]
    ) -> None:
        self._file, self.meanings, self.types = file, meanings, types
        self.rules: dict[str, list[Rule]] = {}
        for rule in file.rules:
            self.rules.setdefault(rule.head, []).append(rule)
        # A rule that recurs at both ends has no precedence of its own, so its operands need brackets.
        self._flat = {
            head
            for head, rules in self.rules.items()
            if all(any(rule.symbols[end] == head for rule in rules) for end in (0, -1))
        }
        for head in self._flat:
            if not any(bracketed for _, _, bracketed in self._routes(head)):
                cause = f'\'{head}\' is ambiguous; give it an alternative in brackets, such as "(" {head} ")"'
                raise self.rules[head][0].fault(cause)

    def parse(self, text: str, inputs: Sequence[Variable]) -> Term:
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"a typed program may have at most {MOST_CHARACTERS:,} characters")
        try:
            return self._build(
                self._file.parse(text), {name: v for v in inputs for name in _spellings(v.name)}
            )
        except RecursionError:
            raise InputError(f"{excerpt(text)} is nested too deeply") from None

    def _build(self, node: Any, inputs: Mapping[str, Variable]) -> Term:
        rule, children = node
        operands = [self._build(child, inputs) for child in children if isinstance(child, tuple)]
        meaning = self.meanings.get(rule)
        if meaning is None:
            return operands[0]
        if isinstance(meaning, Production):
            order = meaning.operator.written_order or range(len(operands))
            return Call(
                meaning.operator, tuple(operand for _, operand in sorted(zip(order, operands, strict=True)))
            )
        text = "".join(children)
        if isinstance(meaning, Literals):
            return Constant(read_literal(text, self.types[rule.head]), self.types[rule.head])
        if index := meaning.loop_index:
            return Variable(LOOP_NAMES[index], index, self.types[rule.head], implied=True)
        if text not in inputs:
            names = ", ".join(dict.fromkeys(v.name for v in inputs.values()))
            raise InputError(f"{excerpt(text)} is not an input; the inputs are {shortened(names, 200)}")
        return inputs[text]

    def spell(self, term: Term) -> str:
        text = self._spell(term, "start", enclose=False)
        if text is None:
            raise GrammarError(f"the grammar {self._file.name} cannot write this program")
        return text

    def _spell(self, term: Term, head: str, enclose: bool) -> str | None:
        for rule, wrappers, bracketed in self._routes(head):
            if (bracketed or not enclose) and (text := self._spell_as(term, rule)) is not None:
                for wrapper in reversed(wrappers):
                    text = self._join(wrapper, [text])
                return text
        return None

    def _routes(self, head: str) -> Iterator[tuple[Rule, tuple[Rule, ...], bool]]:
        """Each alternative in reach, with the brackets on the way to it; those without brackets first."""
        seen = set()
        queue: list[tuple[str, tuple[Rule, ...]]] = [(head, ())]
        while queue:
            name, wrappers = queue.pop(0)
            if (name, bool(wrappers)) in seen:
                continue
            seen.add((name, bool(wrappers)))
            for rule in self.rules[name]:
                if rule in self.meanings:
                    yield rule, wrappers, bool(wrappers)
                elif len(rule.symbols) == 1:
                    queue.insert(0, (rule.operands[0], wrappers))
                else:
                    queue.append((rule.operands[0], (*wrappers, rule)))

    def _spell_as(self, term: Term, rule: Rule) -> str | None:
        meaning, first = self.meanings[rule], rule.symbols[0]
        if isinstance(term, Call):
            if not isinstance(meaning, Production) or (meaning.operator.name, self.types[rule.head]) != (
                term.operator.name,
                term.type,
            ):
                return None
            return self._spell_call(term, rule)
        if self.types[rule.head] != term.type or not isinstance(first, Token):
            return None
        if isinstance(term, Variable):
            if not isinstance(meaning, Inputs) or meaning.loop_index != min(term.index, 0):
                return None
            texts = first.choices if meaning.loop_index else _spellings(term.name)
            return next(filter(first.pattern.fullmatch, texts), None)
        if not isinstance(meaning, Literals):
            return None
        if first.choices:
            return next((text for text in first.choices if read_literal(text, term.type) == term.value), None)
        text = literal_text(term.value, term.type)
        return text if first.pattern.fullmatch(text) else None

    def _spell_call(self, term: Call, rule: Rule) -> str | None:
        places = [i for i, symbol in enumerate(rule.symbols) if isinstance(symbol, str)]
        order = term.operator.written_order or range(len(places))
        texts = []
        for place, head, index in zip(places, rule.operands, order, strict=True):
            operand = term.operands[index]
            text = self._spell(operand, head, enclose=False)
            if text is None:
                return None
            if place in (0, len(rule.symbols) - 1) and self._could_mislead(operand, text, rule, place):
                text = self._spell(operand, head, enclose=True) or text
            texts.append(text)
        return self._join(rule, texts)

    def _could_mislead(self, operand: Term, text: str, rule: Rule, place: int) -> bool:
        if isinstance(operand, Constant):
            raised = rule.alias in ("power", "square", "cube", "factorial")
            return (
                operand.type == self.types[rule.head] == NUMBER
                and (text[0] == "-" or "/" in text)
                and (place > 0 or raised)
            )
        if isinstance(operand, Variable) or rule.symbols[place] not in self._flat:
            return False
        return any(
            other.alias == operand.operator.name and str in (type(other.symbols[0]), type(other.symbols[-1]))
            for other in self.rules[str(rule.symbols[place])]
        )

    def _join(self, rule: Rule, operands: list[str]) -> str:
        remaining = iter(operands)
        parts = [next(remaining) if isinstance(s, str) else s.choices[0] for s in rule.symbols]
        if not self._file.ignores_spaces:
            return "".join(parts)
        text = parts[0]
        for i, part in enumerate(parts[1:], 1):
            apart = (
                _is_infix(rule, i)
                or _is_infix(rule, i - 1)
                or text.endswith(",")
                or (rule.alias, i) == ("score", 2)
            )
            words = re.match(r"[\w\])\"]", text[-1]) and re.match(r"[^\W²³]|\"", part)
            operands_meet = isinstance(rule.symbols[i], str) and re.match(r"\w", text[-1])
            text += " " * bool(apart or words or operands_meet) + part
        return text


def _is_infix(rule: Rule, place: int) -> bool:
    symbol = rule.symbols[place]
    if isinstance(symbol, str) or not 0 < place < len(rule.symbols) - 1:
        return False
    between_operands = all(isinstance(rule.symbols[place + side], str) for side in (-1, 1))
    return (
        between_operands
        and rule.alias != "power"
        and symbol.choices[0] not in _TIGHT
        and not set(symbol.choices[0]) & set(",()[]:")
    )
