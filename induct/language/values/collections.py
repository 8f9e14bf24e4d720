"""Lists, which may be nested, as grids are; dicts; and sets."""

import json
import random
from collections import Counter
from collections.abc import Iterator

from induct.language.terms import Constant
from induct.language.types import DICT, FLAGS, LIST, SET, FrozenDict, Value, frozen, read_number, type_of
from induct.language.values.record import Pairs, ValueType, literal_text, register
from induct.language.values.texts import shared_ends

_MOST_KEYS = 40
_BITS_PER_ITEM = 2.5  # since it mostly copies from the input


def is_nested(value: Value) -> bool:
    return type(value) is tuple and not {tuple, FrozenDict}.isdisjoint(map(type, value))


def cells(value: Value) -> Iterator[Value]:
    """The items of a list at any depth, or else the value itself."""
    for item in value if type(value) is tuple else [value]:
        yield from cells(item) if type(item) is tuple else [item]


def _bits(items: Value) -> float:
    return 1 + _BITS_PER_ITEM * len([*cells(items)] if items and type(items[0]) is tuple else items)


def _parse(text: str) -> Value:
    return frozen(json.loads(text, parse_float=read_number))


def _suggest(examples: Pairs, is_output: bool) -> list[Constant]:
    """Also the numbers that several outputs have though their inputs do not."""
    if not is_output:
        return []
    new = (set(cells(output)) - set(cells(tuple(given))) for given, output in examples)
    counts = Counter(item for items in new for item in items if type(item) is int)
    strangers = [number for number, count in counts.most_common(4) if count > max(1, len(examples) / 4)]
    return shared_ends(examples) + [Constant(number, solved=True) for number in strangers]


def _sample(seen: list[Value], chance: random.Random) -> Value:
    model, items = chance.choice(seen), [item for example in seen for item in example]
    if not items or any(map(is_nested, seen)):
        return _reshuffled(model, chance)
    length = chance.randint(max(min(map(len, seen)) - 1, 1), max(map(len, seen)) + 1)
    # Some lists have repeats, which many rules handle differently.
    return tuple(chance.choices(chance.choices(items, k=chance.choice((length, 4 * length))), k=length))


def _reshuffled(model: Value, chance: random.Random) -> Value:
    """Of the same shape, so that a grid stays one, with its own cells in new places."""
    pool = list(cells(model))

    def like(part: Value) -> Value:
        if type(part) is tuple:
            return tuple(map(like, part))
        return chance.choice([cell for cell in pool[:200] if type(cell) is type(part)] or [part])

    return like(model)


def _shared_keys(examples: Pairs, _: bool) -> list[Constant]:
    """Those that every example has, which are likely to name fields."""
    dicts = ([v for v in (*given, output) if type(v) is FrozenDict] for given, output in examples)
    counts = Counter(key for some in dicts for key in dict.fromkeys(key for pairs in some for key in pairs))
    return [Constant(key, type_of(key)) for key, n in counts.most_common(_MOST_KEYS) if n == len(examples)]


def _sample_dict(seen: list[Value], chance: random.Random) -> Value:
    model = chance.choice(seen)
    return FrozenDict(zip(model, _reshuffled(tuple(model.values()), chance), strict=True))


register(
    ValueType(
        LIST,
        _bits,
        lambda items: f"[{', '.join(map(literal_text, items))}]",
        _parse,
        (r"\[.*?\]+",),
        _sample,
        usual=((3, 1), (4, 1, 5, 9, 2)),
        suggest=_suggest,
    ),
    ValueType(FLAGS, _bits),
    ValueType(
        DICT,
        bits=lambda pairs: _bits(tuple(pairs.items())),
        literal=lambda pairs: "{" + ", ".join(": ".join(map(literal_text, p)) for p in pairs.items()) + "}",
        parse=_parse,
        sample=_sample_dict,
        suggest=_shared_keys,
        to_json=lambda pairs: [[key, value] for key, value in pairs.items()],
        from_json=dict,
    ),
    ValueType(SET, to_json=list, from_json=frozenset),
)
