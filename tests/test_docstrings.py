"""Every public name says what it is and takes, and its example runs."""

import doctest
import inspect
from importlib import import_module

import pytest

import induct

OWN_PAGES = ("Program", "Grammar", "grammar", "operator")
PARTS = ("report.record", "laws.measured", "classes.classified", "classes.boundaries", "sklearn")
PUBLIC = [getattr(induct, name) for name in induct.__all__ if name not in OWN_PAGES]
CLASSES = [
    kind
    for module in (import_module(f"induct.{name}") for name in PARTS)
    for kind in vars(module).values()
    if inspect.isclass(kind) and kind.__module__ == module.__name__ and ">>>" in (kind.__doc__ or "")
]


@pytest.mark.parametrize("thing", PUBLIC + CLASSES, ids=lambda thing: thing.__name__)
def test_its_example_runs(thing, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"induct": induct, thing.__name__: thing}
    test = doctest.DocTestParser().get_doctest(thing.__doc__, names, thing.__name__, None, 0)
    assert doctest.DocTestRunner().run(test) == (0, len(test.examples) or 1)


@pytest.mark.parametrize("function", [*filter(inspect.isfunction, PUBLIC)], ids=lambda thing: thing.__name__)
def test_its_arguments_are_named(function):
    described = " ".join(line.partition(" : ")[0] for line in function.__doc__.splitlines() if " : " in line)
    named = [p.name for p in inspect.signature(function).parameters.values() if p.kind is not p.VAR_KEYWORD]
    assert set(named) <= set(described.replace(",", " ").split())
