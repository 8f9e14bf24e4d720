import pytest

import induct
from induct.sequences.tuning import SequenceTuning


@pytest.mark.parametrize(
    ("name", "terms", "answer"),
    [
        ("recurrences", [1, 2, 29, 233, 2066, 17957, 156689, 1366178, None], 11913581),
        ("interleaving", [1, 100, 2, 90, 4, 80, 8, 70, None], 16),
        ("enumeration", [2, 3, 5, 7, 11, 13, 17, 19, 23, None], 29),
    ],
)
def test_each_strategy_works_alone(name, terms, answer):
    alone = SequenceTuning(frozenset(SequenceTuning.switches) - {name})
    assert induct.solve(terms, tuning=alone).answers == [answer]
