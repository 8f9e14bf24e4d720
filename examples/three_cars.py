"""Three classes of invented cars: as one rule for each class, and as scores under softmax."""

import numpy as np

import induct

chance = np.random.default_rng(0)
centres = {"family": (25, 130), "luxury": (70, 230), "sports": (50, 340)}
price, power = np.vstack([chance.normal(centre, (8, 30), (40, 2)) for centre in centres.values()]).round().T
cars = {"price": price, "power": power, "kind": np.repeat(list(centres), 40)}

rules = induct.fit(cars, target="kind", grammar="intervals")
scores = induct.fit(cars, target="kind", loss="cross_entropy")
for result in rules, scores:
    print(f"{result.classified.accuracy:.0%}: {result.best}")
print("a car of price 58 and power 285:", scores.probabilities(58, 285).round(2), scores.classified.labels)
scores.plot("three_cars.png")
