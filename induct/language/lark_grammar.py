"""Gives the rules of a .lark file their meaning: operators, types, inputs and constants."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from induct.errors import InputError
from induct.language.grammar import Alternative, Grammar, Inputs, Literals, Production, without_pass_throughs
from induct.language.lark_rules import LarkFile, Rule
from induct.language.lark_sources import Sources
from induct.language.lark_syntax import LarkSyntax
from induct.language.lark_terminals import Token
from induct.language.library.words import word_operators
from induct.language.operators import Operator
from induct.language.types import ANY, BOOL, NUMBER, TEXT, Type
from induct.language.values import value_type

_LEAF_ALIASES = {"variable": "variable", "var": "variable", "constant": "constant", "const": "constant"}
_LOOP_ALIASES = {"total_of_loop": -3, "index_of_loop": -2, "item_of_loop": -1}
_DEFAULT_POOL = (1, 2, 3)


def read_grammar(
    text: str, name: str, operators: Mapping[str, Operator], folders: Sequence[Path] = ()
) -> Grammar:
    """`folders` hold the files that it may import."""
    sources = Sources(text, name, folders)
    file, text = LarkFile(sources), sources.whole_text
    if width := word_width(text):
        operators = {**word_operators(width), **operators}
    for rule in file.rules:
        _check_shape(rule, operators)
    types = _infer_types(file, operators)
    meanings = {rule: _meaning(rule, operators, types) for rule in file.rules if not _passes(rule)}
    pooled = {types[m.head] for m in meanings.values() if isinstance(m, Literals) and m.pool}
    for rule, meaning in meanings.items():
        if isinstance(meaning, Literals) and meaning.pattern and types[rule.head] == NUMBER not in pooled:
            pool = tuple(n for n in _DEFAULT_POOL if meaning.pattern.fullmatch(str(n)))
            meanings[rule] = replace(meaning, pool=pool)
    _check_endings(file)

    passes = {head: [r.operands[0] for r in file.rules if r.head == head and _passes(r)] for head in types}
    starts = passes.pop("start") if types["start"] == ANY else ["start"]
    alternatives, merged = without_pass_throughs(list(meanings.values()), passes)
    return Grammar(
        name,
        tuple(merged[start] for start in starts),
        {head: types[head] for head in merged.values()},
        tuple(alternatives),
        LarkSyntax(file, meanings, types),
        text,
    )


def word_width(text: str) -> int:
    """That of the grammar's machine words, or 0 if it has none."""
    width = re.search(r"^// width (\d{1,2})\s*$", text, re.M)
    return (min(max(int(width[1]), 1), 64) if width else 64) if re.search(r"->\s*bv", text) else 0


def _passes(rule: Rule) -> bool:
    """Whether it only hands another rule on, bare or in brackets."""
    bracketed = len(rule.symbols) == 3 and isinstance(rule.symbols[1], str)
    return rule.alias is None and len(rule.operands) == 1 and (len(rule.symbols) == 1 or bracketed)


def _leaf_kind(rule: Rule, operators: Mapping[str, Operator]) -> str | None:
    token = rule.symbols[0]
    if len(rule.symbols) > 1 or not isinstance(token, Token) or rule.alias in operators:
        return None
    if rule.alias in _LOOP_ALIASES:
        return "variable"
    if rule.alias in _LEAF_ALIASES:
        return _LEAF_ALIASES[rule.alias]
    if token.choices:
        named = any(text.isidentifier() and text.lower() not in ("true", "false") for text in token.choices)
        return "variable" if named and not any(map(str.isdigit, token.choices)) else "constant"
    return "variable" if token.pattern.fullmatch("x") else "constant"


