"""Inputs without outputs, on which programs that agree on the examples may part ways."""

import random

from induct.language.types import NUMBER, Type, Value
from induct.problem import Problem, Row

_PROBES = 3


def probes_for(problem: Problem, seed: int) -> tuple[Row, ...]:
    """The queries if there are any, and otherwise new inputs like the examples'."""
    if problem.queries or problem.is_specification:
        return problem.queries
    chance = random.Random(seed)
    seen = [[example.inputs[v.index] for example in problem.examples[:100]] for v in problem.inputs]
    return tuple(tuple(_like(seen[v.index], v.type, chance) for v in problem.inputs) for _ in range(_PROBES))


def _like(seen: list[Value], type_: Type, chance: random.Random) -> Value:
    if type_ == NUMBER:
        low, high = int(min(seen)), int(max(seen))
        fresh = [n for n in (chance.randint(low, high + 4) for _ in range(5)) if n not in seen]
        return fresh[0] if fresh else chance.choice(seen)
    return chance.choice(seen)
