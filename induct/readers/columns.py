"""Finds, in a new table, the columns that a program takes."""

import numpy as np

from induct.language.program import Program
from induct.language.terms import Constant, subterms, variables
from induct.language.types import NUMBER
from induct.readers.classes import categories
from induct.readers.tables import Table, distinct_names, find_column, read_column


def columns_for(program: Program, table: Table) -> list[np.ndarray]:
    """By name. Those that it does not use need not be there."""
    used, rows = variables(program.term), len(table.places)
    names = distinct_names(table.names)
    columns = []
    for v in (v for v in program.space.inputs if not v.implied):
        if v not in used:
            columns.append(np.zeros(rows))
        elif v.type == NUMBER:
            place = find_column(v.name, names)
            columns.append(read_column(table, place, table.columns[place].tolist(), table.places))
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
