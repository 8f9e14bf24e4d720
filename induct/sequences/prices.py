"""What each part of a rule's description costs: the `// bits` lines of the grammar."""

import re
from collections import defaultdict
from functools import cache

from induct.language import catalog
from induct.sequences.rules import Ledger

PRICE = re.compile(r"^// bits +(-?\d{1,3}(?:\.\d+)?) +(.*\S)", re.M)


class Prices:
    def __init__(self, text: str = "") -> None:
        """The lines of this grammar's text replace those of the stock grammar."""
        self.of = defaultdict(float, _listed(catalog.grammar("sequences").text) | _listed(text))

    def bits(self, ledger: Ledger) -> float:
        return sum(self.of[name] * amount for name, amount in ledger)


@cache
def _listed(text: str) -> dict[str, float]:
    return {name: float(bits) for bits, name in PRICE.findall(text)}
