"""The operators of SMT-LIB that take an index, or take a word to another width or sort."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from induct.errors import InputError
from induct.language.library.scripted import scripted
from induct.language.operators import Operator
from induct.language.types import BOOL, NUMBER, Integers, Type, word

WIDEST = 64


def word_of(width: int) -> Type:
    if not 0 < width <= WIDEST:
        raise InputError(f"a bit-vector of {width} bits is not supported; 1 to {WIDEST} are")
    return word(width)


def width_operator(name: str, takes: Sequence[Type]) -> Operator | None:
    """An indexed name is given as it is written, such as (_ extract 7 4)."""
    parts = name[3:-1].split() if name.startswith("(_ ") else [name]
    if not all(index.isascii() and index.isdigit() and len(index) < 20 for index in parts[1:]):
        return None
    function, indices, widths = parts[0], [int(index) for index in parts[1:]], [t.width for t in takes]
    if list(takes) == [NUMBER]:
        meaning = _on_number(function, indices)
    else:
        meaning = _on_words(function, indices, widths) if all(widths) else None
    if meaning is None:
        return None
    operator = scripted(name, takes, *meaning, smtlib=name)

    def kernel(*operands: Integers) -> Integers:
        """The templates from words to words hold for unsigned arrays as well."""
        result: Integers = operator.function(*(operand.view(np.uint64) for operand in operands))
        return result.astype(np.uint64, copy=False).view(np.int64)

    return replace(operator, kernel=kernel) if all(widths) and operator.gives.width else operator


def _on_number(function: str, indices: list[int]) -> tuple[Type, str] | None:
    match function, indices:
        case "divisible", [divisor] if divisor:
            return BOOL, f"{{0}} % {divisor} == 0"
        case "int_to_bv" | "int2bv" | "nat2bv", [width]:
            return word_of(width), f"{{0}} % {2**width}"
    return None


def _on_words(function: str, indices: list[int], widths: list[int]) -> tuple[Type, str] | None:
    ones, sign = 2 ** widths[0] - 1, 2 ** (widths[0] - 1)
    signed = f"({{0}} ^ {sign:#x}) - {sign:#x}"
    match function, indices, widths:
        case "concat", [], [left, right]:
            return word_of(left + right), f"{{0}} << {right} | {{1}}"
        case "bvcomp", [], [left, right] if left == right:
            return word(1), "({0} == {1}) * 1"
        case "extract", [high, low], [width] if low <= high < width:
            return word(high - low + 1), f"{{0}} >> {low} & {2 ** (high - low + 1) - 1:#x}"
        case "zero_extend", [more], [width]:
            return word_of(width + more), "{0}"
        case "sign_extend", [more], [width]:
            return word_of(width + more), f"{signed} & {2 ** (width + more) - 1:#x}"
        case "repeat", [times], [width]:
            return word_of(width * times), f"{{0}} * {(2 ** (width * times) - 1) // ones:#x}"
        case "rotate_left" | "rotate_right", [places], [width]:
            left = (places if function == "rotate_left" else -places) % width
            return word(width), f"({{0}} << {left} | {{0}} >> {width - left}) & {ones:#x}"
        case "ubv_to_int" | "bv2nat", [], [_]:
            return NUMBER, "{0}"
        case "sbv_to_int", [], [_]:
            return NUMBER, signed
    return None
