"""The Occam prior: how many bits it takes to write a program down, and to write the data without one."""

import math
from collections import Counter
from collections.abc import Sequence

from induct.language.grammar import Space
from induct.language.terms import Call, Constant, Term, Variable, subterms
from induct.language.types import LIST, NUMBER, TEXT, Type, Value
from induct.language.values import value_type

# Most programs repeat the behaviour of another, so only this share of a program's bits
# counts the chances that the search had of fitting by luck.
DISTINCT_SHARE = 0.6
IGNORED_OPERAND_BITS = 6.0


class Prior:
    """A program of size s has probability 2**(-s * unit), where 2**unit is how fast programs multiply."""

    def __init__(self, space: Space, every_input_matters: bool = False, occam: float = 1.0) -> None:
        self.unit, self.occam = _growth_bits(space), occam
        self._expected = {v for v in space.inputs if not v.implied} if every_input_matters else set()

    def bits(self, term: Term) -> float:
        return self.occam * sum(self._parts(term))

    def parts(self, term: Term) -> dict[str, float]:
        """Its bits, by what they are for."""
        names = ("its size", "its constants", "ignoring an operand")
        return {name: self.occam * bits for name, bits in zip(names, self._parts(term), strict=True)}

    def _parts(self, term: Term) -> tuple[float, float, float]:
        parts = list(subterms(term))
        # A rare operator is no surprise the second time.
        uses = Counter(part.operator for part in parts if isinstance(part, Call))
        refund = sum((operator.cost - 1) * (count - 1) for operator, count in uses.items())
        ignored = len(self._expected - {part for part in parts if isinstance(part, Variable)})
        digits = sum(constant_bits(part) for part in parts if isinstance(part, Constant))
        # Nobody writes 2² or 1 + 2 where they mean 4 or 3.
        digits += sum(all(isinstance(o, Constant) for o in p.operands) for p in parts if isinstance(p, Call))
        return self.unit * (term.size - 0.75 * refund), digits, IGNORED_OPERAND_BITS * ignored

    def size_for(self, bits: float) -> int:
        """About the largest program that is no longer than this."""
        return int(bits / self.occam / self.unit)

    def luck_bits(self, term: Term) -> float:
        """The logarithm of how many behaviours are as easy to reach as this program's."""
        solved = [part for part in subterms(term) if isinstance(part, Constant) and part.solved]
        digits = sum(value_bits(c.value, c.type) for c in solved)
        return self.occam * (DISTINCT_SHARE * self.unit * term.size + digits)


def constant_bits(constant: Constant) -> float:
    bits = value_bits(constant.value, constant.type) * (2 if constant.type in (TEXT, LIST) else 1)
    # The pool's constants are paid for by their size; the small charge only puts small ones first.
    return bits + math.log2(1 + bits) if constant.solved else 0.1 * bits


def value_bits(value: Value, type_: Type) -> float:
    return value_type(type_).bits(value)


def data_bits(outputs: Sequence[Value], type_: Type) -> float:
    """The shortest of a few ways to list the outputs that ignore the inputs."""
    each = [value_bits(output, type_) for output in outputs]
    counts = Counter(outputs)
    novel = sum(value_bits(output, type_) for output in counts)
    repeats = sum(count * math.log2(len(outputs) / count) for count in counts.values())
    ways = [sum(each), novel + repeats] if len(counts) > 1 else [sum(each)]
    if type_ == NUMBER and len(counts) > 1:
        ways.append(each[0] + (len(outputs) - 1) * value_bits(max(counts) - min(counts), NUMBER) + 1)
    return min(ways)


def _growth_bits(space: Space, horizon: int = 14) -> float:
    """Counts the programs of each size, by the coefficients of each nonterminal's generating function."""
    counts = {head: [0.0] * (horizon + 1) for head in space.leaves}
    for head, leaves in space.leaves.items():
        for leaf in leaves:
            counts[head][min(leaf.size, horizon)] += 1
    # For each list of operands, the counts of its tuples by total size.
    tuples: dict[tuple[str, ...], list[float]] = {(): [1.0] + [0.0] * horizon}
    for production in space.productions:
        for length in range(1, len(production.operands) + 1):
            tuples.setdefault(production.operands[:length], [0.0] * (horizon + 1))
    for size in range(1, horizon + 1):
        for production in space.productions:
            if size >= production.operator.cost:
                counts[production.head][size] += tuples[production.operands][size - production.operator.cost]
        for operands, row in tuples.items():
            if operands:
                before, last = tuples[operands[:-1]], counts[operands[-1]]
                row[size] = sum(before[size - k] * last[k] for k in range(1, size + 1))
    total = [sum(row[size] for row in counts.values()) for size in range(horizon + 1)]
    late, early = sum(total[-4:]), sum(total[-8:-4])
    return max(1.0, math.log2(late / early) / 4) if late and early else 1.0
