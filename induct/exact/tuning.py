"""The tuned numbers of the exact search. Work is in rough milliseconds."""

import math
from dataclasses import dataclass

from induct.driver.tuning import Tuning, tuned


@dataclass(frozen=True)
class ExactTuning(Tuning):
    switches = (
        "polynomials", "constants", "slices", "loop bodies", "divide and conquer", "shortcuts", "shrinking",
        "near misses",
    )  # fmt: skip

    first_sample: int = tuned(12, 48, "examples in the bank; one that refutes a program joins them")
    probes: int = tuned(5, 0, "further inputs in the bank, which keep rivals apart")
    rival_bits: float = tuned(7.0, 0.0, "a program this much longer than the best has under 1% of its weight")
    overwhelming: float = tuned(25.0, math.inf, "bits of evidence past which no rival is expected by luck")
    size_share: float = tuned(
        80.0, 1000.0, "work for one size, in each second, so that the strategies get turns"
    )
    sure_patience: float = tuned(35.0, 0.0, "work spent on rivals to a convincing program")
    unsure_patience: float = tuned(200.0, 0.0, "work spent on rivals to any other")
    unanswered: float = tuned(8.0, 0.0, "bits for leaving a query open; whoever asks expects an answer")
