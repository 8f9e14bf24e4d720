"""The documentation's examples and the scripts in examples/ run as tests."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest

from induct.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = [
    run
    for page in PAGES
    for run in re.findall(r"^\$ induct (.*)\n((?:(?!```|\$ ).*\n)*)", page.read_text("utf-8"), re.M)
]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if ">>>" in p.read_text("utf-8")], ids=lambda page: page.name
)
def test_python_examples(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = page.read_text("utf-8").replace("```", "\n")
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


@pytest.mark.parametrize(("command", "shown"), COMMANDS, ids=[command for command, _ in COMMANDS])
def test_commands(command, shown, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    main(shlex.split(command))
    assert doctest.OutputChecker().check_output(shown, capsys.readouterr().out, doctest.ELLIPSIS)


@pytest.mark.parametrize(
    ("script", "shown"),
    [("star_puzzle", "x·y + x + y"), ("kepler", "a^(3/2)"), ("turtle_language", "turn(step(x, 2))")],
)
def test_scripts(script, shown, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{script}.py"), run_name="__main__")
    assert shown in capsys.readouterr().out
