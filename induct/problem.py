"""What an exact search is asked: examples, queries, and the names and types of the inputs."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from induct.errors import InputError, excerpt, shortened
from induct.language.grammar import Grammar
from induct.language.terms import Constant, Term, Variable, value_or_none
from induct.language.types import BOOL, FLAGS, LIST, NUMBER, TEXT, Type, Value, frozen, type_of
from induct.language.values import literal_text
from induct.language.values.collections import cells, is_nested

MOST_INPUTS = 64
Row = tuple[Value, ...]


class Example(NamedTuple):
    inputs: Row
    output: Value
    place: str  # such as "line 3", for messages


@dataclass(frozen=True)
class Earlier:
    """Stands in a query's inputs for the answer to another query."""

    query: int


@dataclass(frozen=True)
class Problem:
    inputs: tuple[Variable, ...]
    output: Type
    examples: tuple[Example, ...]
    queries: tuple[Row, ...] = ()
    grammar: Grammar | str = "arithmetic"  # used unless the caller gives another
    name: str = "f"
    is_specification: bool = False  # any program that fits is wanted, however long
    is_riddle: bool = False  # someone made it up, so every operand is likely to matter
    questions: tuple[str, ...] = ()  # the queries as they were typed
    notes: tuple[str, ...] = ()
    is_sygus: bool = False
    gives_tuples: bool = False
    has_default_names: bool = False
    constants: tuple[Constant, ...] | None = (
        None  # those that its reader suggests, in place of the usual ones
    )
    holes: tuple[
        Example, ...
    ] = ()  # each has None for an operand that is asked for, and its text as its place

    @property
    def known_queries(self) -> list[Row]:
        """With None for each input that waits on another answer."""
        return [tuple(None if isinstance(v, Earlier) else v for v in query) for query in self.queries]

    def asking(self, queries: Sequence[Row]) -> "Problem":
        questions = tuple(
            f"f({', '.join('?' if v is None else _shown(v) for v in query)})" for query in queries
        )
        return replace(self, queries=tuple(queries), questions=questions)

    def answers(self, term: Term, queries: Sequence[Row] | None = None) -> tuple[Value, ...]:
        answers: list[Value] = []
        for query in self.queries if queries is None else queries:
            inputs = [answers[v.query] if isinstance(v, Earlier) else v for v in query]
            answers.append(value_or_none(term, inputs))
        return tuple(answers)

    @property
    def next_implied(self) -> Row:
        """In a puzzle, `previous` and `line` for a line after the examples."""
        is_puzzle = any(v.implied for v in self.inputs)
        return (self.examples[-1].output, len(self.examples) + 1) if is_puzzle else ()

    @property
    def values(self) -> Iterable[Value]:
        return itertools.chain(*((*e.inputs, e.output) for e in self.examples), *self.queries)

    @property
    def is_nested(self) -> bool:
        return any(map(is_nested, self.values))

    @property
    def longest_value(self) -> int:
        """Of the texts and lists that are worth exploring."""
        flat = ([*cells(value), *value] if is_nested(value) else value for value in self.values)
        return 32 + 3 * max((len(value) for value in flat if type(value) in (str, tuple, list)), default=0)

    @property
    def is_whole_truth_table(self) -> bool:
        distinct = {example.inputs for example in self.examples}
        return all(v.type == BOOL for v in self.inputs) and len(distinct) == 2 ** len(self.inputs)

    def suited_to(self, grammar: Grammar) -> "Problem":
        return self._typed_as_in(grammar)._named_as_in(grammar)

    def _typed_as_in(self, grammar: Grammar) -> "Problem":
        """A grammar of truth values or words takes whole numbers as those."""
        type_ = grammar.types[grammar.starts[0]]
        if NUMBER in grammar.types.values() or not (type_.width or type_ == BOOL) or self.output != NUMBER:
            return self
        inputs = tuple(replace(v, type=type_) for v in self.inputs if not v.implied)

        def converted(values: Row, place: str) -> Row:
            for value in values:
                if type(value) is not int or not 0 <= value < 2 ** (type_.width or 1):
                    raise InputError(f"{place}: {_shown(value)} is not a {type_}")
            return values if type_.width else tuple(map(bool, values))

        examples = (
            Example(converted(e.inputs[: len(inputs)], e.place), converted((e.output,), e.place)[0], e.place)
            for e in self.examples
        )
        queries = (converted(query[: len(inputs)], f"query {n}") for n, query in enumerate(self.queries, 1))
        return replace(
            self, inputs=inputs, output=type_, examples=tuple(examples), queries=tuple(queries),
            is_specification=type_ == BOOL, is_riddle=False,
        )  # fmt: skip

    def _named_as_in(self, grammar: Grammar) -> "Problem":
        """With the input names that a grammar insists on, if it does."""
        typed = [v for v in self.inputs if not v.implied]
        names = [
            name for name in grammar.input_names if not any(v.implied and v.name == name for v in self.inputs)
        ]
        own = [v.name for v in typed]
        is_in_order = not self.has_default_names or own == [name for name in names if name in own]
        if not names or (set(own) <= set(names) and is_in_order):
            return self
        if len(names) < len(typed):
            raise InputError(
                f"the examples have {len(typed)} inputs, but {grammar.name} has only {', '.join(names)}"
            )
        renamed = [replace(v, name=name) for v, name in zip(typed, names, strict=False)]
        return replace(self, inputs=(*renamed, *self.inputs[len(typed) :]))


