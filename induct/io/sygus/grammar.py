"""Reads the grammar of a SyGuS task, and writes programs as its rules are written."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeGuard

from induct.errors import InputError, excerpt
from induct.io.sygus.s_expressions import SLOTS, Form, read_forms, slot
from induct.io.sygus.smt_terms import Vocabulary, bindings_in, is_binding, literal
from induct.language.grammar import Alternative, Grammar, Inputs, Literals, Production, without_pass_throughs
from induct.language.notations import to_smtlib
from induct.language.terms import Call, Constant, Term, Variable
from induct.language.types import BOOL, NUMBER, TEXT, Type, Value

_FREE_POOLS: dict[Type, tuple[Value, ...]] = {NUMBER: (0, 1, 2), BOOL: (False, True), TEXT: ("",)}
_ANY_CONSTANT = re.compile(r'".*"|[^./]*')
_WORD_RULES = "bvand bvor bvxor bvadd bvsub bvmul bvshl bvlshr bvashr bvudiv bvurem"


def default_rules(types: Sequence[Type], logic: str) -> Form:
    """For a function that comes without a grammar. The first type is that of its result."""
    has_numbers = not all(type_.width or type_ == BOOL for type_ in types)
    is_linear = re.search("L[IR]|DL", logic)
    rules: dict[Type, list[str]] = {type_: [] for type_ in (*types, *[NUMBER] * has_numbers, BOOL)}
    heads = {type_: {NUMBER: "I", BOOL: "B", TEXT: "S"}.get(type_, f"W{type_.width}") for type_ in rules}
    rules[BOOL].append("(Variable Bool) (not B) (and B B) (or B B)")
    for type_, head in heads.items():
        if type_ != BOOL:
            sort = to_smtlib.sort(type_)
            rules[type_].append(f"(Constant {sort}) (Variable {sort}) (ite B {head} {head})")
            rules[BOOL].append(f"(= {head} {head})")
        if type_.width:
            rules[type_] += [f"({name} {head} {head})" for name in _WORD_RULES.split()]
            rules[type_].append(f"(bvnot {head}) (bvneg {head})")
            rules[BOOL].append(f"(bvule {head} {head}) (bvsle {head} {head})")
    if has_numbers:
        product = "(* (Constant Int) I)" if is_linear else "(* I I)"
        rules[NUMBER].append(f"(+ I I) (- I I) {product} (div I (Constant Int)) (mod I (Constant Int))")
        rules[BOOL].append("(<= I I)")
    if TEXT in rules:
        rules[TEXT].append("(str.++ S S) (str.replace S S S) (str.substr S I I)")
        rules[NUMBER].append("(str.len S) (str.indexof S S I)")
        rules[BOOL].append("(str.contains S S)")
    return read_forms(" ".join(f"({heads[t]} {to_smtlib.sort(t)} ({' '.join(rules[t])}))" for t in rules))


class _Rule(NamedTuple):
    """The engine takes (+ S S S) as two sums and a defined name as its value; an answer may not."""

    term: Term  # its variables of negative index are holes, each named after its nonterminal
    text: str  # with a slot for each hole


class SygusSyntax:
    def __init__(
        self, vocabulary: Vocabulary, start: str, rules: dict[str, list[_Rule | Inputs | Literals]]
    ) -> None:
        self.vocabulary, self._start, self._rules = vocabulary, start, rules

    def parse(self, text: str, inputs: Sequence[Variable]) -> Term:
        forms = read_forms(text)
        if len(forms) != 1:
            raise InputError(f"{excerpt(text)} is not one term")
        return self.vocabulary.term(forms[0], {v.name: v for v in inputs})

    def spell(self, term: Term) -> str:
        """By the grammar's rules, or plainly where they do not derive it."""

        @cache
        def derive(part: Term, head: str) -> str | None:
            for rule in self._rules_of(head):
                holes: dict[Variable, Term] = {}
                if not isinstance(rule, _Rule):
                    if isinstance(part, Variable if isinstance(rule, Inputs) else Constant):
                        return to_smtlib.expression(part)
                elif _matches(rule.term, part, holes):
                    texts = {slot(~hole.index): derive(filling, hole.name) for hole, filling in holes.items()}
                    if all(texts.values()):
                        return "".join(texts.get(piece) or piece for piece in SLOTS.split(rule.text))
            return None

        return derive(term, self._start) or to_smtlib.expression(term)

    def _rules_of(self, head: str) -> Iterator[_Rule | Inputs | Literals]:
        reached = [head]
        for name in reached:
            for rule in self._rules[name]:
                if not (isinstance(rule, _Rule) and _is_hole(rule.term)):
                    yield rule
                elif rule.term.name not in reached:
                    reached.append(rule.term.name)


def _is_hole(term: Term) -> TypeGuard[Variable]:
    return isinstance(term, Variable) and term.index < 0


def _matches(pattern: Term, term: Term, holes: dict[Variable, Term]) -> bool:
    if _is_hole(pattern):
        holes[pattern] = term
        return pattern.type == term.type
    if isinstance(pattern, Call) and isinstance(term, Call):
        is_same = (pattern.operator.name, pattern.operator.takes) == (term.operator.name, term.operator.takes)
        return is_same and all(
            _matches(p, t, holes) for p, t in zip(pattern.operands, term.operands, strict=True)
        )
    return pattern == term


