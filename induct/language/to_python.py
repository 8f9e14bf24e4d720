"""Writes a program as a self-contained Python function."""

import ast
import builtins
import inspect
import keyword
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from fractions import Fraction

from induct.errors import InputError
from induct.language import python_helpers
from induct.language.domains import unproven
from induct.language.library.classes import argmax
from induct.language.terms import Call, Constant, Term, Variable, subterms, variables
from induct.language.to_numpy import numpy_lines
from induct.language.types import BOOL, NUMBER, TEXT, Value, thawed

_IMPORTS = {
    "itertools": "import itertools",
    "math": "import math",
    "re": "import re",
    "unicodedata": "import unicodedata",
    "np": "import numpy as np",
    "Fraction": "from fractions import Fraction",
    "reduce": "from functools import reduce",
    "accumulate": "from itertools import accumulate",
}
_HELPERS = {"argmax": argmax} | dict(inspect.getmembers(python_helpers, inspect.isfunction))


def to_python(
    term: Term, inputs: Sequence[Variable], name: str, in_floats: bool = False, docstring: str = ""
) -> str:
    used = variables(term)
    parameters = [v for v in inputs if not v.implied or v in used]

    def body(names: dict[Variable, str]) -> list[str]:
        return numpy_lines(term, names) if in_floats else [f"return {python_expression(term, names)}"]

    # A first draft shows which names the code needs for itself.
    taken = _names_in("\n".join(body(dict.fromkeys(parameters, "_")))) | {*_IMPORTS}
    [name] = identifiers([name], taken | {*_HELPERS} | _builtins_in(_source(python_helpers.exactly)))
    names = dict(zip(parameters, identifiers([v.name for v in parameters], taken | {name}), strict=True))
    options = {
        "lists": [names[v] for v in parameters if v.type not in (NUMBER, BOOL, TEXT) and not v.type.width],
        "unused": [names[v] for v in parameters if v not in used],
    }
    adapter = f"exactly({name}{''.join(f', {key}={chosen}' for key, chosen in options.items() if chosen)})"
    lines = [repr(docstring)] * bool(docstring) + body(names)
    return python_module(term, name, list(names.values()), lines, None if in_floats else adapter)


def python_module(
    term: Term, name: str, parameters: Sequence[str], lines: Sequence[str], adapter: str | None
) -> str:
    """The function with the imports and definitions that it needs. An adapter comes last, and replaces it."""
    # Parsing and unparsing only lays it out and drops the brackets that are not needed; nothing is run.
    function = ast.unparse(ast.parse("\n    ".join([f"def {name}({', '.join(parameters)}):", *lines])))
    operators = (part.operator for part in subterms(term) if isinstance(part, Call))
    own = {
        helper: None for o in operators for helper in o.helpers or ((o.function,) if o.python is None else ())
    }
    called = _names_in(function) - {*parameters, *(helper.__name__ for helper in own)}
    blocks = [*map(_source, [*(h for key, h in _HELPERS.items() if key in called), *own]), function]
    needed = _names_in("\n".join(blocks))
    imports = "\n".join(line for use, line in _IMPORTS.items() if use in needed)
    ending = [_source(python_helpers.exactly), f"{name} = {adapter}"] if adapter else []
    return "\n\n\n".join(filter(None, [imports, *blocks, *ending])) + "\n"


def identifiers(names: Sequence[str], taken: set[str]) -> list[str]:
    """Distinct Python names, as close to these as the language allows."""
    chosen: list[str] = []
    for name in names:
        letters = (c if f"_{c}".isidentifier() else " " for c in unicodedata.normalize("NFKC", name))
        name = "_".join("".join(letters).split()) or "x"
        name = name if name.isidentifier() else f"x_{name}"
        while keyword.iskeyword(name) or name in taken or name in chosen:
            name += "_"
        chosen.append(name)
    return chosen


def python_expression(
    term: Term, names: dict[Variable, str], bounds: Mapping[Variable, float] | None = None
) -> str:
    """In exact arithmetic. `bounds` has the least value of each input that is sure to be an integer."""
    if isinstance(term, Variable):
        return names[term] if term.index >= 0 else term.name
    if isinstance(term, Constant):
        return _literal(term.value)
    operator = term.operator
    operands = [
        f"{check or ''}({python_expression(operand, names, bounds)})"
        for operand, check in zip(term.operands, unproven(term, bounds or {}), strict=True)
    ]
    if operator.python is None:
        parameters = inspect.signature(operator.function).parameters.values()
        arguments = (
            "float" * (p.annotation in (float, "float")) + o
            for p, o in zip(parameters, operands, strict=True)
        )
        return f"{operator.function.__name__}({', '.join(arguments)})"
    template = operator.python
    if operator.binds and not any(
        isinstance(p, Variable) and p.index == -2 for p in subterms(term.operands[0])
    ):
        template = template.replace("i, x in enumerate({1})", "x in {1}")
    return template.format(*operands)


def _literal(value: Value) -> str:
    return repr(value if isinstance(value, Fraction) and value.denominator > 1 else thawed(value))


def _names_in(code: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(code)))
    return {n.id for n in nodes if isinstance(n, ast.Name)} | {n.arg for n in nodes if isinstance(n, ast.arg)}


def _builtins_in(code: str) -> set[str]:
    return _names_in(code) & vars(builtins).keys()


def _source(function: Value) -> str:
    """Without decorators and annotations, which would need imports of their own."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(inspect.unwrap(function)))).body[0]
    except OSError:
        raise InputError(
            f"Python has not kept the source of {function.__name__}; define it in a file"
        ) from None
    assert isinstance(definition, ast.FunctionDef)
    definition.decorator_list = []
    for node in ast.walk(definition):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(definition)
