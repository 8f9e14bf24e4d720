"""What a terminal, a notebook and JSON can all show."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from induct.sections.data import as_data
from induct.sections.kinds import Section
from induct.sections.notebook import as_html
from induct.sections.text import as_text


class Reported(ABC):
    @abstractmethod
    def report(self) -> Iterable[Section]:
        """The rows, tables and formulas that it shows."""

    def json(self) -> dict[str, Any]:
        """What it shows, as data that `json.dumps` takes."""
        return {"sections": as_data(self.report())}

    def __str__(self) -> str:
        return as_text(self.report())

    def _repr_html_(self) -> str:
        return as_html(self.report())
