"""Fixes free numbers at simple values, or at zero, where that shortens the description."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from induct.algebra.exact_constants import nearest_simple
from induct.laws.fitting import Law, fit
from induct.laws.formula import Node, Number, Product, free, scaled
from induct.laws.normal_form import normal
from induct.laws.prior import EXPONENTS, coefficient_bits, exponent_bits, formula_bits
from induct.laws.rewrites import removals, shortest
from induct.laws.sample import Sample
from induct.laws.tape import Parameter

_BITS_PER_SQUARED_DEVIATION = 0.5 / math.log(2)
_EXPONENTS = np.array([value for value in EXPONENTS if value])
_EXPONENT_BITS = np.array([exponent_bits(Number(value)) for value in _EXPONENTS])


def tidied(law: Law, sample: Sample, check: Callable[[], None] = lambda: None) -> Law:
    for _ in range(8):
        check()
        better = next((new for new in _neighbours(law, sample) if new and new.bits < law.bits - 0.01), None)
        if better is None:
            break
        law = better
    return law


def _neighbours(law: Law, sample: Sample) -> Iterator[Law | None]:
    """Every promising change at once; failing that the first half of them, and so on."""
    stages = list(_fixings(law, sample))
    count = len(stages)
    while count:
        yield fit(normal(law.tape.with_numbers(stages[count - 1])), sample)
        count //= 2
    if len(law.values) < 10 and (rewritten := shortest(law.formula, len(sample.inputs))) is not law.formula:
        yield fit(rewritten, sample)
    if law.is_exact:  # it may end the search, before growth has pruned it of a part that does nothing
        smaller = (fit(normal(formula), sample, 2) for formula, _ in removals(law.formula, sample.columns))
        if pruned := next((other for other in smaller if other and other.is_exact), None):
            yield tidied(pruned, sample)


def rounded(law: Law) -> Node:
    """With each exponent at the nearest half, whatever that costs: a start for further growth."""
    numbers = [
        free(value)
        if parameter.factor is None
        else Number(round(2 * value) / 2 if abs(value) > 0.35 else 0.0)
        for parameter, value in zip(law.tape.parameters, law.values.tolist(), strict=True)
    ]
    step = np.array([number.value for number in numbers]) - law.values
    values = law.tape.moved(law.values, step).tolist()
    return normal(
        law.tape.with_numbers([free(v) if n.free else n for n, v in zip(numbers, values, strict=True)])
    )


def _fixings(law: Law, sample: Sample) -> Iterator[list[Number]]:
    """The numbers after each further one is fixed. The rest follow it by their covariance, without a refit."""
    parameters, tape = law.tape.parameters, law.tape
    covariance, step = law.covariance.copy(), np.zeros(len(parameters))
    fixed: dict[int, float] = {}
    while True:
        values = tape.moved(law.values, step)
        # A coefficient's value means little while an exponent beside it is still free.
        waiting = {coefficient for exponent, coefficient, _ in tape.anchors if exponent not in fixed}
        options = []
        for i, parameter in enumerate(parameters):
            if (
                i not in fixed
                and not parameter.number.name
                and (deviation := math.sqrt(max(covariance[i, i], 0)) * law.units[i])
            ):
                for target, saving in _targets(
                    parameter, values[i], deviation, i in waiting, len(sample.inputs)
                ):
                    cost = _BITS_PER_SQUARED_DEVIATION * ((values[i] - target) / deviation) ** 2
                    options.append((sample.strictness * saving + law.digit_bits[i] - cost, i, target))
        gain, i, target = max(options, default=(0, 0, 0))
        if not gain > 0:
            return
        shift = (target - values[i]) * (
            (law.values[i] + step[i]) / values[i] if parameters[i].factor is None and values[i] else 1
        )
        step += covariance[i] * (shift / law.units[i] / covariance[i, i]) * law.units
        covariance -= np.outer(covariance[i], covariance[i]) / covariance[i, i]
        fixed[i] = target
        yield [
            Number(fixed[j]) if j in fixed else Number(value, True, parameters[j].number.name)
            for j, value in enumerate(tape.moved(law.values, step).tolist())
        ]


def _targets(
    parameter: Parameter, value: float, deviation: float, only_zero: bool, columns: int
) -> Iterator[tuple[float, float]]:
    """Values to fix a number at, with the bits of form that each saves."""
    owner, number = parameter.owner, parameter.number
    if not isinstance(owner, Product) or not math.isfinite(value + deviation):
        return
    near_zero = abs(value) < 12 * deviation
    if parameter.factor is not None:
        if near_zero:
            yield 0.0, formula_bits(scaled(owner.factors[parameter.factor][0], exponent=number), columns) - 3
        nearest = np.argmin(
            _EXPONENT_BITS + _BITS_PER_SQUARED_DEVIATION * ((_EXPONENTS - value) / deviation) ** 2
        )
        yield float(_EXPONENTS[nearest]), exponent_bits(number) - _EXPONENT_BITS[nearest]
        return
    if near_zero:
        yield 0.0, formula_bits(owner, columns)
    if not only_zero and (simple := nearest_simple(value, deviation)):
        yield simple, coefficient_bits(number) - coefficient_bits(Number(simple))
