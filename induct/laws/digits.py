"""Rounds a law's constants to the digits that they deserve, and gives their standard errors."""

import math

import numpy as np

from induct.language.types import Floats
from induct.laws.fitting import Law
from induct.laws.formula import Node


def standard_errors(law: Law) -> Floats:
    # The covariance is of coefficients measured at their factors' typical values; this undoes that.
    change = np.diag(law.units)
    for exponent, coefficient, mean_log in law.tape.anchors:
        change[coefficient, exponent] -= mean_log * law.values[coefficient] * law.units[exponent]
    sizes = np.abs(change).max(axis=1, initial=1e-300)
    change /= sizes[:, None]
    return sizes * np.sqrt(np.abs(((change @ law.covariance) * change).sum(axis=1)))


def with_deserved_digits(law: Law) -> tuple[Node, Floats]:
    """Each is rounded as far as it can be while the fit stays as good, well within its error."""
    values, errors = law.values.copy(), standard_errors(law)
    model = law.noise.model
    predicted = model.errors(law.tape.forward(values)[0])
    allowed = law.noise.variance * (len(predicted) / 50 if law.is_exact else 0.003)
    for i in np.argsort(-errors / (np.abs(values) + 1e-300)).tolist():
        leeway = errors[i] * (5 if law.is_exact else 0.05)
        first = (
            int(math.log10(abs(values[i])) - math.log10(leeway)) - 1
            if values[i] and 0 < leeway < math.inf
            else 1
        )
        for digits in range(max(1, min(first, 15)), 18):
            values[i] = float(f"{law.values[i]:.{digits}g}")
            moved = model.errors(law.tape.forward(values)[0]) - predicted
            if abs(values[i] - law.values[i]) <= leeway and moved @ moved <= allowed:
                break
        predicted = predicted + moved
    return law.tape.with_values(values), values
