"""A grammar with only the operators that a user lists."""

from collections.abc import Collection
from dataclasses import replace

from induct.errors import InputError, excerpt
from induct.language.grammar import Grammar, Production

_SIGNS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "power", "**": "power", "ln": "log"}
_IMPLIED = {"power": "square", "add": "sub"}


def restricted(grammar: Grammar, allowed: Collection[str]) -> Grammar:
    """They are listed by name or by sign. A minus sign and π stay, as parts of constants."""
    known = dict.fromkeys(a.operator.name for a in grammar.alternatives if isinstance(a, Production))
    names = {name if name in known else _SIGNS.get(name.lower(), name.lower()) for name in allowed}
    if unknown := sorted(names - known.keys()):
        raise InputError(
            f"{excerpt(unknown[0])} is not an operator of {grammar.name}; it has {', '.join(known)}"
        )
    names |= {"neg", "pi", *(_IMPLIED[name] for name in names & _IMPLIED.keys())}
    kept = tuple(a for a in grammar.alternatives if not isinstance(a, Production) or a.operator.name in names)
    return replace(grammar, alternatives=kept)
