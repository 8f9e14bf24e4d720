"""What the user already knows: a guess to start from, or a form with constants and holes to fill."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from induct.driver.budget import Budget
from induct.errors import InputError, excerpt
from induct.language.terms import Constant, Term, Variable
from induct.laws.fitting import Law, fit
from induct.laws.formula import Apply, Input, Node, Number, Product, Sum, as_sum, free, map_numbers
from induct.laws.language import LawLanguage
from induct.laws.rewrites import loosened
from induct.laws.sample import Sample
from induct.laws.tape import Tape

_NAME = re.compile(r"`(?:[^`]|``)+`|(?<![\w.])[^\W\d²][^\W²]*+(?!\s*\()")
_STARTS_PER_CONSTANT = 150


def read_form(text: str, language: LawLanguage, columns: Mapping[str, Input]) -> Node:
    """Names that are not columns are constants to fit, and each ? is a hole. The rest is kept as written."""
    holes = itertools.count()
    text = re.sub(
        r"`(?:[^`]|``)+`|\?|\*\*|·|\bpi\b|\bln\b",
        lambda m: _standard(m[0], holes),
        text.rpartition("=")[2].strip(),
    )
    names = [name[1:-1].replace("``", "`") if name[0] == "`" else name for name in _NAME.findall(text)]
    names = [name for name in dict.fromkeys(names) if name != "π"]
    for name in names:
        if name not in columns and (
            near := [c for c in columns if len(c) > 2 and c.casefold() == name.casefold()]
        ):
            raise InputError(f"{excerpt(name)} would be a constant to fit; the column is {excerpt(near[0])}")

    def literally(term: Term) -> Node:
        if isinstance(term, Variable):
            if term.name in columns:
                return columns[term.name]
            return Sum([Product(free(1))]) if term.name[0] == "?" else Number(1.0, True, term.name)
        if isinstance(term, Constant):
            return Number(float(term.value))
        return Apply(term.operator, *map(literally, term.operands))

    return literally(language.grammar.syntax.parse(text, [Variable(name, i) for i, name in enumerate(names)]))


def _standard(sign: str, holes: Iterator[int]) -> str:
    return (
        f"`?{next(holes)}`" if sign == "?" else {"**": "^", "·": "*", "pi": "π", "ln": "log"}.get(sign, sign)
    )


def started(form: Node, sample: Sample, budget: Budget) -> list[Law]:
    """Its best few fits, from many starts on the scales of the data."""
    tape, chance = Tape(form, sample.columns), np.random.default_rng(budget.seed)
    sizes = [np.median(np.abs(column)) or np.float64(1) for column in sample.columns]
    height = float(np.median(np.abs(sample.y)) or 1)
    scales = [
        1,
        1,
        height,
        height,
        *(s for size in sizes for s in (size, 1 / size, height / size, size * size, size**-2)),
    ]
    laws: list[Law] = []
    for attempt in range(1 + _STARTS_PER_CONSTANT * len(tape.parameters)):
        count = len(tape.parameters)
        values = (
            chance.choice(scales, count)
            * chance.lognormal(0, 0.8, count)
            * chance.choice([1, 1, 1, -1], count)
        )
        if laws and attempt % 3 == 0:
            values = np.where(chance.random(count) < 0.35, values, laws[0].values)
        if law := fit(
            tape.with_values(values) if attempt else form, sample, 30, damping=10.0 ** chance.integers(-6, 2)
        ):
            laws = sorted([*laws, law], key=lambda law: law.data_bits)[:6]
        if laws and (laws[0].is_exact or budget.elapsed > budget.seconds / 2):
            break
    return [fit(law.formula, sample, 500, patient=True) or law for law in laws[:3]]


def as_guess(form: Node, language: LawLanguage, inputs: Sequence[Input]) -> list[Node]:
    """The fitted form as an ordinary formula, which may change in every part."""
    term = language.term(map_numbers(form, lambda number: number._replace(name="")))
    formula = as_sum(language.formula(term, inputs)) if term else None
    return [formula, loosened(formula)] if formula else []