def _check_shape(rule: Rule, operators: Mapping[str, Operator]) -> None:
    if not rule.symbols:
        raise rule.fault(f"'{rule.head}' has an empty alternative")
    if rule.cost == 0:
        raise rule.fault("a cost must be at least 1")
    if _leaf_kind(rule, operators):
        return
    if any(isinstance(symbol, Token) and not symbol.choices for symbol in rule.symbols):
        raise rule.fault("a pattern cannot be part of an operator; move it to a rule of its own")
    if _passes(rule):
        return
    if rule.alias is None:
        shown = " ".join(s if isinstance(s, str) else f'"{s.choices[0]}"' for s in rule.symbols)
        raise rule.fault(f"{shown} needs an alias that names its operator, such as -> add")
    if rule.alias not in operators:
        close = difflib.get_close_matches(rule.alias, operators, 1)
        hint = f"; did you mean '{close[0]}'?" if close else ""
        raise rule.fault(f"there is no operator named '{rule.alias}'{hint}")
    if (wanted := len(operators[rule.alias].takes)) != len(rule.operands):
        raise rule.fault(f"'{rule.alias}' takes {wanted} operands, not {len(rule.operands)}")


def _in_own_order(rule: Rule, operator: Operator) -> tuple[str, ...]:
    order = operator.written_order or range(len(rule.operands))
    return tuple(name for _, name in sorted(zip(order, rule.operands, strict=True)))


def _infer_types(file: LarkFile, operators: Mapping[str, Operator]) -> dict[str, Type]:
    """Rules take their types from their operators. A `start` that only lists rules may have several."""
    types = dict.fromkeys((rule.head for rule in file.rules), ANY)
    starts = [rule for rule in file.rules if rule.head == "start"]
    is_menu = all(map(_passes, starts)) and not any("start" in rule.operands for rule in file.rules)
    alike: list[tuple[Rule, list[str]]] = []

    def settle(rule: Rule, name: str, type_: Type) -> None:
        if types[name] not in (ANY, type_):
            raise rule.fault(f"'{name}' would have two types: {types[name]} and {type_}")
        types[name] = type_

    def spread() -> None:
        for _ in types:
            for rule, names in alike:
                for known in {types[name] for name in names} - {ANY}:
                    for name in names:
                        settle(rule, name, known)

    for rule in file.rules:
        if _passes(rule) and not (is_menu and rule.head == "start"):
            alike.append((rule, [rule.head, *rule.operands]))
        elif operator := operators.get(rule.alias or ""):
            names = (rule.head, *_in_own_order(rule, operator))
            signature = list(zip(names, (operator.gives, *operator.takes), strict=True))
            alike.append((rule, [name for name, type_ in signature if type_ == ANY]))
            for name, type_ in signature:
                if type_ != ANY:
                    settle(rule, name, type_)
    spread()
    for rule in file.rules:
        if types[rule.head] == ANY and isinstance(token := rule.symbols[0], Token) and len(rule.symbols) == 1:
            text = token.choices[0].lower() if token.choices else ""
            is_text = text.startswith('"') or token.pattern.fullmatch('"a"')
            if is_text or text in ("true", "false"):
                settle(rule, rule.head, TEXT if is_text else BOOL)
    spread()
    types = {name: NUMBER if type_ == ANY else type_ for name, type_ in types.items()}
    if is_menu:
        offered = {types[rule.operands[0]] for rule in starts}
        types["start"] = offered.pop() if len(offered) == 1 else ANY
    return types


def _meaning(rule: Rule, operators: Mapping[str, Operator], types: dict[str, Type]) -> Alternative:
    kind, token, cost = _leaf_kind(rule, operators), rule.symbols[0], rule.cost or 1
    if kind == "variable" and isinstance(token, Token):
        return Inputs(rule.head, token.choices, cost, _LOOP_ALIASES.get(rule.alias or "", 0))
    if kind == "constant" and isinstance(token, Token):
        try:
            pool = tuple(map(value_type(types[rule.head]).read, token.choices))
        except InputError as error:
            raise rule.fault(str(error)) from None
        return Literals(rule.head, pool, None if pool else re.compile(token.pattern), cost)
    operator = operators[str(rule.alias)]
    operands = _in_own_order(rule, operator)
    if ANY in operator.takes:
        operator = operator.on(types[operands[operator.takes.index(ANY)]])
    return Production(rule.head, replace(operator, cost=rule.cost) if rule.cost else operator, operands)


def _check_endings(file: LarkFile) -> None:
    ending: set[str] = set()
    while more := {rule.head for rule in file.rules if ending.issuperset(rule.operands)} - ending:
        ending |= more
    for rule in reversed(file.rules):
        if rule.head not in ending:
            raise rule.fault(f"'{rule.head}' never ends: it needs a variable or a constant")
