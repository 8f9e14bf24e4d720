"""Inputs without outputs, on which programs that agree on the examples may part ways."""

import random
import re

from induct.language.types import LIST, NUMBER, TEXT, Type, Value, type_of
from induct.problem import Problem, Row

_PROBES = 3
_MOST_QUERIES = 24


def probes_for(problem: Problem, seed: int) -> tuple[Row, ...]:
    """The queries if there are any, and otherwise new inputs like the examples'."""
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
    chance = random.Random(seed)
    seen = [[example.inputs[v.index] for example in problem.examples[:100]] for v in problem.inputs]
    count = _PROBES * (4 if any(v.type == LIST for v in problem.inputs) else 1)
    return tuple(tuple(_like(seen[v.index], v.type, chance) for v in problem.inputs) for _ in range(count))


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
    return chance.getrandbits(type_.width) if type_.width else model