def from_pairs(pairs: Iterable[Value], queries: Iterable[Value] = (), names: Sequence[str] = ()) -> Problem:
    """A tuple input is several arguments; anything else is one."""
    examples, gives_tuples = [], False
    for number, pair in enumerate(pairs.items() if isinstance(pairs, dict) else pairs, 1):
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"example {number} is not an (input, output) pair: {excerpt(pair)}")
        place = f"example {number}"
        examples.append(Example(as_row(pair[0], place), _frozen_at(pair[1], place), place))
        gives_tuples = type(pair[1]) is tuple
    problem = from_examples(
        examples, [as_row(query, f"query {n}") for n, query in enumerate(queries, 1)], names
    )
    return replace(problem, gives_tuples=gives_tuples)


def from_examples(
    examples: Sequence[Example], queries: Sequence[Row] = (), names: Sequence[str] = ()
) -> Problem:
    if not examples:
        raise InputError("there are no examples")
    first = examples[0]
    if not 0 < len(first.inputs) <= MOST_INPUTS:
        raise InputError(f"{first.place} has {len(first.inputs)} inputs; 1 to {MOST_INPUTS} are allowed")
    types, output = tuple(map(type_of, first.inputs)), type_of(first.output)
    asked = (Example(query, first.output, f"query {n}") for n, query in enumerate(queries, 1))
    for example in (*examples, *asked):
        if example.output is None or None in example.inputs:
            raise InputError(f"{example.place} has a missing value")
        if (found := (tuple(map(type_of, example.inputs)), type_of(example.output))) != (types, output):
            raise InputError(
                f"{example.place} is {_signature(*found)}, but {first.place} is {_signature(types, output)}"
            )
    refuse_contradictions(examples)
    has_default_names, names = not names, names or default_names(types, output)
    if not len(set(names)) == len(names) == len(types):
        raise InputError(f"the examples have {len(types)} inputs, which need as many different names")
    inputs = tuple(Variable(name, i, type_) for i, (name, type_) in enumerate(zip(names, types, strict=True)))
    if output == LIST and {type(item) for example in examples for item in example.output} == {bool}:
        output = FLAGS
    grammar = default_grammar(examples, {*types, output})
    problem = Problem(inputs, output, tuple(examples), grammar=grammar, has_default_names=has_default_names)
    return replace(problem, is_specification=grammar == "boolean").asking(queries)


def refuse_contradictions(examples: Sequence[Example]) -> None:
    seen: dict[Row, Example] = {}
    for example in examples:
        if (earlier := seen.setdefault(example.inputs, example)).output != example.output:
            inputs = ", ".join(map(_shown, example.inputs))
            raise InputError(
                f"{earlier.place} and {example.place} contradict each other: "
                f"({inputs}) gives both {_shown(earlier.output)} and {_shown(example.output)}"
            )


def _shown(value: Value) -> str:
    return shortened(literal_text(value), 60)


def as_row(given: Value, place: str) -> Row:
    """A tuple is several arguments; anything else is one."""
    return tuple(_frozen_at(value, place) for value in (given if type(given) is tuple else (given,)))


def _frozen_at(value: Value, place: str) -> Value:
    try:
        return frozen(value)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    except RecursionError:
        raise InputError(f"{place} is nested too deeply") from None


def _signature(types: Sequence[Type], output: Type) -> str:
    return f"({', '.join(map(str, types))}) -> {output}"


def default_names(types: Sequence[Type], output: Type) -> list[str]:
    if len(types) > 4:
        return [f"x{i + 1}" for i in range(len(types))]
    letters = {TEXT: "stuv", BOOL: "pqrs", LIST: ["xs", "ys", "zs", "ws"]}
    if {TEXT, LIST} & {*types, output}:
        letters[NUMBER] = "nkmj"  # x is the item of a loop there
    return [letters.get(type_, "xyzw")[types[:i].count(type_)] for i, type_ in enumerate(types)]


def default_grammar(examples: Sequence[Example], types: set[Type]) -> str:
    values = [value for example in examples for value in (*example.inputs, example.output)]
    if any(map(is_nested, values)):
        return "nested"
    if TEXT in types or any(type(value) is tuple and str in map(type, value) for value in values):
        return "strings"
    if types <= {BOOL}:
        return "boolean"
    return "arithmetic" if types <= {NUMBER} else "lists"
