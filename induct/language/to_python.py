"""Writes a program as a self-contained Python function."""

import ast
import inspect
import keyword
import re
import textwrap
import unicodedata
from collections.abc import Sequence
from fractions import Fraction

from induct.errors import InputError
from induct.language.terms import Call, Constant, Term, Variable, subterms, variables
from induct.language.types import Value, thawed

_IMPORTS = {
    "itertools.": "import itertools",
    "math.": "import math",
    "re.": "import re",
    "unicodedata.": "import unicodedata",
    "np.": "import numpy as np",
    "Fraction(": "from fractions import Fraction",
    "reduce(": "from functools import reduce",
    "accumulate(": "from itertools import accumulate",
}
_TAKEN = {"itertools", "unicodedata", "math", "re", "np", "Fraction", "reduce", "accumulate"}


def to_python(term: Term, inputs: Sequence[Variable], name: str, in_floats: bool = False) -> str:
    operators = {part.operator for part in subterms(term) if isinstance(part, Call)}
    templates = " ".join(o.python or f"{o.function.__name__}(" for o in operators)
    taken = {
        *_TAKEN,
        name,
        *re.findall(r"(\w+)\(", templates),
        *(("x", "i", "v", "acc") if re.search("for|lambda", templates) else ()),
    }
    used = variables(term)
    parameters = [v for v in inputs if not v.implied or v in used]
    names = identifiers([v.name for v in parameters], taken)
    body = python_expression(term, dict(zip(parameters, names, strict=True)), in_floats)
    return with_helpers(term, f"def {name}({', '.join(names)}):\n    return {body}")


def with_helpers(term: Term, function: str) -> str:
    """The function, after the imports and the definitions that the term needs."""
    operators = (part.operator for part in subterms(term) if isinstance(part, Call))
    helpers = {
        helper: None for o in operators for helper in o.helpers or ((o.function,) if o.python is None else ())
    }
    # Parsing and unparsing only drops the brackets that are not needed; nothing is run.
    code = "\n\n\n".join([*map(_source, helpers), ast.unparse(ast.parse(function))])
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
        return names[term] if term.index >= 0 else term.name
    if isinstance(term, Constant):
        return _literal(term.value)
    operands = [f"({python_expression(operand, names, in_floats)})" for operand in term.operands]
    if term.operator.python is None:
        return f"{term.operator.function.__name__}({', '.join(operands)})"
    template = (in_floats and term.operator.numpy) or term.operator.python
    if term.operator.binds and not any(
        isinstance(p, Variable) and p.index == -2 for p in subterms(term.operands[0])
    ):
        template = template.replace("i, x in enumerate({1})", "x in {1}")
    return template.format(*operands)


def _literal(value: Value) -> str:
    return repr(value if isinstance(value, Fraction) and value.denominator > 1 else thawed(value))


def _source(function: Value) -> str:
    """Without decorators and annotations, which would need imports of their own."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(inspect.unwrap(function)))).body[0]
    except OSError:
        raise InputError(
            f"Python has not kept the source of {function.__name__}; define it in a file"
        ) from None
    assert isinstance(definition, ast.FunctionDef)
    definition.decorator_list, definition.returns = [], None
    for argument in definition.args.args:
        argument.annotation = None
    return ast.unparse(definition)
