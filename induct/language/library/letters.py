"""What coded words and letter analogies do to a text: move its letters along the alphabet, or among each other."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from induct.language.library.scripted import scripted
from induct.language.operators import Operator
from induct.language.types import LIST, NUMBER, TEXT, Type


def moved(sign: str, steps: int) -> str:
    """Letters and digits go round; any other sign stays."""
    for alphabet in ("abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"):
        if sign in alphabet:
            return alphabet[(alphabet.index(sign) + steps) % len(alphabet)]
    return sign


def places(text: str) -> list[int]:
    return ["abcdefghijklmnopqrstuvwxyz".index(letter) + 1 for letter in text.lower() if letter != " "]


def shift_each(text: str, steps: Sequence[int]) -> str:
    turns = itertools.cycle(steps)
    return "".join(sign if sign == " " else moved(sign, next(turns)) for sign in text)


def opposite(text: str) -> str:
    return shift_each(text, [27 - 2 * place for place in places(text)])


def reorder(text: str, order: Sequence[int]) -> str:
    """Block by block; a last block that is too short stays as it is."""
    gap, size = " " * (" " in text), len(order)
    items = text.split() if gap else list(text)
    blocks = (items[start : start + size] for start in range(0, len(items), size))
    return gap.join(
        gap.join(block[i - 1] for i in order) if len(block) == size else gap.join(block) for block in blocks
    )


def swap_halves(text: str) -> str:
    half = len(text) // 2
    return text[len(text) - half :] + text[half : len(text) - half] + text[:half]


def on_run(text: str, change: Callable[[list[int], int], list[int]]) -> str:
    """Changes the run that a person sees in it, given that and its step. Its items may be letters or numbers; each
    may come several times; and a filler may stand after each."""
    gap = " " * (" " in text)
    items = text.split() if gap else list(text)
    filler = items[1:2] if len(items) > 3 and len(items) % 2 == 0 and len(set(items[1::2])) == 1 else []
    repeats = 1 if filler else math.gcd(*(len(list(same)) for _, same in itertools.groupby(items)))
    items = items[:: 2 if filler else repeats]
    is_numeric = all(map(str.isdecimal, items))
    run = list(map(int, items)) if is_numeric else places("".join(items))
    steps = [b - a for a, b in itertools.pairwise(run)]
    step = next((step for step in steps if step and 2 * steps.count(step) >= len(steps) > 1), 1)
    spelled = (
        str(v) if is_numeric else moved("A" if text.isupper() else "a", v - 1) for v in change(run, step)
    )
    return gap.join(sign for item in spelled for sign in [item] * repeats + filler)


def mended(run: list[int], _: int) -> list[int]:
    """The run of equal steps that it is, but for one item."""
    lines = ([run[i] + (run[i + 1] - run[i]) * (k - i) for k in range(len(run))] for i in range(len(run) - 1))
    return next(line for line in lines if len(run) > 3 and sum(map(int.__ne__, line, run)) <= 1)


def _calling(name: str, takes: Sequence[Type], gives: Type, python: str, *helpers: Any) -> Operator:
    return scripted(name, (TEXT, *takes), gives, python, calls=(moved, places, *helpers))


def _of_run(name: str, change: str, *takes: Type) -> Operator:
    return _calling(name, takes, TEXT, f"on_run({{0}}, lambda run, step: {change})", on_run, mended)


OPERATORS = (
    _calling("shift", [NUMBER], TEXT, "shift_each({0}, [{1}])", shift_each),
    _calling("shift_by_turns", [NUMBER] * 2, TEXT, "shift_each({0}, [{1}, {2}])", shift_each),
    _calling("shift_rising", [NUMBER] * 2, TEXT, "shift_each({0}, range({1}, {1} + 99 * {2}, {2}))", shift_each),
    _calling("shift_each", [LIST], TEXT, "shift_each({0}, {1})", shift_each),
    _calling("opposite", [], TEXT, "opposite({0})", shift_each, opposite),
    _calling("reorder", [LIST], TEXT, "reorder({0}, {1})", reorder),
    _calling("reverse_blocks", [NUMBER], TEXT, "reorder({0}, range({1}, 0, -1))", reorder),
    _calling("numbered", [], TEXT, "(' ' * (' ' in {0})).join(map(str, places({0})))"),
    _calling("letter_sum", [], NUMBER, "sum(places({0}))"),
    _calling("letter_product", [], NUMBER, "math.prod(places({0}))"),
    _calling("stride", [NUMBER], NUMBER, "(places({0})[{1}] - places({0})[{1} - 1] + 12) % 26 - 12"),
    scripted("vowel_count", (TEXT,), NUMBER, "sum(map({0}.lower().count, 'aeiou'))"),
    scripted("substitute", (TEXT,) * 3, TEXT, "''.join({2}[{1}.index(sign)] for sign in {0})", "len({1}) == len({2})"),
    scripted("rotate_text", (TEXT, NUMBER), TEXT, "{0}[{1} :] + {0}[: {1}]", "' ' not in {0}"),
    scripted("swap_ends", (TEXT,), TEXT, "{0}[-1] + {0}[1:-1] + {0}[0]"),
    Operator("swap_halves", (TEXT,), TEXT, swap_halves),
    _of_run("advance_last", "[*run[:-1], run[-1] + {1} * step]", NUMBER),
    _of_run("advance_first", "[run[0] + {1} * step, *run[1:]]", NUMBER),
    _of_run("extend", "[*run, run[-1] + step]"),
    _of_run("extend_back", "[run[0] - step, *run]"),
    _of_run("drop_last", "run[:-1]"),
    _of_run("drop_first", "run[1:]"),
    _of_run("doubled", "[v for v in run for _ in range(2)]"),
    _of_run("without_repeats", "list(dict.fromkeys(run))"),
    _of_run("in_order", "sorted(run)"),
    _of_run("mend", "mended(run, step)"),
)  # fmt: skip
