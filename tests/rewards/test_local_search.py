import numpy as np

import induct
from induct.bank.local_search import LocalTuning

X = np.linspace(-2, 2, 9)


def closeness(f):
    return -np.abs(f(X) - 37 * X).mean()


def test_hill_climbing_reaches_constants_outside_the_pool():
    assert str(induct.maximise(closeness, max_size=3).best) == "37*x"
    assert (
        induct.maximise(closeness, max_size=3, tuning=LocalTuning(frozenset(["hill climbing"]))).reward < -1
    )


def test_pruning_drops_what_the_goal_does_not_need():
    start = induct.maximise(closeness, max_size=3)
    padded = start.best.parse("37*x + 0.001")
    start = type(start)(padded, "approximate", start.stop)
    assert str(induct.maximise(closeness, enough=-0.01, start=start).best) == "37*x"
    assert (
        induct.maximise(
            closeness, enough=-0.01, start=start, tuning=LocalTuning(frozenset(["pruning"]))
        ).best.size
        == 5
    )
