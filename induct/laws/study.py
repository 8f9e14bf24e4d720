"""A table made ready for the search for a law: which columns and rows say anything, and which rows are set aside."""

import numpy as np

from induct.errors import excerpt
from induct.language.floats import evaluate_floats
from induct.language.terms import Call
from induct.language.types import Floats, Integers
from induct.laws.formula import Input
from induct.laws.language import LawLanguage
from induct.laws.leaves import source_of
from induct.laws.requirements import Requirements
from induct.laws.sample import Sample
from induct.laws.tuning import LawTuning
from induct.measurements import Measurements
from induct.objectives.losses import Objective

_SEARCHED_ROWS = 1000
_FITTED_ROWS = 100_000
_LEAST_ROWS_TO_SPARE = 60
_WITHOUT_ORIGIN = 3.0  # bits, for using a year as it stands


class Study:
    def __init__(
        self, data: Measurements, language: LawLanguage, objective: Objective = Objective(),
        tuning: LawTuning = LawTuning(), requirements: Requirements = Requirements(), seed: int = 0,
    ) -> None:  # fmt: skip
        self.data, self.language, self.notes = data, language, list[str]()
        table = np.array([evaluate_floats(leaf, data.columns) for leaf in language.leaves], float)
        table = table.reshape(len(language.leaves), len(data.y))
        shifted = {
            source_of(leaf).index
            for leaf in language.leaves
            if isinstance(leaf, Call) and leaf.operator.role != "indicator"
        }
        self.inputs = [
            Input(i, bool(column.min() >= 0), _WITHOUT_ORIGIN * (i < language.plain_leaves and i in shifted))
            for i, column in enumerate(table)
        ]
        inputs = self.inputs if language.dimensions else self._informative(table)
        self.whole = Sample(
            table,
            data.y,
            data.trust,
            np.arange(len(data.y)),
            inputs,
            language,
            objective,
            tuning,
            requirements,
        )
        rows = np.random.default_rng(seed).permutation(self._distinct_rows(table))
        spared = max(12, len(rows) // 10) if len(rows) >= _LEAST_ROWS_TO_SPARE else 0
        self.seen, self.unseen = rows[spared:], rows[:spared]
        self.fitted = rows[-_FITTED_ROWS:]  # for the final constants; they may be of either kind
        self.is_trivial = len(rows) < 3 or not np.ptp(data.y)
        self.seconds_to_conclude = 0.1 + 1.2 * len(self.fitted) / _FITTED_ROWS

    def searched(self) -> Sample:
        return self.whole.take(self.seen[:_SEARCHED_ROWS])

    def _informative(self, table: Floats) -> list[Input]:
        """Without the columns that never change, or that repeat another."""
        kept: dict[bytes, list[Input]] = {}
        names = [excerpt(source_of(leaf).name) for leaf in self.language.leaves]
        for v, column in zip(self.inputs, table, strict=True):
            alike = kept.setdefault(column[:: len(column) // 64 + 1].tobytes(), [])
            twin = next((other for other in alike if np.array_equal(table[other.column], column)), None)
            if not twin and column.min() < column.max():
                alike.append(v)
            elif v.column < self.language.plain_leaves and len(column) > 1:
                why = f"repeats {names[twin.column]}" if twin else "never changes"
                self.notes.append(f"Left out {names[v.column]}, which {why}.")
        return sorted(v for alike in kept.values() for v in alike)

    def _distinct_rows(self, table: Floats) -> Integers:
        """A copy of a row is no further evidence. But rows may be equal by chance, where the target is coarse."""
        y, every = self.data.y, np.arange(len(self.data.y))
        if (values := len(np.unique(y))) == len(y):
            return every
        places = np.zeros(len(y), np.uint64)  # a hash of each row's inputs
        for column in table:
            places = (places ^ (places >> np.uint64(29)) ^ column.view(np.uint64)) * np.uint64(
                0x9E37_79B9_7F4A_7C15
            )
        firsts = np.sort(
            np.unique((places >> np.uint64(7)) ^ places ^ y.view(np.uint64), return_index=True)[1]
        )
        has_scatter = len(firsts) > len(np.unique(places))
        if len(firsts) == len(y) or (
            has_scatter and (values < len(firsts) / 2 or len(firsts) > 0.75 * len(y))
        ):
            return every
        if self.data.trust is not None and np.ptp(self.data.trust):
            return every
        self.notes.append(f"Counted each repeated row once, which leaves {len(firsts):,} of {len(y):,}.")
        return firsts
