"""Several formulas on one tape, so that one call of the kernel gives all their values and derivatives."""

from collections.abc import Iterable

import numpy as np

from induct.language.types import Floats
from induct.laws import kernel
from induct.laws.formula import Node, Sum, as_sum, scaled
from induct.laws.tape import Tape, finite


class Stack(Tape):
    """Its formula is their sum. No register serves two, so its influence on the sum is that on its own formula."""

    def __init__(self, formulas: Iterable[Node]) -> None:
        super().__init__(total := Sum(scaled(as_sum(formula)) for formula in formulas))
        self.outputs = [self.registers[i, 0] for i in range(len(total.terms))]
        self._owners = np.searchsorted(self.outputs, np.arange(len(self.program)))
        self.owners = self._owners[self.slots]  # the formula of each free number

    def each(self, table: Floats, values: Floats | None = None) -> Floats:
        return self.run(table, values)[0][self.outputs]

    def linearised(self, table: Floats, values: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """Each formula's values and its slopes by each input; and for each free number, its own formula's slope."""
        registers, influences = self.run(table, values, 1.0)
        gradients = np.zeros((len(self.outputs), *table.shape))
        for register in np.flatnonzero(self.program[:, 0] == kernel.INPUT).tolist():
            gradients[self._owners[register], self.program[register, 1]] += influences[register]
        return registers[self.outputs], finite(gradients), finite(influences[self.slots])


def unstacked(formula: Node) -> list[Sum]:
    return [as_sum(term.factors[0][0]) for term in as_sum(formula).terms]
