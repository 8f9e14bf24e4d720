import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import induct
from induct.cli.main import main
from induct.readers.table_files import read_table
from induct.readers.tables import from_data, measurements

CLEAN = "a,b\n1.5,2250.5\n2,-4\n3.25,9\n4,16\n"


def read(tmp_path, content, target=None):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return measurements(read_table(path), target)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("2250", "2.250"),
        CLEAN.replace("2250.5", '"2,250.5"').replace("-", "−"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", "|"),
        CLEAN.replace("1.5", "１．５"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n2,", "\n,\n2,") + "Source: the lab book\n",
        "Run 7, 12 March 2026\n\n" + CLEAN,
        "Results;\n;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("a,b\n", "a,b\nkg,m\n"),
        ",a,b\n0,1.5,2250.5\n1,2,-4\n2,3.25,9\n3,4,16\n",
        'who,a,b,day\n"Lee, A",1.5,2250.5,2026-01-05\nBo,2,-4,2026-01-06\n'
        "Cy,3.25,9,\nDi,4,16,2026-01-09\nTotal,10.75,2271.5,\n",
    ],
)
def test_ways_of_saving_one_table(tmp_path, content):
    data = read(tmp_path, content)
    assert (data.names, data.target) == (("a",), "b")
    assert (data.columns[0].tolist(), data.y.tolist()) == ([1.5, 2, 3.25, 4], [2250.5, -4, 9, 16])


def test_a_table_without_a_header_loses_no_row(tmp_path):
    assert read(tmp_path, CLEAN.partition("\n")[2]).y.tolist() == [2250.5, -4, 9, 16]


def test_rows_with_a_gap_are_counted_and_named(tmp_path):
    data = read(tmp_path, "a,b\n,7\n1,2\n\n3,n/a\n4,5\n6,#DIV/0!\n7,8\n")
    assert data.y.tolist() == [2, 5, 8]
    assert data.notes == ("Left out, for a missing value: 3 rows (line 2, 5, 7).",)
    frame = pd.DataFrame({"a": [1, None, 3], "b": pd.array([4, 5, None], "Int64")})
    assert "2 rows (row 2, 3)" in measurements(from_data(frame), "b").notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no row of numbers"),
        ("a,b\n", "no row of numbers"),
        ("a\n1\n2\n", "besides the target"),
        ("a,b\n1,2\n3,4o\n5,6\n", "line 3, column 'b': '4o' is not a number"),
        ("a;b\n1,234;2\n3,456;4\n", "line 2: the comma .* could mark decimals or thousands"),
        ("a;b\n1,5;2.5\n3;4\n", "use one mark throughout"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has more values"),
        (b"\x89PNG\0\0\0\xff", "not text"),
    ],
)
def test_bad_tables_are_named(tmp_path, content, message):
    with pytest.raises(induct.InputError, match=message):
        read(tmp_path, content)


def test_a_workbook_with_a_title_and_odd_headers(tmp_path, capsys):
    book, names = openpyxl.Workbook(), ["Mass (kg)", "N", "lambda", "温度", "E"]
    X = np.random.default_rng(0).uniform(1, 5, (30, 4))
    for row in (["Trial 3"], [], names, *([*row, row[0] * row[1] * row[2] / row[3]] for row in X.tolist())):
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    plot = tmp_path / "fit.png"
    assert main(["fit", str(tmp_path / "data.xlsx"), "--target", "e", "--json", "--plot", str(plot)]) == 0
    assert json.loads(capsys.readouterr().out)["program"] == "`Mass (kg)`*N*lambda/温度"
    assert plot.read_bytes().startswith(b"\x89PNG")
