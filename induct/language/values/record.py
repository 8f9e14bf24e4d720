"""The one record that says all there is to say about a type of value."""

import json
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from induct.errors import InputError, excerpt
from induct.language.terms import Constant
from induct.language.types import Type, Value, frozen, type_of

Pairs = Sequence[tuple[Sequence[Value], Value]]  # the inputs and the output of each example


@dataclass(frozen=True)
class ValueType:
    """A type of value. Any hashable class works without one, but has no constants and cannot be saved."""

    type: Type  # for a class of your own, Type(its name)
    bits: Callable[[Value], float] = lambda v: 1 + 2.5 * len(v) if hasattr(v, "__len__") else 6.0
    literal: Callable[[Value], str] = repr
    parse: Callable[[str], Value] = lambda text: frozen(json.loads(text))  # a literal, or raises ValueError
    patterns: tuple[str, ...] = ()  # the terminals for its constants, in a grammar that is made of functions
    # A probe like the values seen.
    sample: Callable[[list[Value], random.Random], Value] = lambda seen, chance: chance.choice(seen)
    usual: tuple[Value, ...] = ()  # two values, to sample from where none were seen
    # The constants that examples suggest, given whether their outputs are of this type.
    suggest: Callable[[Pairs, bool], Iterable[Constant]] = lambda *_: ()
    # Where JSON has nothing like it: its parts, which may be any values that can be saved, and the way back.
    to_json: Callable[[Value], Any] | None = None
    from_json: Callable[[Any], Value] | None = None

    def read(self, text: str) -> Value:
        try:
            return self.parse(text)
        except InputError:
            raise
        except (ValueError, OverflowError):
            raise InputError(f"{excerpt(text)} is not a constant of type {self.type}") from None


registered: dict[Type, ValueType] = {}


def register(*records: ValueType) -> None:
    registered.update({record.type: record for record in records})


def value_type(type_: Type) -> ValueType:
    return registered.get(type_) or ValueType(type_)


def literal_text(value: Value, type_: Type | None = None) -> str:
    """A machine word needs its type; any other value has its own."""
    return value_type(type_ if type_ and type_.width else type_of(value)).literal(value)
