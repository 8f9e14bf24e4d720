"""Kepler's third law, from the planets' distances in astronomical units and their periods in days."""

from pathlib import Path

import induct

print(induct.fit(Path(__file__).with_name("planets.csv"), target="period"))
