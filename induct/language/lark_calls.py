"""Writes the lines of Lark that add calls of users' operators to a grammar, or make one of calls alone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from induct.errors import GrammarError
from induct.language.grammar import Inputs, Production
from induct.language.lark_syntax import LarkSyntax
from induct.language.operators import Operator
from induct.language.types import LIST, NUMBER, TEXT, Type

_CONSTANTS = {
    NUMBER: ["/0|1|2/ -> constant", r"/-?\d+(\.\d+|\/\d+)?/ -> constant"],
    TEXT: [r'/"(\\.|[^"\\])*"/ -> constant'],
    LIST: [r"/\[.*?\]+/ -> constant"],
}


def with_calls(text: str, syntax: LarkSyntax | None, operators: Mapping[str, Operator]) -> str:
    """The text with a call of each operator, by its alias, wherever an input of its type may stand."""
    if not operators:
        raise GrammarError("a language needs at least one operator")
    known = {syntax.types[head] for head in _scopes(syntax)[0]} if syntax else set()
    types = dict.fromkeys(t for o in operators.values() for t in (o.gives, *o.takes) if t not in known)
    added = {type_: f"type{i}" for i, type_ in enumerate(types, len(re.findall(r"^type\d+:", text, re.M)))}
    lines = [f"{'%extend ' * bool(syntax)}start: {' | '.join(added.values())}"] if added else []
    for type_, rule in added.items():
        lines.append(rf"{rule}: /[^\W\d]\w*|`([^`]|``)+`/ -> variable")
        lines += [f"  | {constant}" for constant in _CONSTANTS.get(type_, [])]
    for alias, operator in reversed(operators.items()):  # Lark puts each extension first
        # As in Python, it hides a function of the same name.
        text = re.sub(rf'(?m)^ *\| "{re.escape(operator.name)}(" ")?\(.*\n', "", text)
        own = {} if syntax else {added[operator.gives]: [added[type_] for type_ in operator.takes]}
        for rule, operands in (_places(syntax, operator, added) if syntax else own).items():
            arguments = ' "," '.join(operands)
            lines.append(f'%extend {rule}: "{operator.name}" "(" {arguments} ")" -> {alias}')
    return "\n".join([text or '%ignore " "', *lines, ""])


def _scopes(syntax: LarkSyntax) -> list[list[str]]:
    """The rules in reach outside loops, and then in each loop's body; the nearest first."""
    scopes, roots = [], ["start"]
    for root in roots:
        scopes.append(reached := [root])
        for rule in (rule for head in reached for rule in syntax.rules[head]):
            meaning = syntax.meanings.get(rule)
            binds = isinstance(meaning, Production) and meaning.operator.binds
            operands = meaning.operands if isinstance(meaning, Production) else rule.operands
            roots += [body for body in operands[:binds] if body not in roots]
            reached += [name for name in dict.fromkeys(operands[binds:]) if name not in reached]
    return scopes


def _places(syntax: LarkSyntax, operator: Operator, added: dict[Type, str]) -> dict[str, list[str]]:
    """The rules that get a call of it, each with those of its operands."""
    places: dict[str, list[str]] = {}
    outer, *bodies = _scopes(syntax)
    for scope in (outer, *bodies):
        # `start` comes last, since it may be extended with rules of other types.
        heads = sorted(scope[::-1], key=lambda head: head != "start")
        widest = {syntax.types[head]: head for head in heads} | (added if scope is outer else {})
        if widest.keys() >= {operator.gives, *operator.takes}:
            rule = _tightest(syntax, widest[operator.gives])
            if scope is outer or rule not in outer:
                places.setdefault(rule, [widest[type_] for type_ in operator.takes])
    return places


def _tightest(syntax: LarkSyntax, head: str) -> str:
    """Follows bare pass-throughs down to the rule that takes inputs."""
    for _ in syntax.rules:
        rules = syntax.rules.get(head, [])
        passes = [
            rule.operands[0] for rule in rules if rule not in syntax.meanings and len(rule.symbols) == 1
        ]
        if passes and not any(isinstance(syntax.meanings.get(rule), Inputs) for rule in rules):
            head = passes[0]
    return head


def aliased(operators: Sequence[Operator]) -> dict[str, Operator]:
    """By alias. Lark takes only lower case, and one name may stand for several functions."""
    names = [operator.name for operator in operators]
    return {
        f"call{names[:i].count(o.name) or ''}_"
        + re.sub(r"[^a-z0-9_]|(?<![a-z0-9])_", lambda c: f"u{ord(c[0]):x}", o.name): o
        for i, o in enumerate(operators)
    }


def named_in(text: str, operators: Sequence[Operator]) -> dict[str, Operator]:
    """The operators by the aliases that a grammar's text may use for them."""
    used, named = set(re.findall(r"->\s*(\w+)", text)), {}
    for alias, operator in aliased(operators).items():
        if alias not in used:
            named[operator.name] = operator
        else:  # programs tell operators apart by their names
            named[alias] = replace(operator, name=f"{operator.name}'") if operator.name in used else operator
    return named
