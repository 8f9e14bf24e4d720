"""Reads a programming-by-example task in SyGuS, version 1 or 2."""

import re
from collections.abc import Iterator
from dataclasses import replace

from induct.errors import InputError, UndefinedError, excerpt
from induct.language.grammar import Alternative, Grammar, Inputs, Literals, Production, without_pass_throughs
from induct.language.terms import Call, Constant, Term, Variable, evaluate
from induct.language.types import BOOL, NUMBER, TEXT, Type, Value
from induct.problem import Example, Problem, refuse_contradictions
from induct.readers.s_expressions import Form, read_forms
from induct.readers.smt_terms import Vocabulary

_IGNORED = {"set-logic", "set-option", "set-options", "set-info", "set-feature", "declare-var", "check-synth"}
_FREE_POOLS: dict[Type, tuple[Value, ...]] = {NUMBER: (0, 1, 2), BOOL: (False, True), TEXT: ("",)}

# For a function that comes without a grammar.
_DEFAULT_RULES = {
    NUMBER: "(Constant Int) (Variable Int) (+ I I) (- I I) (* I I) (ite B I I)",
    BOOL: "(Variable Bool) (not B) (and B B) (or B B) (<= I I) (= I I)",
    TEXT: "(Constant String) (Variable String) (str.++ S S) (str.replace S S S) (str.substr S I I) (ite B S S)",
}


def looks_like_sygus(text: str) -> bool:
    return re.search(r"\(\s*(?:synth-fun|set-logic)\s", text) is not None


def read_sygus(text: str, source: str) -> Problem:
    problem = read_declarations(text, source)
    if not problem.examples:
        raise InputError("there is no constraint")
    return problem


def read_declarations(text: str, source: str) -> Problem:
    """The task, which need have no constraints."""
    vocabulary, problem, examples = Vocabulary(), None, []
    declarations: list[str] = []
    for command in read_forms(text):
        if isinstance(command, str):
            raise InputError(f"{excerpt(command)} stands outside any command")
        if command[:1] != ["constraint"]:
            declarations.append(str(command))
        try:
            match command:
                case ["constraint", claim] if problem:
                    for inputs, output in _examples(claim, problem, vocabulary):
                        examples.append(Example(inputs, output, f"line {command.line}"))
                case ["define-fun", str(name), parameters, sort, body]:
                    vocabulary.define(name, vocabulary.parameters(parameters), vocabulary.sort(sort), body)
                case ["define-sort", str(name), *_, sort]:
                    vocabulary.sorts[name] = vocabulary.sort(sort)
                case ["synth-fun", *_] if problem:
                    raise InputError("only one function can be synthesised at a time")
                case ["synth-fun", str(name), parameters, sort, *rules]:
                    variables, gives = vocabulary.parameters(parameters), vocabulary.sort(sort)
                    if not variables:
                        raise InputError("the function must have a parameter")
                    grammar = _GrammarReader(vocabulary, variables).read(
                        rules[-1] if rules else None, gives, source, "\n".join(declarations)
                    )
                    problem = Problem(
                        variables, gives, (), grammar=grammar, name=name, is_specification=True, is_sygus=True
                    )
                case [str(name), *_] if name in _IGNORED:
                    pass
                case _:
                    raise InputError(
                        f"the command {excerpt(str(command))} is malformed, misplaced or not supported"
                    )
        except InputError as error:
            raise InputError(f"line {command.line}: {error}") from None
    if problem is None:
        raise InputError("there is no synth-fun")
    refuse_contradictions(examples)
    return replace(problem, examples=tuple({example.inputs: example for example in examples}.values()))


