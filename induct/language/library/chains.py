"""What texts and lists share: joining, slicing and reversing. ANY stands for either."""

from induct.language.library.scripted import scripted
from induct.language.types import ANY, BOOL, NUMBER

_before = scripted(
    "before", (ANY, ANY), ANY, "{0}[: len({0}) - len({1})]", "{0}[len({0}) - len({1}) :] == {1}"
)
_after = scripted("after", (ANY, ANY), ANY, "{0}[len({1}) :]", "{0}[: len({1})] == {1}")
_reverse = scripted("reverse", (ANY,), ANY, "{0}[::-1]")
_unit = scripted(
    "unit", (ANY, NUMBER), ANY, "{0}[: len({0}) // {1}]", "{1} > 1 and {0}[: len({0}) // {1}] * {1} == {0}"
)
_times = scripted("times", (ANY, ANY), NUMBER, "len({0}) // len({1})", "{1} * (len({0}) // len({1})) == {0}")

CHAIN = scripted("chain", (ANY, ANY), ANY, "{0} + {1}", role="join", smtlib="str.++").undone_by(
    _before, _after
)
LENGTH = scripted("length", (ANY,), NUMBER, "len({0})", smtlib="str.len", least=lambda: 0)

OPERATORS = (
    CHAIN,
    LENGTH,
    _reverse.undone_by(_reverse),
    scripted("slice", (ANY, NUMBER, NUMBER), ANY, "{0}[{1} : {2}]", role="slice", cuts="to an end"),
    scripted("take", (ANY, NUMBER), ANY, "{0}[: {1}]"),
    scripted("drop", (ANY, NUMBER), ANY, "{0}[{1} :]"),
    scripted("every", (ANY, NUMBER), ANY, "{0}[:: {1}]"),
    scripted("repeat", (ANY, NUMBER), ANY, "{0} * {1}", "{1} <= 200").undone_by(_unit, _times),
    scripted("is_empty", (ANY,), BOOL, "not {0}"),
)
