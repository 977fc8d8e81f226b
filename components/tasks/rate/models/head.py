"""The hybrid's rating head: from its taste and item vectors to a correction of the baseline."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.tasks.rate.models.baseline import ITEM_SHRINKAGE, Baseline
from bakeoff.components.tasks.recommend.histories import Floats, Histories

MOOD_HALF_LIVES = np.array([2, 10, 50, np.inf])  # in events
MOOD_SHRINKAGE = 2
DAMPING = 0.1  # of the terms that would otherwise learn first, and overfit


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

    def forward(self, past: Histories, asked: Histories, taste: Tensor, items: Tensor) -> Tensor:
        """[asked events] in standard deviations of the ratings."""
        surprises = self._surprises(past)
        mood = self.mood(self._floats(_moods(past, surprises)))[:, 0]
        leanings = self.dropout(self._leanings(past, surprises, items))
        user = self.from_ratings(leanings) + DAMPING * self.from_taste(taste)

        rows = self._indices(asked.rows)
        vectors = functional.embedding(self._indices(asked.items), items)
        # The fewer ratings an item has, the more its content and audience must say about it.
        doubt = self._floats(ITEM_SHRINKAGE / self.baseline.item_weights[asked.items])
        if_rare, always = self.appeal(vectors).unbind(-1)
        match = (functional.embedding(rows, user) * vectors).sum(-1)
        correction: Tensor = mood[rows] + if_rare * doubt + always * DAMPING + match
        return correction

    def _surprises(self, past: Histories) -> Floats:
        """[events] how far each past rating is from the baseline's."""
        deviations = self.baseline.deviations(past, self.baseline.trained_on(past))
        return (deviations - self.baseline.user_offsets(past)[past.rows]) / self.baseline.spread

    def _leanings(self, past: Histories, surprises: Floats, items: Tensor) -> Tensor:
        """[histories, width] the items, weighted by surprise. A longer history says a bit more."""
        weights = surprises * 10 / (past.lengths[past.rows] + 20) ** 0.75
        return functional.embedding_bag(
            self._indices(past.items),
            items,
            self._indices(past.offsets[:-1]),
            mode="sum",
            per_sample_weights=self._floats(weights),
        )

    def _indices(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.mood.weight.device)

    def _floats(self, array: np.ndarray) -> Tensor:
        return self._indices(array.astype(np.float32))


def _moods(past: Histories, surprises: Floats) -> np.ndarray:
    """[histories, half-lives] the mean surprise of late, over several spans."""
    fading, starts = 0.5 ** (past.ages[:, None] / MOOD_HALF_LIVES), past.offsets[:-1]
    totals = np.add.reduceat(fading * surprises[:, None], starts)
    return np.asarray(totals / (np.add.reduceat(fading, starts) + MOOD_SHRINKAGE))
