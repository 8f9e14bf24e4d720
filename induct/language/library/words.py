"""Operators on machine words of one width, as SMT-LIB defines them."""

from functools import cache
from typing import Any

import numpy as np

from induct.language.library.scripted import scripted
from induct.language.operators import Function, Operator, swapped
from induct.language.types import BOOL, Integers, word


@cache
def word_operators(width: int) -> dict[str, Operator]:
    type_, mask, sign = word(width), 2**width - 1, 2 ** (width - 1)

    def on_words(
        name: str, python: str, kernel: Function | None, gives: Any = type_, **forms: Any
    ) -> Operator:
        """The kernel gets unsigned arrays, and its result is cut to the width."""

        def on_codes(*operands: Integers) -> Integers:
            assert kernel
            result = kernel(*(operand.view(np.uint64) for operand in operands))
            return (
                result
                if gives == BOOL
                else (result if width == 64 else result & np.uint64(mask)).view(np.int64)
            )

        python = python.replace("MASK", hex(mask)).replace("SIGN", hex(sign)).replace("WIDTH", str(width))
        takes = (type_,) * (1 + ("{1}" in python))
        return scripted(name, takes, gives, python, kernel=kernel and on_codes, smtlib=name, **forms)

    def signed(operand: str) -> str:
        return f"(({operand} ^ SIGN) - SIGN)"

    def arithmetic_shift(a: Any, b: Any) -> Any:
        return (((a ^ sign) - sign).view(np.int64) >> np.minimum(b, 63).view(np.int64)).view(np.uint64)

    add = on_words("bvadd", "{0} + {1} & MASK", np.add, commutes=True)
    sub = on_words("bvsub", "{0} - {1} & MASK", np.subtract)
    xor = on_words("bvxor", "{0} ^ {1}", np.bitwise_xor, commutes=True)
    invert, negate = on_words("bvnot", "{0} ^ MASK", np.invert), on_words("bvneg", "-{0} & MASK", np.negative)
    a, b = signed("{0}"), signed("{1}")
    operators = [
        add.undone_by(sub, sub),
        sub.undone_by(add, swapped(sub)),
        xor.undone_by(xor, xor),
        invert.undone_by(invert),
        negate.undone_by(negate),
        on_words("bvand", "{0} & {1}", np.bitwise_and, commutes=True, role="mask"),
        on_words("bvor", "{0} | {1}", np.bitwise_or, commutes=True, role="mask"),
        on_words("bvnand", "{0} & {1} ^ MASK", lambda a, b: ~(a & b), commutes=True),
        on_words("bvnor", "({0} | {1}) ^ MASK", lambda a, b: ~(a | b), commutes=True),
        on_words("bvxnor", "{0} ^ {1} ^ MASK", lambda a, b: ~(a ^ b), commutes=True),
        on_words("bvmul", "{0} * {1} & MASK", np.multiply, commutes=True),
        on_words(
            "bvudiv",
            "{0} // {1} if {1} else MASK",
            lambda a, b: np.where(b == 0, np.uint64(mask), a // np.maximum(b, 1)),
        ),
        on_words(
            "bvurem", "{0} % {1} if {1} else {0}", lambda a, b: np.where(b == 0, a, a % np.maximum(b, 1))
        ),
        on_words(
            "bvsdiv",
            f"(abs({a}) // abs({b}) if {{1}} else MASK) * (-1 if ({{0}} ^ {{1}}) & SIGN else 1) & MASK",
            None,
        ),
        on_words(
            "bvsrem", f"abs({a}) % abs({b}) * (-1 if {{0}} & SIGN else 1) & MASK if {{1}} else {{0}}", None
        ),
        on_words("bvsmod", f"{a} % {b} & MASK if {{1}} else {{0}}", None),
        # NumPy, like SMT-LIB, gives 0 for a shift by the width or more.
        on_words("bvshl", "{0} << min({1}, WIDTH) & MASK", np.left_shift),
        on_words("bvlshr", "{0} >> {1}", np.right_shift),
        on_words("bvashr", f"{a} >> {{1}} & MASK", arithmetic_shift),
    ]
    for name, python, compare in (
        ("lt", "<", np.less),
        ("le", "<=", np.less_equal),
        ("gt", ">", np.greater),
        ("ge", ">=", np.greater_equal),
    ):
        operators.append(on_words(f"bvu{name}", f"{{0}} {python} {{1}}", compare, BOOL))
        operators.append(
            on_words(f"bvs{name}", f"{a} {python} {b}", lambda a, b, c=compare: c(a ^ sign, b ^ sign), BOOL)
        )
    return {operator.name: operator for operator in operators}
