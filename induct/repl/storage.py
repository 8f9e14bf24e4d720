"""A session as JSON: its examples or its whole table, its settings and its last result."""

from pathlib import Path
from typing import Any

import numpy as np

from induct.api.run import Run
from induct.errors import InputError
from induct.io.examples.puzzle import Equation, from_equations
from induct.io.law_options import LAW_OPTIONS
from induct.io.saving import documents
from induct.io.saving.programs import ProgramWriter, grammar_json
from induct.io.saving.results import read_result, result_json
from induct.io.saving.values import read_value, value_json
from induct.io.sygus.tasks import read_declarations
from induct.language import catalog
from induct.language.types import frozen
from induct.problem import Example
from induct.repl.material import Material, Pairs, Posted, Puzzle, Rows, Terms
from induct.repl.session import Session, State
from induct.tables.cells import text_of
from induct.tables.column import Column
from induct.tables.data_rows import data_rows
from induct.tables.table import Table

_SAVED_OPTIONS = ("seconds", "threads", "max_size", "memory", "seed", "loss", "occam")


def save_session(state: State, path: Path) -> None:
    def content(writer: ProgramWriter) -> dict[str, Any]:
        grammar = state.options.get("grammar")
        return {
            "material": state.material and _material_json(state.material),
            "options": {
                name: state.options[name] for name in (*_SAVED_OPTIONS, *LAW_OPTIONS) if name in state.options
            },
            "grammar": grammar and grammar_json(catalog.grammar(grammar)),
            "result": state.result and result_json(state.result, writer),
        }

    documents.write(path, "session", content)


def load_session(path: Path, session: Session) -> State:
    with documents.opened(path, session.operators) as (kind, content, reader):
        if kind != "session":
            raise InputError(f"it holds a {kind} and no examples; `induct show` and `induct predict` take it")
        options = {name: value for name, value in content["options"].items() if name in _SAVED_OPTIONS}
        Run(**options)
        options |= {name: str(text) for name, text in content["options"].items() if name in LAW_OPTIONS}
        options |= {"grammar": reader.grammar(content["grammar"])} if content["grammar"] else {}
        material = _read_material(content["material"]) if content["material"] else None
        return State(material, options, read_result(content["result"], reader) if content["result"] else None)


def _material_json(material: Material) -> dict[str, Any]:
    if isinstance(material, Puzzle):
        equations = (
            {"operands": e.operands, "signs": e.signs, "output": e.output, "text": e.text}
            for e in material.equations
        )
        return {
            "puzzle": [{name: value_json(part) for name, part in equation.items()} for equation in equations]
        }
    if isinstance(material, Posted):
        return {"posted": material.lines}
    if isinstance(material, Terms):
        return {"sequence": value_json(list(material.terms))}
    if isinstance(material, Pairs):
        return {
            "examples": value_json([[list(e.inputs), e.output] for e in material.examples]),
            "queries": value_json(list(map(list, material.queries))),
            "names": material.names,
            "sygus": material.task and grammar_json(catalog.grammar(material.task.grammar)),
        }
    table = material.table
    return {
        "table": [
            {"name": column.name, "unit": column.unit, "cells": list(map(_cell_json, column.cells.tolist()))}
            for column in table.columns
        ],
        "places": table.places.tolist(),
        "place_word": table.place_word,
        "mark": table.decimal,
        "day_first": table.day_first,
        "is_typed": table.is_typed,
        "separator": table.separator,
        "description": table.description,
        "target": material.target,
        "inputs": material.inputs,
        "sought": material.sought,
    }


def _cell_json(cell: Any) -> Any:
    return value_json(cell) if isinstance(cell, int | float | str | None) else text_of(cell)


def _read_material(data: Any) -> Material:
    if "puzzle" in data:
        equations = [
            Equation(
                frozen(read_value(e["operands"])),
                read_value(e["signs"]),
                frozen(read_value(e["output"])),
                f"example {n}",
                str(e["text"]),
            )
            for n, e in enumerate(data["puzzle"], 1)
        ]
        if equations:
            from_equations(equations)
        return Puzzle(tuple(equations))
    if "posted" in data:
        return Posted(tuple(map(str, data["posted"])))
    if "sequence" in data:
        return Terms(frozen(read_value(data["sequence"])))
    if "examples" in data:
        examples = (
            Example(inputs, output, f"example {n}")
            for n, (inputs, output) in enumerate(frozen(read_value(data["examples"])), 1)
        )
        task = read_declarations(data["sygus"]["text"], str(data["sygus"]["name"])) if data["sygus"] else None
        pairs = Pairs(
            tuple(examples), frozen(read_value(data["queries"])), tuple(map(str, data["names"])), task
        )
        if pairs.examples:
            pairs.problem()
        return pairs
    places = np.array(data["places"], np.int64)
    columns = tuple(
        Column(str(c["name"]), _cells(read_value(c["cells"])), str(c.get("unit", ""))) for c in data["table"]
    )
    if (np.diff(places) <= 0).any() or any(column.cells.shape != places.shape for column in columns):
        raise InputError("the columns of its table do not fit together")
    table = Table(
        columns, places, str(data["place_word"]), bool(data.get("is_typed", True)), data["mark"], data.get("day_first"),
        str(data.get("separator", "")), str(data.get("description", "")),
    )  # fmt: skip
    if "description" not in data:  # version 1 kept empty rows, units and totals among the data
        is_filled = np.any([[bool(text.strip()) for text in column.texts] for column in columns], axis=0)
        table = data_rows(table.take(is_filled))
    inputs = data.get("inputs") and tuple(map(str, data["inputs"]))
    return Rows(
        table, None if data["target"] is None else str(data["target"]), inputs, str(data.get("sought", "law"))
    )


def _cells(cells: list[Any]) -> np.ndarray:
    return np.array(cells, None if set(map(type, cells)) <= {int, float} else object)
