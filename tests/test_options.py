"""An unknown or unsuited option is refused by name."""

import pytest

import induct
from induct.classes.tuning import ClassTuning

X, Y, CLASSES = list(range(10)), list(range(0, 20, 2)), ["a"] * 5 + ["b"] * 5
PAIRS = [(1, 2), (2, 4)]
ARGUMENTS = {
    "search": [PAIRS], "solve": ["1=2, 2=4"], "fit": [X, Y], "classify": [X, CLASSES],
    "fill": [{"a": [1, 2], "b": [2, None]}], "save": [None, "a"], "load": ["a"],
    "maximise": [len], "least_squares": [X, Y], "split": [X, Y], "error_of": [induct.least_squares(X, Y), X, Y],
    "cross_validate": [X, Y], "error_by_degree": [X, Y], "error_by_examples": [X, Y], "error_by_size": [X, Y],
    "capacity": ["intervals"], "shatters": ["intervals", [1]], "VersionSpace": [PAIRS],
    "dynamics": [{"t": X, "y": Y}], "invariants": [{"x": X, "y": Y}],
}  # fmt: skip


@pytest.mark.parametrize("name", ARGUMENTS)
def test_an_unknown_option(name):
    with pytest.raises(induct.InputError, match="no option 'colour'"):
        getattr(induct, name)(*ARGUMENTS[name], colour=1)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("search", "queries", 3), ("search", "tuning", ClassTuning()), ("search", "progress", True),
        ("search", "checkpoint", 1), ("solve", "encoding", "utf-8"), ("fit", "guess", 2), ("fit", "day_first", "no"),
        ("classify", "inputs", 1), ("fill", "output", 1), ("maximise", "loss", "squared"), ("maximise", "enough", "1"),
        ("least_squares", "names", ["a", "b"]), ("split", "seed", -1), ("split", "test", "0.2"),
        ("cross_validate", "learner", "fit"), ("error_by_degree", "degree", 2), ("error_by_degree", "degrees", 2),
        ("error_by_degree", "seconds", 1), ("error_by_examples", "counts", [2.5]), ("error_by_examples", "folds", "5"),
        ("error_by_size", "learner", induct.least_squares), ("capacity", "progress", print),
        ("shatters", "loss", "squared"), ("VersionSpace", "loss", "squared"),
    ],
)  # fmt: skip
def test_an_unsuited_option(name, option, value):
    with pytest.raises(induct.InputError, match=option):
        getattr(induct, name)(*ARGUMENTS[name], **{option: value})


@pytest.mark.parametrize(
    "arguments",
    [
        ["--seconds", "3", "show", "r.json"],
        ["--encoding", "cp1250", "show", "r.json"],
        ["--grammar", "laws", "predict", "r.json", "t.csv"],
        ["solve", "--encoding", "cp1250", "1=2, 2=4"],
    ],
)
def test_the_command_line_ignores_none(run, arguments):
    code, _, error = run(*arguments)
    assert code == 2
    assert next(word for word in arguments if word.startswith("--"))[2:] in error
