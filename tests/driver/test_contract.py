"""What the driver promises holds for every kind of task."""

import time
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import induct
from induct.driver.budget import Budget

CHANCE = np.random.default_rng(0)
X = CHANCE.uniform(1, 3, (60, 2))
WIDE = CHANCE.uniform(1, 3, (3000, 12))
NOISE = CHANCE.integers(0, 10**4, 14).tolist()
DOUBLES = [(n, 2 * n) for n in (3, 10, 7, 21, 40, 13, 8)]


class Kind(NamedTuple):
    easy: Callable
    endless: Callable
    grammar: str
    alias: str  # of an operator in the easy program


KINDS = {
    "examples": Kind(
        lambda **o: induct.search(DOUBLES, **o),
        lambda **o: induct.search(list(enumerate(NOISE)), **o),
        "arithmetic", "add",
    ),
    "a loss": Kind(
        lambda **o: induct.search([*DOUBLES, (30, 61), (50, 99)], loss="absolute", **{"max_size": 5} | o),
        lambda **o: induct.search(list(enumerate(NOISE)), loss="absolute", **o),
        "arithmetic", "add",
    ),
    "a sequence": Kind(
        lambda **o: induct.solve("2, 4, 6, 8, 10, 12, 14, 16, 18, ?", **o),
        lambda **o: induct.solve([*NOISE, None], **o),
        "sequences", "mul",
    ),
    "a law": Kind(
        lambda **o: induct.fit(X, X[:, 0] * X[:, 1], **o),
        lambda **o: induct.fit(WIDE, np.sin(WIDE[:, 0] * WIDE[:, 1] + np.cos(9 * WIDE[:, 2] * WIDE[:, 3])), **o),
        "laws", "mul",
    ),
    "classes": Kind(
        lambda **o: induct.classify(X, np.where(X[:, 0] > 2, "high", "low"), **o),
        lambda **o: induct.classify(WIDE, (4 * WIDE[:, :5].sum(axis=1)).astype(int), **o),
        "classes", "class_if",
    ),
    "a reward": Kind(
        lambda **o: induct.maximise(lambda f: -abs(f(3.0) - 12) - abs(f(5.0) - 30), enough=0, **o),
        lambda **o: induct.maximise(lambda f: -abs(np.sin(f(3.0))), enough=1, **o),
        "control", "mul",
    ),
}  # fmt: skip


T = np.linspace(0, 6, 40)
# These find several programs at once, so they have no one best to compare.
JOINT_KINDS = {
    "groups": lambda **o: induct.fit(
        {"run": np.arange(3000) % 6, "x": WIDE[:, 0], "y": np.sin(9 * WIDE[:, 0] ** 3)}, by="run", **o
    ),
    "targets": lambda **o: induct.fit(WIDE[:500], target=["x1", "x2"], **o),
    "dynamics": lambda **o: induct.dynamics({"t": T, "x": WIDE[:40, 0].cumsum(), "y": np.sin(T**2)}, **o),
    "invariants": lambda **o: induct.invariants(WIDE[:100, :4], **o),
}


@pytest.mark.parametrize("search", JOINT_KINDS.values(), ids=JOINT_KINDS)
def test_a_joint_search_ends_with_a_result(search, monkeypatch):
    checks = iter(range(10**9))

    def check(_):
        if next(checks) == 40:
            raise KeyboardInterrupt

    assert search(seconds=1e-6).stop.reason == "time"
    monkeypatch.setattr(Budget, "check", check)
    assert "Interrupted" in str(search())


@pytest.fixture(params=KINDS)
def kind(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return KINDS[request.param]


def outcome(result):
    return list(map(str, result.programs)), result.verdict, result.stop.reason, result.stop.candidates


def test_it_stops_when_the_time_is_up(kind, monkeypatch):
    """The clock jumps after a few readings, so the test does not wait for it."""
    readings = iter(range(10**9))
    monkeypatch.setattr(time, "perf_counter", lambda: 1000.0 * (next(readings) > 40))
    assert kind.endless(seconds=100).stop.reason == "time"
    assert next(readings) < 200


def test_ctrl_c_ends_it_with_a_result(kind, monkeypatch):
    checks = iter(range(10**9))

    def check(_):
        if next(checks) == 40:
            raise KeyboardInterrupt

    monkeypatch.setattr(Budget, "check", check)
    assert "Interrupted" in str(kind.endless())


def test_no_program_is_larger_than_allowed(kind):
    assert all(program.size <= 2 for program in kind.easy(max_size=2, seconds=1).programs)


def test_threads_change_nothing(kind, monkeypatch):
    monkeypatch.setattr("induct.driver.machine.cores", lambda: 4)
    assert outcome(kind.easy(threads=1, seconds=100)) == outcome(kind.easy(threads=4, seconds=100))


def test_it_comes_back_from_a_file_and_a_checkpoint_and_starts_warm(kind):
    result = kind.easy(checkpoint="c.json")
    induct.save(result, "r.json")
    loaded = induct.load("r.json")
    assert (str(loaded), loaded._repr_html_()) == (str(result), result._repr_html_())
    for start in ({"start": loaded}, {"checkpoint": "c.json"}):
        assert str(kind.easy(seconds=1e-6, **start).best) == str(result.best)


def test_the_grammars_costs_count(kind):
    lines = (resources.files("induct") / f"grammars/{kind.grammar}.lark").read_text("utf-8").splitlines()
    dear = (
        line.partition("//")[0] + " // cost 9" if f"-> {kind.alias} " in f"{line} " else line
        for line in lines
    )
    Path("dear.lark").write_text("\n".join(dear) + "\n", "utf-8")
    usual, other = kind.easy().best, kind.easy(grammar="dear.lark", seconds=2).best
    assert other.parse(str(usual)).size >= usual.size + 8
    assert other.size == other.parse(str(other)).size
    assert str(other) != str(usual) or other.size > usual.size


def test_an_unknown_option_is_named(kind):
    with pytest.raises(induct.InputError, match="no option 'second'; did you mean seconds"):
        kind.easy(second=1)
