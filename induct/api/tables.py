"""Searches for the law or the classes in a table."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from induct.api.run import Options, Run
from induct.classes.search import ClassSearch
from induct.engine.blas import one_blas_thread
from induct.errors import InputError
from induct.language import catalog
from induct.language.catalog import GrammarLike
from induct.language.terms import Variable
from induct.language.types import LABEL, NUMBER, TEXT
from induct.laws.language import LawLanguage
from induct.laws.study import Study
from induct.readers import table_files, tables
from induct.readers.classes import holds_classes, observations
from induct.readers.tables import Table
from induct.readers.units import Units, read_dimensions
from induct.report.class_result import class_result
from induct.report.law_result import law_result
from induct.report.result import Result


def fit(
    X: Any,
    y: Any = None,
    *,
    target: str | None = None,
    grammar: GrammarLike | None = None,
    operators: Collection[str] | None = None,
    units: Units | None = None,
    weights: Any = None,
    errors: Any = None,
    guess: str | None = None,
    form: str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Finds the law behind measured numbers: `fit(X, y)`, or `fit(table, target="name")`.

    A table is a data frame, a mapping of columns, an array or the path of a file. `weights` and `errors`
    are a column's name or a number for each row. `guess` is a formula to start from; `form` is one to
    keep, whose unknown names are constants and whose `?` are holes. The options are those of `search`.
    A target of texts or truth values goes to `classify`.
    """
    run, (table, target) = Run(**options), _table(X, y, target)
    if names_classes(table, target) or run.objective.is_for_classes:
        given = {"operators": operators, "units": units, "errors": errors, "guess": guess, "form": form}
        if unsuited := [name for name, value in given.items() if value is not None]:
            raise InputError(f"{unsuited[0]} is for a target of numbers, but this one has classes")
        return _classified(table, target, grammar, weights, run)
    if guess is not None and form is not None:
        raise InputError("give a guess or a form, not both")
    data = tables.measurements(table, target, weights, errors)
    language = LawLanguage(catalog.grammar(grammar or "laws"), data.names, operators)
    study = Study(
        data, language, run.budget, None if units is None else read_dimensions(units, data), run.objective
    )
    names = {read(name): i for read in (tables.stem, str) for i, name in enumerate(data.names)}
    earlier = run.earlier and run.earlier.measured and run.earlier.measured.data
    is_same = bool(earlier and earlier.names == data.names and np.array_equal(earlier.y, data.y))
    start = run.start(language.space, (*data.columns, data.y), follows_on=is_same)
    with one_blas_thread(), np.errstate(all="ignore"):
        return run.finish(law_result(study, study.run(names, guess, form, start)))


def classify(
    X: Any, y: Any = None, *, target: str | None = None, grammar: GrammarLike | None = None, weights: Any = None,
    **options: Unpack[Options],
) -> Result:  # fmt: skip
    """Finds a short rule for the class of each row, whether classes are named by texts or by numbers.

    With `loss="zero_one"` it is a list of thresholds, and with `loss="cross_entropy"` a score for each class.
    """
    run = Run(**options)
    return _classified(*_table(X, y, target), grammar, weights, run)


def names_classes(table: Table, target: str | None) -> bool:
    return target is not None and holds_classes(table.columns[tables.find_column(target, table.names)])


def _table(X: Any, y: Any, target: str | None) -> tuple[Table, str | None]:
    if isinstance(y, str) and target is None:
        y, target = None, y
    is_path = isinstance(X, str | os.PathLike)
    if y is not None and (is_path or target is not None):
        raise InputError("give y with the inputs alone, or a table and the name of its target")
    table = (
        X if isinstance(X, Table) else table_files.read_table(Path(X)) if is_path else tables.from_data(X, y)
    )
    return table, target if y is None else table.names[-1]


def _classified(
    table: Table, target: str | None, grammar: GrammarLike | None, weights: Any, run: Run
) -> Result:
    objective = run.objective
    if objective.loss and not (objective.is_for_classes or objective.is_users):
        raise InputError(
            f"the {objective.loss.__name__} loss needs a target of numbers; classes take zero_one or cross_entropy"
        )
    data = observations(table, target, weights)
    types = (TEXT if column.dtype == object else NUMBER for column in data.columns)
    inputs = [Variable(name, i, type_) for i, (name, type_) in enumerate(zip(data.names, types, strict=True))]
    space = catalog.grammar(grammar or "classes").space(inputs, LABEL)
    search = ClassSearch(data, space, objective, run.budget)
    start = run.start(space, (*data.columns, data.y, data.labels))
    with one_blas_thread():
        return run.finish(class_result(data, search, search.run(start)))
