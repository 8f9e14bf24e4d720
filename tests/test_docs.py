"""The documentation's examples and the scripts in examples/ run as tests."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest

from induct.cli.main import main
from induct.repl.commands import respond
from induct.repl.session import Session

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


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda script: script.stem)
def test_scripts(script, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/examples.md").read_text("utf-8")
    shown = page.partition(f"$ python examples/{script.name}\n")[2].partition("```")[0]
    runpy.run_path(str(script), run_name="__main__")
    assert doctest.OutputChecker().check_output(shown, capsys.readouterr().out, doctest.ELLIPSIS)
    assert all(f"(pictures/{picture.name})" in page for picture in tmp_path.iterdir())


def test_the_repl_transcript(monkeypatch):
    monkeypatch.chdir(ROOT)
    session, page = Session({}), (ROOT / "docs/repl.md").read_text("utf-8")
    steps = re.findall(r"^induct> (.*)\n((?:(?!```|induct> ).*\n)*)", page, re.M)
    assert steps
    for line, shown in steps:
        assert doctest.OutputChecker().check_output(shown, respond(session, line) + "\n", doctest.ELLIPSIS)
