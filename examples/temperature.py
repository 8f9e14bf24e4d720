"""Tomorrow's temperature from today's. The search is free to find any formula, and finds the least-squares line."""

import numpy as np

import induct

chance = np.random.default_rng(1)
days = [15.0]
for _ in range(120):  # simulated weather, which drifts back to 15 degrees
    days.append(round(15 + 0.7 * (days[-1] - 15) + chance.normal(0, 2), 1))

result = induct.fit({"today": days[:-1], "tomorrow": days[1:]}, target="tomorrow")
print("induced:    ", result.formula)
print("closed form:", result.least_squares.fit)
print("the same function:", result.least_squares.same_function)
