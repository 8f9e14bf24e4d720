"""Searches for the program that a reward function likes best."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from induct.api.run import Run
from induct.arguments import checking
from induct.bank.bottom_up import BottomUp
from induct.bank.local_search import LocalTuning
from induct.driver.budget import Limits
from induct.errors import InputError, refuse_unknown
from induct.language import catalog
from induct.language.catalog import GrammarLike
from induct.language.columns import Columns
from induct.language.floats import RoundedFloats
from induct.language.program import Program
from induct.language.terms import Variable
from induct.language.types import NUMBER, Value
from induct.problem import Example, as_row, from_examples
from induct.report.result import Result
from induct.rewards.task import RewardTask

_PROBES = 48


@checking(reward="function", inputs="list", enough="number", occam="number")
def maximise(
    reward: Callable[[Program], Any],
    inputs: Sequence[str] | Mapping[str, Sequence[Value]] = ("x",),
    grammar: GrammarLike | None = None,
    *,
    enough: float = math.inf,
    occam: float = 0.0,
    start: Result | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **limits: Unpack[Limits],
) -> Result:
    """Finds the program with the most reward; of equals, the smallest.

    Parameters
    ----------
    reward : a function from a program to a number.
    inputs : names, which stand for floats; or a mapping from each name to some typical values. Programs that
        agree on those count as one.
    grammar : by default "control" for floats, and otherwise that of the inputs' types.
    enough : the reward that ends the search.
    occam : the reward that each unit of size must earn.
    start, checkpoint, **limits : as for `search`.

    Examples
    --------
    >>> result = induct.maximise(lambda f: -sum(abs(f(n) - n * n) for n in range(6)), {"n": range(6)}, enough=0)
    >>> result.best(9), result.reward
    (81, 0.0)
    """
    refuse_unknown(
        limits, [*Limits.__annotations__, "inputs", "grammar", "enough", "occam", "tuning"], "maximise"
    )
    if not 0 <= occam < math.inf:
        raise InputError(f"occam must be a number of at least 0, not {occam}")
    run = Run(start=start, checkpoint=checkpoint, **limits)
    bottom_up = _bottom_up([inputs] if isinstance(inputs, str) else inputs, grammar, run)
    task = RewardTask(reward, bottom_up, enough, occam, run.tuning(LocalTuning))
    return run.finish(run.search(task, run.start(task.space)))


def _bottom_up(
    inputs: Sequence[str] | Mapping[str, Sequence[Value]], grammar: GrammarLike | None, run: Run
) -> BottomUp:
    if not isinstance(inputs, Mapping):
        chance = np.random.default_rng(run.budget.seed)
        scales = np.geomspace(0.03, 30, _PROBES)
        inputs = {name: (scales * chance.normal(size=_PROBES)).tolist() for name in inputs}
    columns = [list(values) for values in inputs.values()]
    if not all(columns):
        raise InputError("each input needs at least one typical value")
    rows = [tuple(c[i % len(c)] for c in columns) for i in range(max(map(len, columns), default=1))]
    if not columns:  # the bank needs a column, which no program may use
        language = catalog.grammar(grammar or "arithmetic")
        space = language.space([Variable("", 0, implied=True)], language.types[language.starts[0]])
        return BottomUp(space, Columns(), [np.zeros(1, np.int64)], run.budget, 1)
    exact = [Example(row, row[0], "inputs") for row in (as_row(row, "inputs") for row in rows)]
    problem = from_examples(exact, names=list(inputs))
    in_floats = all(v.type == NUMBER for v in problem.inputs) and any(
        isinstance(v, float) for row in rows for v in row
    )
    language = catalog.grammar(grammar or ("control" if in_floats else problem.grammar))
    gives = [language.types[start] for start in language.starts]
    space = language.space(
        problem.inputs, problem.inputs[0].type if problem.inputs[0].type in gives else gives[0]
    )
    if in_floats and all(p.operator.floats or p.operator.gives == NUMBER for p in space.productions):
        return BottomUp(
            space,
            RoundedFloats(),
            [RoundedFloats.encode(c) for c in np.array(rows, float).T],
            run.budget,
            len(rows),
        )
    codes = Columns(problem.longest_value)
    return BottomUp(space, codes, codes.encode_inputs(problem.inputs, [e.inputs for e in exact]), run.budget)
