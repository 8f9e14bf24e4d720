"""Which cars are family cars? Invented prices (in thousands) and powers, with S, G and the doubt between them."""

from pathlib import Path

import induct

result = induct.fit(Path(__file__).with_name("family_cars.csv"), target="family", grammar="intervals")
boxes = result.classified.boundaries
print("rule:", result.best)
print("S:   ", boxes.specific)
print("G:   ", boxes.general[0], f"(and {len(boxes.general) - 1} more)")
for car in (28, 150), (40, 150), (55, 280):
    print(car, boxes(*car))
result.plot("family_car.png")
