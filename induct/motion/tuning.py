"""The strategies and the tuned numbers of the search for equations of motion."""

import math
from dataclasses import dataclass

from induct.driver.tuning import Tuning, tuned


@dataclass(frozen=True)
class MotionTuning(Tuning):
    switches = (
        "weak form",  # sparse sums against bumps, which need no equations to start from
        "sums",  # the same along the leader's own trajectory, and under its noise
        "curves",  # the grammar's named curves as terms, with their constants refined
        "laws",  # the search for a law, on the rates that the leader's errors point to
        "sharing",  # a term costs little in a second equation, and equal constants in it count once
        "outliers",  # lone cells far from the trajectory are left out, at a price
    )

    precision: float = tuned(
        1e-8, 1e-14, "the relative error of a good integrator, which no term may explain"
    )
    wandering_bits: float = tuned(
        9.0, 0.0, "for saying that the states are disturbed, not only their readings"
    )
    correlation_bits: float = tuned(9.0, math.inf, "for saying that a state's neighbouring errors are alike")
    mass_action_bits: float = tuned(
        3.0, 0.0, "off a term that is a state or a product of two, as most terms of rates are"
    )
    margin: float = tuned(10.0, 0.0, "bits by which an estimate may trail the leader and still be simulated")
    short_equation: float = tuned(
        55.0, math.inf, "bits under which exact equations end the search; long sums follow any one trajectory"
    )
    patience: int = tuned(2, 0, "rounds without a gain, where the errors have a pattern")
    blow_up_bits: float = tuned(20.0, 0.0, "for equations that run away within the span of the data")
    least_gain: float = tuned(
        8.0, 0.0, "bits by which equations must beat a random walk, since many are tried"
    )
