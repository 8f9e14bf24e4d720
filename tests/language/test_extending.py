"""An operator, a type and a notation can each be added from outside the package."""

import subprocess
import sys
from ipaddress import IPv4Address

import numpy as np
import pytest

import induct
from induct.cli.main import main
from induct.language.exports import NOTATIONS
from induct.language.operators import Operator
from induct.language.terms import Call, Constant
from induct.language.types import NUMBER, Type
from induct.language.values import ValueType, register, registered


def test_an_operator_is_one_record_and_a_line_of_a_grammar():
    def mean(a, b):
        return (a + b) // 2

    record = Operator(
        "mean", (NUMBER, NUMBER), NUMBER, mean, commutes=True, kernel=mean, reach=np.add,
        python="({0} + {1}) // 2", spreadsheet="INT(({0}+{1})/2)",
    )  # fmt: skip
    grammar = induct.grammar(
        induct.grammar("arithmetic").text + '%extend product: product "~" atom -> mean\n', [record]
    )
    best = induct.search([((1, 4), 2), ((10, 31), 20), ((7, 100), 53), ((8, 2), 5)], grammar).best
    assert str(best) in ("x ~ y", "y ~ x")
    assert "INT((" in best.spreadsheet() and ") // 2" in best.python()


def test_a_type_is_one_record(tmp_path, request):
    address = Type("IPv4Address")
    request.addfinalizer(lambda: registered.pop(address))
    register(
        ValueType(
            address, bits=lambda _: 32, literal=str, parse=IPv4Address, patterns=(r"\d+(\.\d+){3}",),
            sample=lambda _, chance: IPv4Address(chance.getrandbits(32)),
            suggest=lambda *_: [Constant(IPv4Address("255.255.255.0"), address)],
            to_json=str, from_json=IPv4Address,
        )
    )  # fmt: skip

    def masked(a: IPv4Address, mask: IPv4Address) -> IPv4Address:
        return IPv4Address(int(a) & int(mask))

    examples = [(IPv4Address(f"192.0.{n}.{7 * n}"), IPv4Address(f"192.0.{n}.0")) for n in (2, 5, 31)]
    result = induct.search(examples, [masked], queries=[IPv4Address("198.51.100.9")])
    induct.save(result, tmp_path / "result.json")
    loaded = induct.load(tmp_path / "result.json", [masked])
    assert (loaded.verdict, loaded.answers) == ("exact", [IPv4Address("198.51.100.0")])
    assert loaded.best.parse("masked(x, 255.0.0.0)")(IPv4Address("10.1.2.3")) == IPv4Address("10.0.0.0")


def test_a_notation_is_one_function(monkeypatch, capsys):
    def lisp(term):
        if isinstance(term, Call):
            return f"({term.operator.name} {' '.join(map(lisp, term.operands))})"
        return str(term.value) if isinstance(term, Constant) else term.name

    monkeypatch.setitem(NOTATIONS, "lisp", lambda program: lisp(program.term))
    main(["solve", "2 -> 4, 3 -> 9, 7 -> 49, 11 -> 121", "--grammar", "arithmetic", "--export", "lisp"])
    assert capsys.readouterr().out in ("(mul x x)\n", "(mul a a)\n")
    with pytest.raises(induct.InputError, match=r"'cobol' is not one of c, .*lisp"):
        induct.search([(1, 1), (2, 2)]).best.export("cobol")


def test_help_lists_the_notations_without_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "induct", "solve", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "spreadsheet" in done.stdout and "numpy" not in done.stderr
