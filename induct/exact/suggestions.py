"""The constants that the examples themselves suggest, and the space that has them."""

import difflib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from induct.errors import GrammarError
from induct.language import catalog
from induct.language.catalog import GrammarLike
from induct.language.grammar import Grammar, Production, Space
from induct.language.library import is_built_in
from induct.language.terms import Constant
from induct.language.types import BOOL, LABEL, LIST, NUMBER, TEXT, Value, type_of
from induct.problem import Example, Problem

_MOST_EXAMPLES = 30
_MOST_THRESHOLDS = 100
_MOST_TEXTS = 14
_LONGEST = 400


def space_for(problem: Problem, given: GrammarLike | None) -> tuple[Problem, Space]:
    """The problem in the terms of the grammar, and its space with the suggested constants."""
    language = catalog.grammar(given or problem.grammar)
    problem = problem.suited_to(language) if given else problem
    constants = _suggested(problem) if language.takes_any_constant else []
    if only_compares(language):
        constants += thresholds([value for e in problem.examples[:_MOST_THRESHOLDS] for value in e.inputs])
    space = language.space(problem.inputs, problem.output, constants)
    rows = [*(example.inputs for example in problem.examples), *problem.queries]
    space.fractional = frozenset(i for row in rows for i, value in enumerate(row) if type(value) is Fraction)
    # What a user's function of floats gives is read as the examples' floats are.
    stock = [p.operator for p in space.productions if is_built_in(p.operator)]
    if inexact := [operator.name for operator in stock if not operator.is_exact]:
        raise GrammarError(f"{language.name} has {inexact[0]}, which is not exact; measured data go to fit")
    return problem, space


def only_compares(grammar: Grammar) -> bool:
    """Whether it has numbers and computes none, so that a constant can be nothing but a threshold."""
    operators = [a.operator for a in grammar.alternatives if isinstance(a, Production)]
    return any(NUMBER in o.takes for o in operators) and all(o.gives in (BOOL, LABEL) for o in operators)


def thresholds(values: Iterable[Value]) -> list[Constant]:
    """Any other threshold parts these values as one of them does."""
    numbers = sorted({value for value in values if type_of(value) == NUMBER}) or [0]
    return [Constant(number, solved=True) for number in (*numbers, numbers[0] - 1, numbers[-1] + 1)]


def _suggested(problem: Problem) -> list[Constant]:
    examples = problem.examples[:_MOST_EXAMPLES]
    constants = []
    if TEXT in (problem.output, *(v.type for v in problem.inputs)):
        counts = Counter(
            text for example in examples for text in dict.fromkeys(_texts(example, len(examples) > 1))
        )
        # A word that only one of several examples shows is that example's data.
        shared = [
            text
            for text, count in counts.most_common()
            if count > (len(examples) > 1) or not any(map(str.isalnum, text))
        ]
        constants += [
            Constant(text, TEXT, solved=any(map(str.isalnum, text))) for text in shared[:_MOST_TEXTS]
        ]
    if problem.output in (LIST, TEXT) and len(examples) > 1:
        outputs = [example.output for example in examples]
        for end in {os.path.commonprefix(outputs), os.path.commonprefix([o[::-1] for o in outputs])[::-1]}:
            constants += [Constant(end, problem.output, 2, solved=True)] if end else []
    if problem.output == LIST:
        constants += [Constant(number, NUMBER, solved=True) for number in _strangers(examples)]
    return sorted(constants, key=lambda constant: (constant.size, str(constant.value)))


def _texts(example: Example, with_edits: bool) -> Iterator[str]:
    inputs = [value[:_LONGEST] for value in example.inputs if isinstance(value, str)]
    output = example.output[:_LONGEST] if isinstance(example.output, str) else ""
    for text in (*inputs, output):
        yield from re.findall(r"[\W_]", text)
        yield from re.findall(r"[\W_]{2,4}", text)
    copied = [False] * len(output)
    for text in inputs:
        for match in re.finditer(r"[^\W_]+", output):
            if match[0].casefold() in text.casefold():
                copied[match.start() : match.end()] = [True] * len(match[0])
        for change, i, j, k, m in difflib.SequenceMatcher(None, text, output, autojunk=False).get_opcodes():
            if change == "equal" and j - i > 2:
                copied[k:m] = [True] * (m - k)
            elif change != "equal" and output and with_edits:
                yield from filter(None, [text[i:j], output[k:m]])
    yield from filter(
        None, "".join("\0" if is_copy else c for c, is_copy in zip(output, copied, strict=True)).split("\0")
    )
    if not isinstance(example.output, str):
        yield from (word for text in inputs for word in re.findall(r"\w+", text))


def _strangers(examples: Sequence[Example]) -> list[Value]:
    """Numbers that several outputs have though their inputs do not."""
    counts: Counter[Value] = Counter()
    for example in examples:
        given = {
            item for value in example.inputs for item in (value if isinstance(value, tuple) else [value])
        }
        counts.update(item for item in set(example.output) - given if type(item) is int)
    return sorted(number for number, count in counts.most_common(4) if count > max(1, len(examples) / 4))
