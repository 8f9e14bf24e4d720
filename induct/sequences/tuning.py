"""The tuned numbers of the search for a sequence's rule."""

import math
from dataclasses import dataclass

from induct.driver.tuning import Tuning, tuned


@dataclass(frozen=True)
class SequenceTuning(Tuning):
    switches = ("recurrences", "interleaving", "enumeration")

    first_work: float = tuned(2.5e7, 2.5e8, "most rules are short, so each view gets little work at first")
    beyond_doubt: float = tuned(20.0, math.inf, "bits of evidence past which no rival is expected")
    surprise: float = tuned(4.0, 0.0, "bits for each first term that the rule could have given, but does not")
    unanswered: float = tuned(20.0, 0.0, "bits for leaving a gap open; whoever asks expects an answer")
    fractional: float = tuned(8.0, 0.0, "bits for continuing whole numbers by a fraction")
    algebra_luck: float = tuned(8.0, 0.0, "bits of luck in the many forms that algebra tries")
