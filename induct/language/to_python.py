"""Writes a program as a self-contained Python function."""

import ast
import inspect
import keyword
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from induct.language.terms import Call, Constant, Term, Variable, subterms, variables
from induct.language.types import Value, thawed

_IMPORTS = {
    "math.": "import math",
    "re.": "import re",
    "np.": "import numpy as np",
    "Fraction(": "from fractions import Fraction",
    "reduce(": "from functools import reduce",
    "accumulate(": "from itertools import accumulate",
}
_TAKEN = {"math", "re", "np", "Fraction", "reduce", "accumulate"}


def to_python(term: Term, inputs: Sequence[Variable], name: str, in_floats: bool = False) -> str:
    operators = {part.operator.name: part.operator for part in subterms(term) if isinstance(part, Call)}
    helpers = [_source(operator.function) for operator in operators.values() if operator.python is None]
    templates = " ".join(o.python or f"{o.function.__name__}(" for o in operators.values())
    used = variables(term)
    parameters = [v for v in inputs if not v.implied or v in used]
    names = identifiers([v.name for v in parameters], {*_TAKEN, name, *re.findall(r"(\w+)\(", templates)})
    body = python_expression(term, dict(zip(parameters, names, strict=True)), in_floats)
    # Parsing and unparsing only drops the brackets that are not needed; nothing is run.
    function = f"def {name}({', '.join(names)}):\n    return {ast.unparse(ast.parse(body))}"
    code = "\n\n\n".join([*helpers, function])
    imports = "\n".join(line for use, line in _IMPORTS.items() if re.search(rf"\b{re.escape(use)}", code))
    return (f"{imports}\n\n\n" if imports else "") + code + "\n"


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


def python_expression(term: Term, names: dict[Variable, str], in_floats: bool = False) -> str:
    if isinstance(term, Variable):
        return names[term]
    if isinstance(term, Constant):
        return _literal(term.value)
    operands = [f"({python_expression(operand, names, in_floats)})" for operand in term.operands]
    if term.operator.python is None:
        return f"{term.operator.function.__name__}({', '.join(operands)})"
    return ((in_floats and term.operator.numpy) or term.operator.python).format(*operands)


def _literal(value: Value) -> str:
    return repr(value if isinstance(value, Fraction) and value.denominator > 1 else thawed(value))


def _source(function: Value) -> str:
    """Without decorators and annotations, which would need imports of their own."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(inspect.unwrap(function)))).body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.decorator_list, definition.returns = [], None
    for argument in definition.args.args:
        argument.annotation = None
    return ast.unparse(definition)
