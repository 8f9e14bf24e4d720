"""Where a grammar allows any constant: far more than a pool could hold, the likeliest first.

They join the bank a few at first and more with each size, about as fast as the bank grows. So they reach
places for which no constant can be solved, such as a threshold or a branch, and cost small programs little.
"""

import itertools
import math
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce

from induct.bank.enumeration import Reserves
from induct.language.grammar import Space
from induct.language.terms import Constant, Term
from induct.language.types import NUMBER, TEXT, Type, Value
from induct.problem import Example

_ENDS = (0, 6, 30, 120, 500, 2000)  # how many have joined at each size, from 1
_MOST_EXAMPLES = 200
_MOST_INPUTS = 6
_LONGEST_TEXT = 40


def reserves_for(space: Space, examples: Sequence[Example]) -> Reserves:
    examples = examples[:: math.ceil(len(examples) / _MOST_EXAMPLES) or 1]
    examples = [e for e in examples if Fraction not in map(type, (*e.inputs, e.output))]
    open_heads = [head for head, slots in space.patterns.items() if slots]
    likeliest = {t: _likeliest(t, space, examples) for t in {space.types[head] for head in open_heads}}
    reserves: dict[int, dict[str, list[Term]]] = {}
    for head in open_heads:
        type_ = space.types[head]
        admitted = (space.admit(Constant(value, type_), head) for value in likeliest[type_])
        constants = [constant for constant in admitted if constant and constant not in space.leaves[head]]
        for size, (start, end) in enumerate(itertools.pairwise(_ENDS), 2):
            if constants[start:end]:
                reserves.setdefault(size, {})[head] = constants[start:end]
    return reserves


def _likeliest(type_: Type, space: Space, examples: Sequence[Example]) -> list[Value]:
    inputs = [[e.inputs[v.index] for e in examples] for v in space.inputs if v.type == type_][:_MOST_INPUTS]
    outputs = [e.output for e in examples] if space.types[space.start] == type_ else []
    if type_ == TEXT:
        values = _in_turns(_commonest(outputs), *map(_shared_parts, [outputs, *inputs]))
    elif type_ == NUMBER or type_.width:
        values = _numbers(inputs, outputs, type_.width)
    else:
        return []
    return list(dict.fromkeys(values))[: _ENDS[-1]]


def _numbers(inputs: list[list[int]], outputs: list[int], width: int) -> Iterator[int]:
    """What several examples agree on; then in turns thresholds, small numbers and the outputs."""
    pairs = list(itertools.combinations(inputs, 2))
    mixed = [list(map(combine, *pair)) for pair in pairs for combine in (operator.add, operator.sub)]
    votes = [*outputs, *(c for given in inputs + mixed if outputs for c in _links(given, outputs, width))]
    if width:
        votes = [vote % 2**width for vote in votes]
        votes += [reduce(gather, outputs) for gather in (operator.or_, operator.and_) if outputs] * len(
            outputs
        )
    counts = Counter(votes)
    agreed = [value for value, count in counts.most_common(_ENDS[2]) if count > 1]
    small = (sign * n for n in range(_ENDS[-1] // 2) for sign in (1, -1))
    thresholds = _in_turns(_commonest(itertools.chain(*inputs)), itertools.chain(*mixed))
    rest = _in_turns(thresholds, small, _commonest(outputs))
    # Small numbers are likely whatever the examples say.
    values = itertools.chain(agreed[: _ENDS[1]], _in_turns(agreed, range(-1, 11)), rest)
    return (value % 2**width if width else value for value in values)


def _links(given: list[int], outputs: list[int], width: int) -> Iterator[int]:
    """Constants that would take an input to its output, on one example or on two neighbours."""
    points = sorted(zip(given, outputs, strict=True))
    for x, y in points:
        yield from (y - x, x - y, y + x)
        if width:
            yield x ^ y
            yield from [y * pow(x, -1, 2**width)] if x % 2 else []
        yield from [x // y] if y else []
    for (x, y), (next_x, next_y) in itertools.pairwise(points):
        yield math.gcd(x - y, next_x - next_y)
        if x != next_x and not (next_y - y) % (next_x - x):
            slope = (next_y - y) // (next_x - x)
            yield from (slope, y - slope * x)


def _shared_parts(texts: list[str]) -> Iterator[str]:
    """The parts of these texts, by how much of them each accounts for."""
    counts = Counter(
        part
        for text in texts
        for part in dict.fromkeys(
            text[i:j] for i, j in itertools.combinations(range(min(len(text), _LONGEST_TEXT) + 1), 2)
        )
    )
    yield from sorted(counts, key=lambda part: (-(counts[part] - 1) * len(part), len(part)))


def _commonest(values: Iterable[Value]) -> list[Value]:
    return [value for value, _ in Counter(values).most_common()]


def _in_turns(*sources: Iterable[Value]) -> Iterator[Value]:
    return (value for turn in itertools.zip_longest(*sources) for value in turn if value is not None)
