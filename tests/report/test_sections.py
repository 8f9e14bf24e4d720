"""One report, three renderers; and a task from outside the package that has sections of its own."""

import html
import itertools
import json
import re
from fractions import Fraction

import numpy as np
import pytest

import induct
from induct.driver import loop
from induct.driver.archive import Candidate
from induct.driver.budget import Budget
from induct.driver.task import Strategy, Task
from induct.driver.tuning import Tuning
from induct.language.terms import Variable, evaluate
from induct.language.types import NUMBER
from induct.sections.kinds import Formula, Row, Table
from induct.sections.text import as_text

X = np.arange(1.0, 13)
Y = 3.7 * X + np.sin(7 * X) / 10
MARKUP = "<img src=x onerror=y>$z$"


class Doubling(Task):
    def __init__(self, guesses):
        super().__init__(induct.grammar("arithmetic").space([Variable("x", 0)], NUMBER), Tuning())
        self.guesses = [self.space.grammar.syntax.parse(text, self.space.inputs) for text in guesses]

    def strategies(self):
        return [Strategy("guesses", lambda _: self.guesses)]

    def score(self, term):
        values = tuple(evaluate(term, [x]) for x in range(4))
        misses = sum(value != 2 * x for x, value in enumerate(values))
        return Candidate(term, term.size, 3 * misses, misses, values, evidence=20 - 5 * misses)

    def is_done(self):
        return "exhausted"

    def conclude(self, stop):
        sections = [
            Row("Slope", np.float64(2)),
            Table(
                "Orbit", ["x", MARKUP], [(1, Fraction(1, 3)), (np.int64(20), self.program(self.guesses[0]))]
            ),
            Formula("First", self.program(self.guesses[0]), name="g"),
        ]
        return induct.Result.from_archive(self.archive, self.program, stop, sections=sections)


def seen(thing):
    """What a reader of the notebook sees."""
    return html.unescape(re.sub("<[^>]*>", "\n", thing._repr_html_()))


def test_a_new_task_has_its_sections_everywhere(run, tmp_path):
    result = loop.run(Doubling(["x", "x*x", "x + x"]), Budget())
    assert (str(result.best), result.verdict) == ("x + x", "exact")
    assert [str(point.program) for point in result.frontier] == ["x", "x + x"]
    assert [str(rival.program) for rival in result.alternatives] == ["x*x", "x"]
    assert f"Slope    2\nOrbit    x   {MARKUP}\n         1   1/3\n         20  x\nFirst    g = x\n" in str(
        result
    )
    assert MARKUP in seen(result)
    assert "<img" not in result._repr_html_()
    induct.save(result, tmp_path / "r.json")
    loaded = induct.load(tmp_path / "r.json")
    assert (str(loaded), loaded._repr_html_()) == (str(result), result._repr_html_())
    assert loaded.sections[2].program(5) == 5
    slope, orbit, first = json.loads(run("show", tmp_path / "r.json", "--json")[1])["sections"]
    assert (slope["value"], orbit["rows"], first["program"]) == (2, [[1, "1/3"], [20, "x"]], "x")


@pytest.mark.parametrize(("guess", "verdict"), [("x*x", "approximate"), ("x + x + 1", "none")])
def test_the_usual_result_follows_the_verdict_rule(guess, verdict):
    result = loop.run(Doubling([guess]), Budget())
    assert f"Verdict  {verdict}" in str(result)
    assert str(result).startswith("No rule found.") == (verdict == "none")


def test_an_own_section_replaces_the_usual_one_of_its_label():
    stop = loop.run(Doubling(["x"]), Budget()).stop
    result = induct.Result(None, "none", stop, sections=[Row("Verdict", "chaos"), Row("", "No orbit.")])
    assert str(result).startswith("No orbit.\n\nVerdict  chaos\nSearch ")


def test_a_ragged_table_is_refused():
    with pytest.raises(induct.InputError, match="needs 2 cells"):
        Table("Orbit", ["x", "y"], [[1]])


def test_text_aligns_labels_and_drops_control_characters():
    sections = [
        Row("", "head"),
        Row("A", [1, 0.123456789]),
        Row("Empty", []),
        Row("Long", "\x1b[2J"),
        Row("", "end"),
    ]
    assert as_text(sections) == "head\n\nA     1\n      0.123457\nLong  �[2J\n\nend"


def space():
    return induct.VersionSpace([(2, 4)], "arithmetic", max_size=3)


REPORTS = {
    "law": lambda: induct.fit({MARKUP: X, "<script>": Y}, hasty=True),
    "classes": lambda: induct.classify({MARKUP: X, "<script>": [MARKUP] * 5 + ["b"] * 7}),
    "texts": lambda: induct.search([("a", f"a{MARKUP}"), ("bc", f"bc{MARKUP}")], queries=["d"], hasty=True),
    "sequence": lambda: induct.solve("1, 1, 2, 3, 5, 8, 13, ?"),
    "fill": lambda: induct.fill({"a": [1, 2, 5, 9, 4], MARKUP: [2, 4, 10, 18, None]}),
    "prediction": lambda: space().predict(3),
    "suggestion": lambda: space().suggest(),
    "version space": space,
    "validation": lambda: induct.cross_validate(X, Y, induct.least_squares, names=[MARKUP]),
    "curve": lambda: induct.error_by_degree(X, Y, range(3)),
    "least squares": lambda: induct.least_squares({MARKUP: X}, Y),
    "shattering": lambda: induct.shatters("intervals", [1, 2, 3]),
    "capacity": lambda: induct.capacity("intervals", inputs=1),
}


@pytest.mark.parametrize("kind", REPORTS)
def test_a_notebook_shows_what_the_terminal_does_and_no_markup_from_names(kind):
    thing = REPORTS[kind]()
    page, shown = thing._repr_html_(), seen(thing)
    for section in thing.report():
        if isinstance(section, Table):  # a notebook has all of its rows, and typesets their programs
            cells = [cell for cell in itertools.chain(*section.rows) if isinstance(cell, str)]
            assert all(cell in shown for cell in cells)
        else:
            lines = as_text([section]).removeprefix(section.label).splitlines()
            assert all(line.strip() in shown for line in lines)
    assert set(re.findall(r"</?(\w+)", page)) <= {"table", "tr", "th", "td", "code", "br"}
    assert "$z$" not in re.sub("<code>.*?</code>", "", page)
    assert json.loads(json.dumps(thing.json(), allow_nan=False))


def test_a_notebook_has_the_constants_and_errors_of_a_law():
    result = induct.fit(X, Y, hasty=True)
    assert str(result.measured.constants[0]) in seen(result)
    assert f"{result.measured.error:.3g} on 12 rows" in seen(result)
