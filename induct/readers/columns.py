"""Finds, in a new table, the columns that a program takes."""

import numpy as np

from induct.errors import InputError, excerpt
from induct.language.program import Program
from induct.language.terms import Constant, subterms, variables
from induct.language.types import NUMBER
from induct.readers.classes import categories
from induct.readers.tables import Table, distinct_names, find_column, numeric_columns


def columns_for(program: Program, table: Table) -> list[np.ndarray]:
    """By name. Those that it does not use need not be there."""
    used, rows = variables(program.term), len(table.places)
    names = distinct_names([name or f"x{i + 1}" for i, name in enumerate(table.names)])
    columns = []
    for v in (v for v in program.space.inputs if not v.implied):
        if v not in used:
            columns.append(np.zeros(rows))
        elif v.type == NUMBER:
            place = find_column(v.name, names)
            numbers = numeric_columns(table.only(place), np.ones(rows, bool))
            if not numbers and any(code >= 0 for code in categories(table, place)[1]):
                raise InputError(f"the column {excerpt(names[place])} does not hold numbers")
            columns.append(numbers.get(0, np.full(rows, np.nan)))
        else:
            labels, codes = categories(table, find_column(v.name, names))
            words = [part.value for part in subterms(program.term) if isinstance(part, Constant)]
            spelt = {
                word.casefold(): word
                for word in words
                if table.is_typed and isinstance(word, str) and len(word) > 1
            }
            texts = [spelt.get(str(label).casefold(), str(label)) for label in labels]
            columns.append(np.array([*texts, np.nan], object)[codes])
    return columns
