"""Numbers, truth values, machine words and the names of classes."""

import json
import math
import random

from induct.language.types import (
    BOOL,
    LABEL,
    NUMBER,
    Exact,
    Type,
    Value,
    read_number,
    word,
    write_number,
)
from induct.language.values.record import ValueType, register


def _bits(number: Exact) -> float:
    return math.log2(abs(number.numerator) + 2) + 2 * math.log2(number.denominator) + (number < 0)


def _sample(seen: list[Value], chance: random.Random) -> Value:
    model = chance.choice(seen)
    low, high = int(min(seen)), int(max(seen))
    return next((n for n in (chance.randint(low, high + 4) for _ in range(5)) if n not in seen), model)


def _truth_or_json(text: str) -> Value:
    return json.loads(text.lower() if text.lower() in ("true", "false") else text)


def _words(width: int) -> ValueType:
    return ValueType(
        word(width),
        bits=lambda value: 1.0 + min(value.bit_length(), (2**width - 1 - value).bit_length()),
        literal=lambda value: f"0x{value:x}",
        parse=lambda text: int(text, 0) % 2**width,
        sample=lambda _, chance: chance.getrandbits(width),
    )


register(
    ValueType(
        NUMBER, _bits, write_number, read_number, ("0|1|2", r"-?\d+(\.\d+|\/\d+)?"), _sample, usual=(1, 9)
    ),
    ValueType(
        BOOL,
        bits=lambda _: 1.0,
        parse=_truth_or_json,
        sample=lambda _, chance: chance.random() < 0.5,
        usual=(False, True),
    ),
    ValueType(LABEL, parse=_truth_or_json),
    ValueType(Type("complex"), to_json=lambda z: [z.real, z.imag], from_json=lambda parts: complex(*parts)),
    *map(_words, range(1, 65)),
)
