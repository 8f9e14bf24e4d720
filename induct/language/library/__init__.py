"""The built-in operators, by the names that grammars use for them."""

from dataclasses import replace

from induct.language.library import (
    arithmetic,
    chains,
    digits,
    lists,
    logic,
    loops,
    number_theory,
    reals,
    texts,
)
from induct.language.operators import Operator
from induct.language.types import Type

BUILT_IN: dict[str, Operator] = {
    operator.name: operator
    for module in (arithmetic, chains, digits, lists, logic, loops, number_theory, reals, texts)
    for operator in module.OPERATORS
}


def variant(name: str, takes: tuple[Type, ...], gives: Type, cost: int) -> Operator:
    return replace(BUILT_IN[name], takes=takes, gives=gives, cost=cost)
