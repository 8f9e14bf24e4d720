"""Translates between a grammar's terms and formulas, and knows what the grammar can express."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial, reduce

import numpy as np

from induct.algebra.exact_constants import recognise
from induct.errors import GrammarError
from induct.language.floats import apply_floats
from induct.language.grammar import Grammar, Production, Space
from induct.language.operators import Function, Operator, Role
from induct.language.terms import Call, Constant, Term, Variable, subterms
from induct.language.types import NUMBER
from induct.laws.formula import ONE, Apply, Factor, Input, Node, Number, Product, Sum, as_sum, plays, scaled
from induct.laws.units import Dimensions

_ARITHMETIC = ("sum", "difference", "product", "quotient", "negation", "power", "pi")
_KNOTS = np.sinh(np.linspace(-9, 9, 4097))  # dense near zero, and reaching to ±4,000


class _UnwritableError(Exception):
    pass


class LawLanguage:
    """The formulas that a grammar and the units allow."""

    def __init__(
        self, grammar: Grammar, inputs: Sequence[Variable], dimensions: Dimensions | None = None
    ) -> None:
        self.grammar, self.dimensions = grammar, dimensions
        self.space = space = grammar.space(inputs, NUMBER)
        if obstacle := _obstacle(space):
            raise GrammarError(f"{grammar.name} cannot hold a law: {obstacle}")
        operators = list(dict.fromkeys(p.operator for p in space.productions))
        self.playing = {role: operator for role in space.roles if (operator := space.playing(role))}
        self.fixed_powers = {o.exponent: o for o in operators if o.exponent}
        self.functions = [o for o in operators if len(o.takes) == 1 and not _is_arithmetic(o)]
        self._has_extra_costs = any(
            not isinstance(a, Production) and a.cost > 1 for a in grammar.alternatives
        ) or any(o.cost > 1 for o in operators if _is_arithmetic(o))

    def has(self, *roles: Role) -> bool:
        return all(role in self.playing for role in roles)

    def extra_cost(self, formula: Node) -> int:
        """What the grammar charges beyond 1 for its arithmetic and its leaves. The prior counts its functions."""
        term = self.term(formula) if self._has_extra_costs else None
        return sum(
            (part.operator.cost - 1) * _is_arithmetic(part.operator)
            if isinstance(part, Call)
            else part.size - 1
            for part in (subterms(term) if term else ())
        )

    @cached_property
    def for_scans(self) -> dict[Operator, Operator]:
        """Each operator as the scans use it: dearer where fitting supplies it anyway, and quick on arrays."""

        def variant(operator: Operator) -> Operator:
            is_function, is_root = operator in self.functions, (operator.exponent or 1) < 1
            extra = 2 if operator.role == "power" else is_function or is_root
            if is_function and operator.calls_by_row:
                operator = replace(operator, floats=_interpolated(operator))
            return replace(operator, cost=operator.cost + extra)

        return {p.operator: variant(p.operator) for p in self.space.productions}

    def bank_space(self, costs: Sequence[int]) -> Space:
        """For enumerating over leaves of these costs. Signs and π are left to fitting."""
        alternatives = [
            replace(a, operator=self.for_scans.get(a.operator, a.operator))
            if isinstance(a, Production)
            else a
            for a in self.grammar.alternatives
            if not isinstance(a, Production) or a.operator.role not in ("negation", "pi")
        ]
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
        operator, parts = term.operator, [self.formula(operand, leaves) for operand in term.operands]
        sign = Number(-1.0 if operator.role in ("difference", "quotient", "negation") else 1.0)
        if operator.role in ("sum", "difference"):
            return Sum([scaled(parts[0]), scaled(parts[1], sign)])
        if operator.role in ("product", "quotient"):
            return Sum([Product(ONE, [(parts[0], ONE), (parts[1], sign)])])
        if operator.exponent or operator.role == "negation":
            return Sum([scaled(parts[0], sign, Number(operator.exponent or 1.0))])
        own = next((own for own, variant in self.for_scans.items() if variant is operator), operator)
        return as_sum(Apply(own, *map(as_sum, parts)))

    def term(self, formula: Node) -> Term | None:
        """The formula as the grammar writes it, or None where it cannot."""
        try:
            return self.space.admit(self._write(formula), self.space.start)
        except _UnwritableError:
            return None

    def _call(self, role: Role, *operands: Term) -> Term:
        if role not in self.playing:
            raise _UnwritableError
        return Call(self.playing[role], operands)

    def _product(self, factors: Sequence[Term]) -> Term:
        return reduce(lambda a, b: self._call("product", a, b), factors or [Constant(1)])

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
            subtracts = term.coefficient.value < 0 and self.has("difference")
            total = self._call(
                "difference" if subtracts else "sum", total, self._write_product(term, not subtracts)
            )
        return total

    def _write_apply(self, node: Apply) -> Term:
        operand = node.operands[0] if node.operands else None
        if (
            node.operator.role == "exponential"
            and self.has("power")
            and isinstance(operand, Sum)
            and len(operand.terms) == 1
        ):
            factors = operand.terms[0].factors
            for i, (base, exponent) in enumerate(factors):
                if plays(base, "logarithm") and exponent == ONE:
                    rest = Product(operand.terms[0].coefficient, factors[:i] + factors[i + 1 :])
                    return self._call("power", self._write(base.operands[0]), self._write(rest))
        return Call(node.operator, tuple(map(self._write, node.operands)))

    def _write_product(self, product: Product, signed: bool) -> Term:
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
            if self.has("negation"):
                above.insert(0, self._call("negation", first))
            else:
                above[:0] = [Constant(-first.value)] if isinstance(first, Constant) else [Constant(-1), first]
        top = self._product(above)
        return self._call("quotient", top, self._product(below)) if below else top

    def _write_number(self, number: Number) -> tuple[list[Term], list[Term]]:
        """The factors of its magnitude, above and below the line."""
        size, simple = abs(number.value), None if number.free else recognise(number.value)
        root = self.fixed_powers.get(0.5)
        if (
            simple is None
            or ((simple.bottom > 1 or simple.pi < 0) and not self.has("quotient"))
            or (simple.pi and not self.has("pi"))
            or (simple.root and not root)
        ):
            return [Constant(size if number.free or not size.is_integer() else int(size))], []
        sides: list[list[Term]] = []
        for whole, pi in ((simple.top, simple.pi), (simple.bottom, -simple.pi)):
            side: list[Term] = [Constant(whole)] * (whole > 1)
            side += self._write_power((Apply(self.playing["pi"]), Number(float(pi)))) if pi > 0 else []
            sides.append([Call(root, (self._product(side),))] if simple.root and root and side else side)
        return sides[0], sides[1]

    def _write_power(self, factor: Factor) -> list[Term]:
        base, exponent = self._write(factor[0]), factor[1]
        if exponent.free:
            return [self._call("power", base, Constant(exponent.value))]
        ratio = Fraction(exponent.value).limit_denominator(60)
        power, fixed = self.playing.get("power"), self.fixed_powers.get(float(ratio))
        if fixed and (not power or fixed.cost <= power.cost + (1 if ratio.denominator == 1 else 3)):
            return [Call(fixed, (base,))]
        whole, half = divmod(2 * ratio, 2)
        if ratio == 1 or (
            not power and ratio < 20 and (not half or (half == 1 and 0.5 in self.fixed_powers))
        ):
            return [base] * whole + ([Call(self.fixed_powers[0.5], (base,))] if half else [])
        top, bottom = Constant(ratio.numerator), Constant(ratio.denominator)
        if ratio.denominator > 1 and not self.has("quotient"):
            return [self._call("power", base, Constant(exponent.value))]
        return [
            self._call("power", base, top if ratio.denominator == 1 else self._call("quotient", top, bottom))
        ]


def _place(term: Product, total: Node) -> tuple[bool, float]:
    """Higher powers first and the constant last, except that 1 leads: x² + x + 5, but 1 + x."""
    leads = not term.factors and term.coefficient == ONE and len(as_sum(total).terms) == 2
    return not leads, -sum(abs(exponent.value) for _, exponent in term.factors)


def _interpolated(function: Operator) -> Function:
    """A scan only proposes, so it can do with a table of values. Fits call the function itself."""
    values = apply_floats(function, [_KNOTS])
    kept = np.isfinite(values) | (_KNOTS != 0)  # a gap at zero, as in sin(x)/x, must not widen
    return partial(np.interp, xp=_KNOTS[kept], fp=values[kept])


def _is_arithmetic(operator: Operator) -> bool:
    return operator.role in _ARITHMETIC or operator.exponent is not None


def _obstacle(space: Space) -> str | None:
    if other := next((head for head in space.leaves if space.types[head] != NUMBER), None):
        return f"its rule {other} gives {space.types[other]}, and a law has only numbers"
    patterns = (slot.pattern for slots in space.patterns.values() for slot in slots)
    if not any(pattern and pattern.fullmatch("1.25") for pattern in patterns):
        return "none of its constants is a pattern that takes decimals such as 1.25, so none can be fitted"
    leaves = (leaf for leaves in space.leaves.values() for leaf in leaves)
    if space.inputs and not any(isinstance(leaf, Variable) for leaf in leaves):
        return "none of its variables takes a column of the table"
    return None
