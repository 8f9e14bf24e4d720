import io
import os
import sys

import pytest
from hypothesis import settings

from induct.cli.main import main

os.environ["PYTHONUTF8"] = "1"  # for the commands that tests start, whatever the locale
settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--fuzz", type=int, default=80, help="how many damaged inputs each parser gets")


@pytest.fixture
def run(capsys, monkeypatch):
    """The command line, as its exit status, its output and its errors."""

    def run(*arguments, typed=""):
        data = typed if isinstance(typed, bytes) else typed.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run
