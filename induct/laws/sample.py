"""The rows that a search works on, and what it has learnt of their noise."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from induct.language.types import Floats, Integers
from induct.laws.formula import Input
from induct.objectives.losses import Objective
from induct.objectives.noise import Misfit, NoiseModel, scales_for


class Sample:
    def __init__(
        self,
        columns: Sequence[Floats],
        y: Floats,
        trust: Floats | None,
        inputs: Sequence[Input],
        objective: Objective = Objective(),
    ) -> None:
        self.columns, self.y, self.trust, self.inputs = columns, y, trust, inputs
        self.objective = objective
        self.kept: Floats | None = None  # 0 for each outlier

    @property
    def strictness(self) -> float:
        """How much a law's form counts. A few rows cannot show that their errors are independent and alike."""
        return 1 + 8 / len(self)

    @cached_property
    def scales(self) -> list[NoiseModel]:
        return scales_for(self.y, self.trust, self.objective)

    @cached_property
    def scale(self) -> NoiseModel:
        """The one that fits are made under."""
        return self.scales[0]

    def __len__(self) -> int:
        return len(self.y)

    @property
    def weights(self) -> Floats:
        return self.scale.weights if self.kept is None else self.scale.weights * self.kept

    def take(self, rows: Integers | slice) -> "Sample":
        trust = None if self.trust is None else self.trust[rows]
        return Sample(
            [column[rows] for column in self.columns], self.y[rows], trust, self.inputs, self.objective
        )

    def assume(self, misfit: Misfit) -> None:
        """Fits from now on are made under the noise that this law's errors suggest."""
        self.scale, self.kept = misfit.scale, None
        if len(misfit.outliers):
            self.kept = np.ones(len(self))
            self.kept[misfit.outliers] = 0
