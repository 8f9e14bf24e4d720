"""Translates between a grammar's terms and formulas, and knows what the grammar can express."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from induct.algebra.exact_constants import recognise
from induct.errors import GrammarError, InputError, excerpt
from induct.language.grammar import Grammar, Production, Space
from induct.language.library import BUILT_IN
from induct.language.operators import Operator
from induct.language.terms import Call, Constant, Term, Variable
from induct.language.types import NUMBER
from induct.laws.formula import ONE, Apply, Factor, Input, Node, Number, Product, Sum, as_sum, scaled

_SIGNS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "power", "**": "power", "ln": "log"}
_EXPONENTS = {"square": 2.0, "cube": 3.0, "sqrt": 0.5}
_STRUCTURAL = {"add", "sub", "mul", "div", "neg", "pi", "power", *_EXPONENTS}


class LawLanguage:
    def __init__(
        self, grammar: Grammar, inputs: Sequence[Variable], allowed: Collection[str] | None = None
    ) -> None:
        if allowed is not None:
            grammar = _restricted(grammar, allowed)
        self.grammar = grammar
        self.space = grammar.space(inputs, NUMBER)
        if any(self.space.types[head] != NUMBER for head in self.space.leaves) or not any(
            self.space.patterns.values()
        ):
            raise GrammarError(
                f"{grammar.name} cannot hold a law: it must be all numbers, with a pattern for constants"
            )
        self.operators = {p.operator.name: p.operator for p in self.space.productions}
        self.functions = {
            n: o for n, o in self.operators.items() if n not in _STRUCTURAL and len(o.takes) == 1
        }

    def has(self, *names: str) -> bool:
        return all(name in self.operators for name in names)

    def bank_space(self, costs: Sequence[int]) -> Space:
        """For enumerating over leaves of these costs. What fitting supplies anyway is left out or made dear."""
        alternatives = []
        for alternative in self.grammar.alternatives:
            if isinstance(alternative, Production):
                operator = alternative.operator
                if operator.name in ("neg", "pi"):
                    continue
                extra = {"power": 2, "sqrt": 1, "exp": 1, "log": 1}.get(operator.name, 0) or (
                    operator.name in self.functions
                )
                alternative = replace(alternative, operator=replace(operator, cost=operator.cost + extra))
            alternatives.append(alternative)
        inputs = [Variable(f"x{i}", i) for i in range(len(costs))]
        space = Space(
            replace(self.grammar, alternatives=tuple(alternatives)), tuple(inputs), self.space.start, ()
        )
        for leaves in space.leaves.values():
            leaves[:] = [
                replace(
                    leaf, size=costs[leaf.index] if isinstance(leaf, Variable) else 1 + 2 * (leaf.value != 1)
                )
                for leaf in leaves
            ]
        return space

    def formula(self, term: Term, leaves: Sequence[Node]) -> Node:
        """Not yet in normal form."""
        if isinstance(term, Variable):
            return leaves[term.index]
        if isinstance(term, Constant):
            return as_sum(Number(float(term.value), term.solved))
        name, parts = term.operator.name, [self.formula(operand, leaves) for operand in term.operands]
        if name in ("add", "sub"):
            return Sum([scaled(parts[0]), scaled(parts[1], Number(1.0 if name == "add" else -1.0))])
        if name in ("mul", "div"):
            return Sum([Product(ONE, [(parts[0], ONE), (parts[1], Number(1.0 if name == "mul" else -1.0))])])
        if name in _EXPONENTS or name == "neg":
            return Sum(
                [scaled(parts[0], Number(-1.0 if name == "neg" else 1.0), Number(_EXPONENTS.get(name, 1.0)))]
            )
        return as_sum(Apply(self.operators[name], *map(as_sum, parts)))

    def term(self, formula: Node) -> Term | None:
        """The formula as the grammar writes it, or None where it cannot."""
        return self.space.admit(self._write(formula), self.space.start)

    def _call(self, name: str, *operands: Term) -> Term:
        return Call(self.operators.get(name) or BUILT_IN[name], operands)

    def _write(self, node: Node) -> Term:
        if isinstance(node, Input):
            return self.space.inputs[node.column]
        if isinstance(node, Apply):
            return self._write_apply(node)
        terms = sorted(as_sum(node).terms, key=lambda t: (t.coefficient.value < 0, _place(t, node)))
        if not terms:
            return Constant(0)
        total = self._write_product(terms[0], signed=True)
        for term in terms[1:]:
            total = self._call(
                "sub" if term.coefficient.value < 0 else "add", total, self._write_product(term)
            )
        return total

    def _write_apply(self, node: Apply) -> Term:
        operand = node.operands[0] if node.operands else None
        if (
            node.operator.name == "exp"
            and self.has("power")
            and isinstance(operand, Sum)
            and len(operand.terms) == 1
        ):
            factors = operand.terms[0].factors
            for i, (base, exponent) in enumerate(factors):
                if isinstance(base, Apply) and base.operator.name == "log" and exponent == ONE:
                    rest = Product(operand.terms[0].coefficient, factors[:i] + factors[i + 1 :])
                    return self._call("power", self._write(base.operands[0]), self._write(rest))
        return Call(node.operator, tuple(map(self._write, node.operands)))

    def _write_product(self, product: Product, signed: bool = False) -> Term:
        above, below = self._write_number(product.coefficient)
        for rising, side in ((True, above), (False, below)):
            factors = [(base, e) for base, e in product.factors if (e.value > 0) == rising]
            roots = [(base, ONE) for base, e in factors if abs(e.value) == 0.5 and not e.free]
            for base, exponent in factors:
                if len(roots) < 2 or abs(exponent.value) != 0.5 or exponent.free:
                    side += self._write_power((base, Number(abs(exponent.value), exponent.free)))
            if len(roots) > 1:
                side += self._write_power((Product(ONE, roots), Number(0.5)))
        if signed and product.coefficient.value < 0:
            first = above.pop(0) if above else Constant(1)
            if self.has("neg"):
                above.insert(0, self._call("neg", first))
            else:
                above[:0] = [Constant(-first.value)] if isinstance(first, Constant) else [Constant(-1), first]
        top, bottom = (
            reduce(lambda a, b: self._call("mul", a, b), side or [Constant(1)]) for side in (above, below)
        )
        return self._call("div", top, bottom) if below else top

    def _write_number(self, number: Number) -> tuple[list[Term], list[Term]]:
        """The factors of its magnitude, above and below the line."""
        size, simple = abs(number.value), None if number.free else recognise(number.value)
        needs = ["div"] * (simple is not None and (simple.bottom > 1 or simple.pi < 0))
        if simple is None or not self.has(*needs, *["pi"] * abs(simple.pi), *["sqrt"] * simple.root):
            return [Constant(size if number.free or not size.is_integer() else int(size))], []
        sides: list[list[Term]] = []
        for whole, pi in ((simple.top, simple.pi), (simple.bottom, -simple.pi)):
            side: list[Term] = [Constant(whole)] * (whole > 1)
            side += self._write_power((Apply(self.operators["pi"]), Number(float(pi)))) if pi > 0 else []
            sides.append(
                [self._call("sqrt", reduce(lambda a, b: self._call("mul", a, b), side))]
                if simple.root and side
                else side
            )
        return sides[0], sides[1]

    def _write_power(self, factor: Factor) -> list[Term]:
        base, exponent = self._write(factor[0]), factor[1]
        if exponent.free:
            return [self._call("power", base, Constant(exponent.value))]
        ratio = Fraction(exponent.value).limit_denominator(60)
        for name, value in _EXPONENTS.items():
            if ratio == value and self.has(name):
                return [self._call(name, base)]
        if ratio == 1 or (not self.has("power") and ratio.denominator <= 2 and ratio < 20):
            return [base] * int(ratio) + [self._call("sqrt", base)] * (ratio.denominator == 2)
        top, bottom = Constant(ratio.numerator), Constant(ratio.denominator)
        if ratio.denominator > 1 and not self.has("div"):
            return [self._call("power", base, Constant(exponent.value))]
        return [self._call("power", base, top if ratio.denominator == 1 else self._call("div", top, bottom))]


def _place(term: Product, total: Node) -> tuple[bool, float]:
    """Higher powers first and the constant last, except that 1 leads: x² + x + 5, but 1 + x."""
    leads = not term.factors and term.coefficient == ONE and len(as_sum(total).terms) == 2
    return not leads, -sum(abs(exponent.value) for _, exponent in term.factors)


def _restricted(grammar: Grammar, allowed: Collection[str]) -> Grammar:
    known: Mapping[str, Operator] = {
        a.operator.name: a.operator for a in grammar.alternatives if isinstance(a, Production)
    }
    names = {_SIGNS.get(name.lower(), name.lower()) for name in allowed}
    if unknown := sorted(names - known.keys()):
        raise InputError(
            f"{excerpt(unknown[0])} is not an operator of {grammar.name}; it has {', '.join(known)}"
        )
    # A sign and π are parts of constants, and a square is a power.
    names |= (
        {"neg", "pi"} | ({"square"} if "power" in names else set()) | ({"sub"} if "add" in names else set())
    )
    kept = tuple(a for a in grammar.alternatives if not isinstance(a, Production) or a.operator.name in names)
    return replace(grammar, alternatives=kept)