def _examples(
    claim: Form | str, problem: Problem, vocabulary: Vocabulary
) -> Iterator[tuple[tuple[Value, ...], Value]]:
    arguments: list[Form | str]
    output: Form | str
    match claim:
        case ["and", *claims]:
            for part in claims:
                yield from _examples(part, problem, vocabulary)
            return
        case ["=", [problem.name, *arguments], output] | ["=", output, [problem.name, *arguments]]:
            pass
        case [problem.name, *arguments]:
            output = "true"
        case ["not", [problem.name, *arguments]]:
            output = "false"
        case _:
            arguments, output = [], "?"
    try:
        terms = [vocabulary.term(form, {}) for form in (*arguments, output)]
        *inputs, value = (evaluate(term, ()) for term in terms)
    except (InputError, UndefinedError):
        wanted = f"(= ({problem.name} constants...) constant)"
        raise InputError(
            f"{excerpt(str(claim))} is not an example; induct takes only constraints like {wanted}"
        ) from None
    if [term.type for term in terms] != [*(v.type for v in problem.inputs), problem.output]:
        raise InputError(
            f"{excerpt(str(claim))} does not have the sorts that {problem.name} was declared with"
        )
    yield tuple(inputs), value


class _GrammarReader:
    def __init__(self, vocabulary: Vocabulary, inputs: tuple[Variable, ...]) -> None:
        self.vocabulary, self.inputs = vocabulary, inputs
        self.types: dict[str, Type] = {}
        self.alternatives: list[Alternative] = []
        self.passes: dict[str, list[str]] = {}

    def read(self, rules: Form | str | None, gives: Type, source: str, text: str) -> Grammar:
        rules = self._default_rules(gives) if rules is None else rules
        if (
            isinstance(rules, str)
            or not rules
            or not all(isinstance(r, Form) and len(r) == 3 and isinstance(r[2], Form) for r in rules)
        ):
            raise InputError("a grammar is a list of (name sort (rules...))")
        for name, sort, _ in rules:
            self._declare(str(name), self.vocabulary.sort(sort))
        holes = {name: Variable(name, -1, type_) for name, type_ in self.types.items()}
        scope = {v.name: v for v in self.inputs} | holes
        for name, _, forms in rules:
            for form in forms:
                self._read_alternative(str(name), form, scope)
        alternatives, merged = without_pass_throughs(self.alternatives, self.passes)
        start = merged["Start" if "Start" in holes else next(iter(holes))]
        return Grammar(
            source,
            (start,),
            {h: self.types[h] for h in merged.values()},
            tuple(alternatives),
            self.vocabulary,
            text,
        )

    def _default_rules(self, gives: Type) -> Form:
        types = dict.fromkeys([gives, *(v.type for v in self.inputs), NUMBER, BOOL])
        if any(type_.width for type_ in types):
            raise InputError("a function over bit-vectors needs a grammar")
        heads = {NUMBER: "I Int", BOOL: "B Bool", TEXT: "S String"}
        rules = dict(_DEFAULT_RULES)
        if TEXT in types:
            rules[NUMBER] += " (str.len S) (str.indexof S S I)"
            rules[BOOL] += " (str.contains S S)"
        return read_forms(" ".join(f"({heads[type_]} ({rules[type_]}))" for type_ in types))

    def _declare(self, name: str, type_: Type) -> None:
        self.types[name], self.passes[name] = type_, []

    def _read_alternative(self, head: str, form: Form | str, scope: dict[str, Variable]) -> None:
        match form:
            case ["Constant", _]:
                pool = _FREE_POOLS.get(self.types[head], (0, 1))
                self.alternatives.append(Literals(head, pool, re.compile(r'".*"|[^./]*')))
            case ["Variable" | "InputVariable", _]:
                self.alternatives.append(Inputs(head))
            case ["LocalVariable", _]:
                pass
            case _:
                term = self.vocabulary.term(form, scope)
                if term.type != self.types[head]:
                    raise InputError(
                        f"{excerpt(str(form))} is of type {term.type}, but {head} is {self.types[head]}"
                    )
                self._add(head, term)

    def _add(self, head: str, term: Term) -> None:
        if isinstance(term, Constant):
            self.alternatives.append(Literals(head, (term.value,)))
        elif isinstance(term, Call):
            self.alternatives.append(
                Production(head, term.operator, tuple(map(self._head_for, term.operands)))
            )
        elif term.index < 0:
            self.passes[head].append(term.name)
        else:
            self.alternatives.append(Inputs(head, (term.name,)))

    def _head_for(self, term: Term) -> str:
        """An operand that is not a bare nonterminal gets one of its own."""
        if isinstance(term, Variable) and term.index < 0:
            return term.name
        head = f"({len(self.types)})"
        self._declare(head, term.type)
        self._add(head, term)
        return head
