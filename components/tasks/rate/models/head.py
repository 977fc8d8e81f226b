"""The hybrid's rating head: from its taste and item vectors to a correction of the baseline."""

from typing import NamedTuple

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.courier import Courier
from bakeoff.components.tasks.rate.models.baseline import ITEM_SHRINKAGE, Baseline
from bakeoff.components.tasks.recommend.histories import Floats, Histories
from bakeoff.components.tasks.recommend.models.past import Packed

MOOD_HALF_LIVES = np.array([2, 10, 50, np.inf])  # in events
MOOD_SHRINKAGE = 2
DAMPING = 0.1  # of the terms that would otherwise learn first, and overfit


class Questions(NamedTuple):
    moods: Tensor  # [histories, half-lives]
    weights: Tensor  # [past events] each one's surprise, by which its item counts
    rows: Tensor  # [asked events]
    items: Tensor
    doubt: Tensor


class RatingHead(nn.Module):
    """Adds up the user's mood, the item's appeal, and how well the two match. It starts at zero."""

    def __init__(self, baseline: Baseline, width: int, dropout: float) -> None:
        super().__init__()
        self.baseline = baseline
        self.mood = nn.Linear(len(MOOD_HALF_LIVES), 1)
        self.appeal = nn.Linear(width, 2, bias=False)
        self.from_taste = nn.Linear(width, width, bias=False)
        self.from_ratings = nn.Linear(width, width, bias=False)
        self.dropout = nn.Dropout(dropout)
        for weights in self.parameters():
            nn.init.zeros_(weights)

    def pack(self, past: Histories, asked: Histories, send: Courier) -> Questions:
        surprises = self._surprises(past)
        # A longer history says a bit more.
        weights = surprises * 10 / (past.lengths[past.rows] + 20) ** 0.75
        # The fewer ratings an item has, the more its content and audience must say about it.
        doubt = ITEM_SHRINKAGE / self.baseline.item_weights[asked.items]
        columns = (send.padded("asked", each) for each in (asked.rows, asked.items, doubt))
        return Questions(
            send.floats(_moods(past, surprises)), send.padded("past", weights), *columns
        )

    def forward(self, past: Packed, asked: Questions, taste: Tensor, items: Tensor) -> Tensor:
        """[asked events] in standard deviations of the ratings."""
        leanings = functional.embedding_bag(
            past.items, items, past.starts, mode="sum", per_sample_weights=asked.weights
        )
        user = self.from_ratings(self.dropout(leanings[: len(taste)]))
        user = user + DAMPING * self.from_taste(taste)
        vectors = functional.embedding(asked.items, items)
        if_rare, always = self.appeal(vectors).unbind(-1)
        match = (functional.embedding(asked.rows, user) * vectors).sum(-1)
        mood = self.mood(asked.moods)[:, 0].gather(0, asked.rows)
        correction: Tensor = mood + if_rare * asked.doubt + always * DAMPING + match
        return correction

    def _surprises(self, past: Histories) -> Floats:
        """[events] how far each past rating is from the baseline's."""
        deviations = self.baseline.deviations(past, self.baseline.trained_on(past))
        return (deviations - self.baseline.user_offsets(past)[past.rows]) / self.baseline.spread


def _moods(past: Histories, surprises: Floats) -> np.ndarray:
    """[histories, half-lives] the mean surprise of late, over several spans."""
    fading, starts = 0.5 ** (past.ages[:, None] / MOOD_HALF_LIVES), past.offsets[:-1]
    totals = np.add.reduceat(fading * surprises[:, None], starts)
    return np.asarray(totals / (np.add.reduceat(fading, starts) + MOOD_SHRINKAGE))
