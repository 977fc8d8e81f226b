"""Picks the users that the report shows."""

import numpy as np

from bakeoff.components.tasks.recommend.histories import Histories, Ints

SAMPLE_USERS = 4
SAMPLE_LENGTH = 10


def sample_rows(past: Histories) -> Ints:
    """[users, 1] from light to heavy: picked by their history's length, and not by the result."""
    places = (np.arange(SAMPLE_USERS) + 0.5) / SAMPLE_USERS * len(past)
    rows: Ints = np.argsort(past.lengths, kind="stable")[np.unique(places.astype(int))]
    return rows[:, None]