class GrammarReader:
    def __init__(self, vocabulary: Vocabulary, inputs: tuple[Variable, ...]) -> None:
        self._vocabulary, self._inputs = vocabulary, {v.name: v for v in inputs}
        self._types: dict[str, Type] = {}
        self._alternatives: list[Alternative] = []
        self._passes: dict[str, list[str]] = {}
        self._rules: dict[str, list[_Rule | Inputs | Literals]] = {}

    def read(self, parts: Sequence[Form | str], gives: Type, source: str, text: str) -> Grammar:
        """`parts` are the rules, which in version 2 follow a list of their names."""
        rules = parts[-1]
        if (
            len(parts) > 2
            or isinstance(rules, str)
            or not rules
            or not all(_is_rule_list(entry) for entry in rules)
        ):
            raise InputError("a grammar is a list of (name sort (rules...))")
        for name, sort, _ in rules:
            self._declare(name, self._vocabulary.sort(sort))
        start = self._start(parts, gives)
        # In version 1, a rule may be a let's variable. Where the rule derives its value too, it adds nothing.
        idle = {
            (b[-1], b[0]) for b in bindings_in(rules) if isinstance(b[-1], str) and b[0] not in self._inputs
        }
        for name, _, forms in rules:
            for form in forms:
                if not (isinstance(form, str) and (name, form) in idle):
                    self._read_rule(name, form)
        alternatives, merged = without_pass_throughs(self._alternatives, self._passes)
        types = {head: self._types[head] for head in merged.values()}
        syntax = SygusSyntax(self._vocabulary, start, self._rules)
        return Grammar(source, (merged[start],), types, tuple(alternatives), syntax, text, "sygus")

    def _start(self, parts: Sequence[Form | str], gives: Type) -> str:
        """Version 2 starts at the first nonterminal and version 1 at Start; the other serves where that cannot."""
        first = self._vocabulary.parameters(parts[0])[0].name if parts[1:] and parts[0] else parts[-1][0][0]
        for name in (first, "Start") if parts[1:] else ("Start", first):
            if self._types.get(name) == gives:
                return name
        raise InputError(f"the grammar starts at {excerpt(first)}, which must have rules of type {gives}")

    def _declare(self, name: str, type_: Type) -> str:
        self._types[name], self._passes[name] = type_, []
        self._rules[name] = []
        return name

    def _read_rule(self, head: str, form: Form | str) -> None:
        heads: list[str] = []
        shape = self._shape(form, heads, {})
        holes = {slot(i): Variable(name, ~i, self._types[name]) for i, name in enumerate(heads)}
        if holes and any(bindings_in(shape)):
            # A let may use one choice twice, which no production can say, so it is an operator.
            term: Term = self._vocabulary.abbreviate(shape, holes, self._inputs)
        else:
            term = self._vocabulary.term(shape, self._inputs | holes)
        if term.type != self._types[head]:
            raise InputError(
                f"{excerpt(str(form))} is of type {term.type}, but {head} is {self._types[head]}"
            )
        self._rules[head].append(_Rule(term, str(Form([shape]))[1:-1]))
        self._add(head, term)

    def _shape(self, form: Form | str, heads: list[str], bound: dict[str, str]) -> Form | str:
        """As an answer has it, with a slot for each choice. The nonterminals of those go to `heads`."""
        match form:
            case str() if form in bound:
                return bound[form]
            case str() if form in self._types:
                heads.append(form)
            case ["Constant" | "Variable" | "InputVariable" | "LocalVariable" as kind, sort]:
                heads.append(self._leaves(kind, self._vocabulary.sort(sort)))
            case ["!", annotated, *_]:
                return self._shape(annotated, heads, bound)
            case ["let", Form() as bindings, body] if all(map(is_binding, bindings)):
                names = {b[0]: self._unlike_inputs(b[0]) for b in bindings}
                shaped = [Form([names[b[0]], *b[1:-1], self._shape(b[-1], heads, bound)]) for b in bindings]
                return Form(["let", Form(shaped), self._shape(body, heads, bound | names)])
            case _ if constant := literal(form):
                written: Form | str = read_forms(to_smtlib.expression(constant))[0]
                return written
            case Form([function, *operands]) if function != "_":
                return Form([function, *(self._shape(operand, heads, bound) for operand in operands)])
            case _:
                return form
        return slot(len(heads) - 1)

    def _unlike_inputs(self, name: str) -> str:
        """A let's variable must not capture an input that a nonterminal in its body derives."""
        return self._unlike_inputs(f"{name}_") if name in self._inputs else name

    def _leaves(self, kind: str, type_: Type) -> str:
        head = f"({kind} {type_})"
        if head not in self._types:
            self._declare(head, type_)
            pool = _FREE_POOLS.get(type_, (0, 1))
            if kind != "LocalVariable":
                leaves = Literals(head, pool, _ANY_CONSTANT) if kind == "Constant" else Inputs(head)
                self._alternatives.append(leaves)
                self._rules[head].append(leaves)
        return head

    def _add(self, head: str, term: Term) -> None:
        if isinstance(term, Constant):
            self._alternatives.append(Literals(head, (term.value,)))
        elif isinstance(term, Call):
            self._alternatives.append(
                Production(head, term.operator, tuple(map(self._head_for, term.operands)))
            )
        elif _is_hole(term):
            self._passes[head].append(term.name)
        else:
            self._alternatives.append(Inputs(head, (term.name,)))

    def _head_for(self, term: Term) -> str:
        """An operand that is not a bare nonterminal gets one of its own."""
        if _is_hole(term):
            return term.name
        head = self._declare(f"({len(self._types)})", term.type)
        self._add(head, term)
        return head


def _is_rule_list(entry: Form | str) -> bool:
    return (
        isinstance(entry, Form)
        and len(entry) == 3
        and isinstance(entry[0], str)
        and isinstance(entry[2], Form)
    )
