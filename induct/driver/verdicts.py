"""The one rule that turns evidence and the weight of rivals into a word."""

from typing import Literal

Verdict = Literal["exact", "tentative", "approximate", "none"]

ENOUGH_EVIDENCE = 5.0  # bits: odds of 32 to 1 against luck
ENOUGH_WEIGHT = 0.9


def verdict(is_flawless: bool, evidence: float, weight: float = 1.0, is_open: bool = False) -> Verdict:
    """On a program that beats luck by `evidence` bits. It `is_open` where its task sees a further reason to doubt."""
    if not is_flawless:
        return "approximate" if evidence > 0 else "none"
    return "exact" if evidence >= ENOUGH_EVIDENCE and weight >= ENOUGH_WEIGHT and not is_open else "tentative"
