"""The rows that a search works on, and what it has learnt of their noise."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from induct.language.types import Floats, Integers
from induct.laws.formula import Input, Node
from induct.laws.language import LawLanguage
from induct.laws.prior import BITS_PER_COST, formula_bits
from induct.laws.tuning import LawTuning
from induct.objectives.losses import Objective
from induct.objectives.noise import NoiseFit, NoiseModel, noise_models_for


@dataclass(eq=False)
class Sample:
    """Rows, with all else that decides how many bits a law takes to describe them."""

    columns: Sequence[Floats]
    y: Floats
    trust: Floats | None
    inputs: Sequence[Input]
    language: LawLanguage
    objective: Objective
    tuning: LawTuning
    kept: Floats | None = field(default=None, init=False)  # 0 for each outlier

    @property
    def strictness(self) -> float:
        """How much a law's form counts."""
        return 1 + self.tuning.few_rows / len(self)

    def form_bits(self, formula: Node) -> float:
        surcharge = BITS_PER_COST * self.language.extra_cost(formula)
        return self.strictness * (formula_bits(formula, len(self.inputs)) + surcharge)

    @cached_property
    def noise_models(self) -> list[NoiseModel]:
        return noise_models_for(self.y, self.trust, self.objective)

    @cached_property
    def noise_model(self) -> NoiseModel:
        """The one that fits are made under."""
        return self.noise_models[0]

    def __len__(self) -> int:
        return len(self.y)

    @property
    def weights(self) -> Floats:
        return self.noise_model.weights if self.kept is None else self.noise_model.weights * self.kept

    def take(self, rows: Integers | slice) -> "Sample":
        trust = None if self.trust is None else self.trust[rows]
        return replace(self, columns=[column[rows] for column in self.columns], y=self.y[rows], trust=trust)

    def assume(self, noise: NoiseFit) -> None:
        """Fits from now on are made under the noise that this law's errors suggest."""
        self.noise_model, self.kept = noise.model, None
        if len(noise.outliers):
            self.kept = np.ones(len(self))
            self.kept[noise.outliers] = 0
