"""What a search for a law is asked: columns of measured numbers, and the one to explain."""

from collections.abc import Sequence
from dataclasses import dataclass

from induct.language.types import Floats, Integers


@dataclass(frozen=True)
class Measurements:
    names: tuple[str, ...]
    columns: Sequence[Floats]
    target: str
    y: Floats
    trust: Floats | None  # in proportion to one over each row's standard error
    places: Integers  # each row's number in the user's table
    place_word: str
    notes: tuple[str, ...]

    def places_of(self, rows: Integers) -> str:
        return listed(self.place_word, self.places[rows])


def listed(word: str, places: Integers) -> str:
    more = f" and {len(places) - 8:,} more" * (len(places) > 8)
    return f"{len(places):,} row{'s' * (len(places) > 1)} ({word} {', '.join(map(str, places[:8]))}{more})"
