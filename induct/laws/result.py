"""Turns the chosen law into a Result."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from induct.algebra.failures import NUMERICAL_FAILURES
from induct.algebra.least_squares import least_squares
from induct.algebra.validation import best_degree, root_mean_square
from induct.driver.stops import Stop
from induct.driver.verdicts import ENOUGH_EVIDENCE, verdict
from induct.errors import GrammarError, InputError
from induct.language.program import Program
from induct.language.types import Floats, Integers
from induct.laws.digits import standard_errors, with_deserved_digits
from induct.laws.fitting import Law
from induct.laws.formula import Node
from induct.laws.language import LawLanguage
from induct.laws.measured import Estimate, Measured
from induct.laws.selection import Choice
from induct.measurements import Measurements, listed
from induct.report.record import Comparison, FrontierPoint, falling
from induct.report.result import Result

_MOST_COMPARED_CELLS = 600_000


def law_result(
    data: Measurements,
    language: LawLanguage,
    choice: Choice,
    front: Iterable[Law],
    stop: Stop,
    notes: Sequence[str],
) -> Result:
    law, (seen, unseen, fitted_rows) = choice.law, choice.split

    def program(formula: Node) -> Program:
        if (term := language.term(formula)) is None:
            raise GrammarError(
                f"{language.grammar.name} cannot hold a law: it can write none that was found, nor the mean "
                f"{data.y.mean():.6g}; its start must derive any number, with a sign and an exponent"
            )
        return Program(term, language.space, in_floats=True)

    formula, values = with_deserved_digits(law)
    best = program(formula)
    error = _error(best, data, slice(None))
    unseen_error = _error(program(choice.blind), data, unseen) if len(unseen) else None
    units = language.dimensions.describe_constants(formula) if language.dimensions else [""] * len(values)
    names = [parameter.number.name for parameter in law.tape.parameters]
    constants = list(map(Estimate, names, values.tolist(), standard_errors(law).tolist(), units))
    notes = [*data.notes, *notes]
    outliers: Integers | list[int] = fitted_rows[law.noise.outliers] if choice.is_law else []
    if len(outliers) and error < 1e-9 * root_mean_square(data.y):
        outliers = []  # they stand out only because floats round unevenly
    if len(outliers):
        notes.append(
            f"Outliers, which the constants ignore: {listed(data.place_word, data.places[outliers])}."
        )
    some = seen[:20_000] if len(data.y) > 20_000 else slice(None)
    others = (program(with_deserved_digits(other)[0]) for other in front)
    points = [FrontierPoint(other, _error(other, data, some)) for other in others]
    spread = root_mean_square(data.y - data.y.mean())
    is_exact = choice.is_law and law.is_exact and not len(outliers)
    return Result(
        best=best,
        # Whether luck could explain it was settled when it was chosen.
        verdict=verdict(is_exact, max(choice.gain, ENOUGH_EVIDENCE) if choice.is_law else 0.0),
        stop=stop,
        evidence=choice.gain,
        frontier=falling(points, FrontierPoint(best, error)),
        notes=notes,
        measured=Measured(
            data.target, len(data.y), error, unseen_error, len(unseen),
            1 - (error / spread) ** 2 if spread else 0.0,
            "additive" if law.noise.model.is_additive else "relative", constants,
            partial(_compare, data, seen, unseen, best, error, None), data,
        ),
        simplify=_formula,
        compare=partial(_compare, data, seen, unseen, best, error, 1),
    )  # fmt: skip


def _error(program: Program, data: Measurements, rows: Integers | slice) -> float:
    return root_mean_square(program(*(column[rows] for column in data.columns)) - data.y[rows])


def _formula(program: Program) -> str:
    """The search has already put it in its shortest form, so only the signs change."""

    def sign(match: re.Match[str]) -> str:
        return {"*": "·", "^3": "³"}.get(match[0]) or f"[{match[0][1:-1].replace('``', '`')}]"

    return re.sub(r"`(?:[^`]|``)+`|\*|\^3(?![\d.])", sign, str(program))


def _compare(
    data: Measurements, seen: Integers, unseen: Integers, best: Program, error: float, degree: int | None
) -> Comparison | None:
    """The polynomial of this degree, or of the one that cross-validates best; None if floats cannot hold it."""

    def table(rows: Integers) -> tuple[Floats, Floats]:
        return np.column_stack([column[rows] for column in data.columns]), data.y[rows]

    with np.errstate(all="ignore"), suppress(InputError, *NUMERICAL_FAILURES):
        degree = degree or best_degree(*table(seen[:3000]))
        most = max(3000, _MOST_COMPARED_CELLS // math.comb(len(data.names) + degree, degree))
        seen, unseen = np.sort(seen[:most]), np.sort(unseen[: most // 2])
        X, y = table(np.concatenate([seen, unseen]))
        fit = least_squares(X, y, degree, names=data.names)
        unseen_error = None
        if len(unseen):
            blind = least_squares(*table(seen), degree)
            unseen_error = root_mean_square(blind(*X[len(seen) :].T) - y[len(seen) :])
        same = (
            root_mean_square(fit(*X.T) - best(*X.T))
            <= 0.3 * error / np.sqrt(len(y)) + 1e-11 * np.abs(y).max()
        )
        return Comparison(fit, fit.rmse, error, bool(same), unseen_error)
    return None
