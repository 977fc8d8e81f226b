"""The mean rating, and how far each item and user lies from it. Every rater builds on this."""

import numpy as np

from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Flags, Floats, Histories

# An offset is pulled toward zero as if by this many average ratings.
ITEM_SHRINKAGE = 5
USER_SHRINKAGE = 5
SWEEPS = 5


class Baseline:
    def __init__(self, corpus: Corpus) -> None:
        events = corpus.histories
        self.mean, self.spread = float(events.ratings.mean()), float(events.ratings.std() or 1)
        self.trained_lengths = events.lengths
        self.scale = events.ratings.min(), events.ratings.max()
        # One more than the catalogue: the last stands for every item that is not in it.
        self.item_weights = events.counts(corpus.n_items + 1) + ITEM_SHRINKAGE
        self.item_offsets = np.zeros(corpus.n_items + 1)
        for _ in range(SWEEPS):
            self.trained_user_offsets = self.user_offsets(events)
            rest = events.ratings - self.mean - self.trained_user_offsets[events.rows]
            self.item_offsets = (
                np.bincount(events.items, rest, corpus.n_items + 1) / self.item_weights
            )

    def user_offsets(self, past: Histories) -> Floats:
        rest = past.ratings - self.mean - self.item_offsets[past.items]
        total = np.bincount(past.rows, rest, len(past))
        return (total / (past.lengths + USER_SHRINKAGE)).astype(np.float32)

    def predict(self, past: Histories, asked: Histories) -> Floats:
        items = self.item_offsets[asked.items.clip(max=len(self.item_offsets) - 1)]
        return np.asarray(self.mean + self.user_offsets(past)[asked.rows] + items, np.float32)

    def deviations(self, events: Histories, trained: Flags | bool) -> Floats:
        """Each rating less the mean and its item's offset.

        The offset of a `trained` event's item holds that very rating, and is taken without it.
        """
        own = events.ratings - self.mean - self.trained_user_offsets[events.users[events.rows]]
        weights, offsets = self.item_weights[events.items], self.item_offsets[events.items]
        offsets = np.where(trained, (offsets * weights - own) / (weights - 1), offsets)
        deviations: Floats = (events.ratings - self.mean - offsets).astype(np.float32)
        return deviations

    def trained_on(self, past: Histories) -> Flags:
        """[events] A history starts with the user's training events, and may go on past them."""
        return past.places < self.trained_lengths[past.users[past.rows]]
