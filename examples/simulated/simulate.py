"""Writes the tables in this folder. All are simulated: none holds a real measurement."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

CHANCE = np.random.default_rng(0)


def write(name, table):
    pd.DataFrame(table).to_csv(Path(__file__).with_name(name), index=False, float_format="%.4g")


def followed(rates, start, times):
    return solve_ivp(lambda _, state: rates(*state), times[[0, -1]], start, t_eval=times, rtol=1e-10).y


def assay(tops, substrate):
    """Variants of one enzyme, which bind alike but turn over at their own rates."""
    enzyme, substrate = np.repeat(list(tops), len(substrate)), np.tile(substrate, len(tops))
    rate = np.vectorize(tops.get)(enzyme) * substrate / (1.3 + substrate)
    return {"enzyme": enzyme, "substrate": substrate, "rate": rate + CHANCE.normal(0, 0.06, len(rate))}


write(
    "assay.csv", assay({"wild": 6.4, "K12A": 3.9, "D77N": 2.3, "S90T": 8.4}, [0.1, 0.25, 0.5, 1, 2, 4, 8, 16])
)

years = np.arange(0, 25, 0.5)
counts = followed(lambda h, x: [0.55 * h - 0.028 * h * x, 0.026 * h * x - 0.84 * x], [30, 4], years)
hares, lynxes = counts * CHANCE.lognormal(0, 0.04, counts.shape)
write("lynx_hare.csv", {"year": years, "H": hares, "L": lynxes})

times, swings = np.arange(0, 4, 0.1), []
for number, start in enumerate((0.8, 1.6, 2.4), 1):
    angle, speed = followed(lambda a, w: [w, -9.81 * np.sin(a)], [start, 0], times)
    angle, speed = angle + CHANCE.normal(0, 0.005, len(times)), speed + CHANCE.normal(0, 0.02, len(times))
    swings.append(pd.DataFrame({"swing": number, "t": times, "angle": angle, "speed": speed}))
write("pendulum.csv", pd.concat(swings))
