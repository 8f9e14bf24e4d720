"""Results as JSON: all that they report, but not the data that they were found from."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from cattrs import Converter, override
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn

from induct.io.saving.programs import ProgramReader, ProgramWriter
from induct.io.saving.values import read_value, value_json
from induct.language.program import Program
from induct.report.record import Classified, Comparison, Measured
from induct.report.result import Result

Kept = TypeVar("Kept")

_LEFT_OUT = {Measured: ("compare", "data"), Classified: ("data",), Result: ("problem", "simplify", "compare")}


def result_json(result: Result, writer: ProgramWriter) -> dict[str, Any]:
    converter = Converter()
    converter.register_unstructure_hook(Program, writer.program)
    converter.register_unstructure_hook_func(lambda kind: kind in (Any, float), value_json)
    _leave_out(converter, converter.register_unstructure_hook, make_dict_unstructure_fn)
    polynomial = result.measured and result.measured.polynomial
    return converter.unstructure(result) | {
        "formulas": {str(program): result.simplify(program) for program in result.programs},
        "least_squares": converter.unstructure(result.least_squares, Comparison | None),
        "polynomial": converter.unstructure(polynomial, Comparison | None),
    }


def read_result(data: Any, reader: ProgramReader) -> Result:
    converter = Converter(detailed_validation=False)
    converter.register_structure_hook(Program, lambda program, _: reader.program(program))
    converter.register_structure_hook(float, lambda number, _: float(read_value(number)))
    converter.register_structure_hook_func(lambda kind: kind is Any, lambda value, _: read_value(value))
    converter.register_structure_hook_func(
        lambda kind: kind == list[Any], lambda values, _: read_value(list(values))
    )
    _leave_out(converter, converter.register_structure_hook, make_dict_structure_fn)
    result = converter.structure(data, Result)
    line, polynomial = (
        data[name] and converter.structure(data[name], Comparison) for name in ("least_squares", "polynomial")
    )
    result = replace(
        result,
        simplify=partial(_formula, converter.structure(data["formulas"], dict[str, str])),
        compare=partial(_given, line or None),
        measured=result.measured and replace(result.measured, compare=partial(_given, polynomial or None)),
    )
    str(result)  # so that parts which do not fit together show now
    return result


def _leave_out(converter: Converter, register: Callable[..., Any], make: Callable[..., Any]) -> None:
    for kind, names in _LEFT_OUT.items():
        register(kind, make(kind, converter, **{name: override(omit=True) for name in names}))


def _formula(formulas: Mapping[str, str], program: Program) -> str:
    return formulas.get(str(program), str(program))


def _given(value: Kept) -> Kept:
    return value
