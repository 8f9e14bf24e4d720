"""Picks the best few of many scores."""

import numpy as np

from induct.language.types import Integers


def smallest(scores: np.ndarray, count: int) -> Integers:
    """The places of the smallest scores, in order; ties go to the earlier place, so searches repeat."""
    if len(scores) <= max(count, 256):
        return np.argsort(scores, kind="stable")[:count]
    limit = np.partition(scores, count - 1)[count - 1]
    below = np.flatnonzero(scores < limit if limit == limit else scores == scores)
    places = np.concatenate([below, np.flatnonzero(scores == limit)[: count - len(below)]])
    return places[np.argsort(scores[places], kind="stable")]
