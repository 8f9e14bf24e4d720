"""Inputs without outputs, on which programs that agree on the examples may part ways."""

import itertools
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from induct.language.types import BOOL, LIST, NUMBER, TEXT, Type, Value, type_of
from induct.problem import Example, Problem, Row

MOST_TABULATED = 8
_PROBES = 3
_MOST_QUERIES = 24


def probes_for(problem: Problem, seed: int) -> tuple[Row, ...]:
    """The queries if there are any, and otherwise new inputs like the examples'."""
    problem = replace(problem, queries=tuple(query for query in problem.queries if None not in query))
    if len(problem.queries) > _MOST_QUERIES and not problem.is_riddle:
        kinds = {
            re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", str(query))): query
            for query in reversed(problem.queries)
        }
        return tuple(dict.fromkeys([*reversed(kinds.values()), *problem.queries[:_MOST_QUERIES]]))[
            :_MOST_QUERIES
        ]
    if problem.queries or problem.is_specification:
        return problem.queries
    if not any(v.type == LIST for v in problem.inputs):
        return inputs_like(problem, _PROBES, seed)
    usual = inputs_like(problem, 4 * _PROBES, seed)
    return (*usual[:2], *_unusual(problem, usual[2:5], random.Random(seed)), *usual[2:])


def _unusual(problem: Problem, rows: Sequence[Row], chance: random.Random) -> Iterator[Row]:
    """Lists that are longer and shorter than any example's, and that have items which none has."""
    seen = [value for example in problem.examples[:100] for value in example.inputs if type(value) is tuple]
    items, lengths = [item for value in seen for item in value], list(map(len, seen))
    numbers = {item for item in items if type(item) is int} or {0}
    near = sorted({number + step for number in numbers for step in (-1, 1)} - numbers, key=abs)
    longest = max(lengths) + 3
    made = (chance.choices(items or near, k=longest), chance.choices(items or near, k=1), near[: longest + 9])
    for row, items in zip(rows, made, strict=True):
        yield tuple(
            tuple(chance.sample(items, len(items))) if type(value) is tuple else value for value in row
        )


def inputs_like(problem: Problem, count: int, seed: int) -> tuple[Row, ...]:
    chance = random.Random(seed)
    seen = [[example.inputs[v.index] for example in problem.examples[:100]] for v in problem.inputs]
    return tuple(tuple(_like(seen[v.index], v.type, chance) for v in problem.inputs) for _ in range(count))


def varied_inputs(problem: Problem, count: int, seed: int) -> list[Row]:
    """Every row of a small truth table; or else inputs that range wider than a few examples do."""
    if all(v.type == BOOL for v in problem.inputs) and len(problem.inputs) <= MOST_TABULATED:
        return list(itertools.product((False, True), repeat=len(problem.inputs)))
    usual = {
        NUMBER: (1, 9),
        BOOL: (False, True),
        TEXT: ("one, 2", "Three Four"),
        LIST: ((3, 1), (4, 1, 5, 9, 2)),
    }
    first = problem.examples[0].inputs if problem.examples else [0] * len(problem.inputs)
    extra = tuple(
        Example(
            tuple(
                usual[v.type][end]
                if v.type in usual and (v.type == NUMBER or not problem.examples)
                else first[v.index]
                for v in problem.inputs
            ),
            None,
            "",
        )
        for end in (0, 1)
    )
    return list(dict.fromkeys(inputs_like(replace(problem, examples=extra + problem.examples), count, seed)))


def _like(seen: list[Value], type_: Type, chance: random.Random) -> Value:
    model = chance.choice(seen)
    if type_ == NUMBER and all(type_of(value) == NUMBER for value in seen):
        low, high = int(min(seen)), int(max(seen))
        return next((n for n in (chance.randint(low, high + 4) for _ in range(5)) if n not in seen), model)
    if type_ == LIST and (items := [item for example in seen for item in example]):
        length = chance.randint(max(min(map(len, seen)) - 1, 1), max(map(len, seen)) + 1)
        # Some lists have repeats, which many rules handle differently.
        return tuple(chance.choices(chance.choices(items, k=chance.choice((length, 4 * length))), k=length))
    if type_ == TEXT:
        longer = re.sub(r"[^\W\d_]{3,}", lambda run: run[0] + run[0][-1] * chance.randint(0, 3), model)
        return re.sub("[1-9]", lambda _: chance.choice("123456789"), longer)
    if type_ == BOOL:
        return chance.random() < 0.5
    return chance.getrandbits(type_.width) if type_.width else model
