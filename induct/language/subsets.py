"""A grammar with only the operators that a user lists."""

from collections.abc import Callable, Collection
from dataclasses import replace
from inspect import unwrap
from typing import Any

from induct.errors import InputError, excerpt
from induct.language import catalog
from induct.language.grammar import Grammar, Production

_SIGNS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "power", "**": "power", "ln": "log"}
_IMPLIED = {"power": "square", "add": "sub"}


def restricted(source: catalog.GrammarLike, allowed: Collection[str | Callable[..., Any]]) -> Grammar:
    """They are names, signs, or functions, which join it. A minus sign and π stay, as parts of constants."""
    own = [function for function in allowed if not isinstance(function, str)]
    grammar = catalog.grammar(source, own)
    operators = [a.operator for a in grammar.alternatives if isinstance(a, Production)]
    known = dict.fromkeys(operator.name for operator in operators)
    names = {n if n in known else _SIGNS.get(n.lower(), n.lower()) for n in allowed if isinstance(n, str)}
    if unknown := sorted(names - known.keys()):
        raise InputError(
            f"{excerpt(unknown[0])} is not an operator of {grammar.name}; it has {', '.join(known)}"
        )
    names |= {"neg", "pi", *(_IMPLIED[name] for name in names & _IMPLIED.keys())}
    names |= {operator.name for operator in operators if unwrap(operator.function) in map(unwrap, own)}
    kept = tuple(a for a in grammar.alternatives if not isinstance(a, Production) or a.operator.name in names)
    return replace(grammar, alternatives=kept)
