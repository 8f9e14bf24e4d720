"""The laws of several targets, as one finding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from induct.language.program import Program
from induct.report.joint import Joint
from induct.report.plots import Panel
from induct.report.result import Result
from induct.sections.kinds import Row, Section
from induct.sections.text import as_text

if TYPE_CHECKING:
    from induct.tables.table import Table

_LEFT_OUT = ("", "Search", "Read", "Note", "Frontier", "Line", "Polynomial")
_MOST_PANELS = 4


@dataclass(frozen=True)
class Targets(Joint):
    results: dict[str, Result]

    @property
    def programs(self) -> dict[str, Program]:
        return {name: result.best for name, result in self.results.items() if result.best}

    @property
    def leaders(self) -> list[Program]:
        return [result.programs[0] for result in self.results.values()]

    @property
    def inputs(self) -> tuple[str, ...]:
        first = next(iter(self.results.values()))
        return first.joint.inputs if first.joint else super().inputs

    @property
    def has_data(self) -> bool:
        return all(
            r.joint.has_data if r.joint else r.measured and r.measured.data for r in self.results.values()
        )

    def summary(self) -> dict[str, Any]:
        return {
            "equations": self.programs,
            "targets": {name: one.json() for name, one in self.results.items()},
        }

    def sections(self) -> Iterator[Section]:
        reports = {name: result.report() for name, result in self.results.items()}
        yield from (report[0] for report in reports.values())
        for name, report in reports.items():
            yield Row(f"{name}:", as_text([s for s in report if s.label not in _LEFT_OUT]).splitlines())

    def panels(self, result: Result) -> Sequence[Panel]:
        def draw(one: Result, axes: Any) -> None:
            part = one.joint or one.measured
            assert part
            part.panels(one)[0](axes)

        return [partial(draw, one) for one in self.results.values()][:_MOST_PANELS]

    def predicted(
        self, result: Result, table: "Table", level: float | None
    ) -> tuple[dict[str, Any], list[str]]:
        from induct.report.predictions import predicted

        each = {name: predicted(one, table, level) for name, one in self.results.items()}
        outside = np.any([columns.pop("is_outside") for columns, _ in each.values()], axis=0)
        found = {
            f"{name} {kind}".removesuffix(" value"): values
            for name, (columns, _) in each.items()
            for kind, values in columns.items()
        }
        return found | {"is_outside": outside}, list(
            dict.fromkeys(n for _, notes in each.values() for n in notes)
        )
