"""The hybrid recommender with a rating head, which corrects the baseline.

It still learns to rank: what people choose says much about the items, and ratings are few.
"""

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.tasks.neural import NeuralModel
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.rate.models.baseline import ITEM_SHRINKAGE, Baseline
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories
from bakeoff.components.tasks.recommend.models.cuts import Cuts
from bakeoff.components.tasks.recommend.models.hybrid import HybridSettings, hybrid_parts
from bakeoff.components.tasks.recommend.models.reading import ReadingNetwork

HALF_LIVES = np.array([2, 10, 50, np.inf])  # in events


class RatingSettings(HybridSettings):
    width: int = Field(64, ge=2)
    dropout: float = Field(0.3, ge=0, lt=1)
    horizon: PositiveInt | None = 30
    evenness: float = Field(0, ge=0, le=1)  # every rating counts the same in the metrics
    rating_weight: PositiveFloat = 0.1  # of the MSE beside the ranking loss; more soon overfits


class RatingNetwork(ReadingNetwork):
    def __init__(self, settings: RatingSettings, corpus: Corpus, baseline: Baseline) -> None:
        super().__init__(settings, corpus, *hybrid_parts(settings, corpus))
        self.baseline, self.rating_weight = baseline, settings.rating_weight
        width = settings.width
        self.mood = nn.Linear(len(HALF_LIVES), 1)
        self.appeal = nn.Linear(width, 2, bias=False)
        self.from_taste = nn.Linear(width, width, bias=False)
        self.from_ratings = nn.Linear(width, width, bias=False)
        for layer in self.mood, self.appeal, self.from_taste, self.from_ratings:
            nn.init.zeros_(layer.weight)
        nn.init.zeros_(self.mood.bias)

    def objective(self, batch: Cuts, taste: Tensor, items: Tensor, named: Tensor) -> Tensor:
        past, future, baseline = batch.past, batch.future, self.baseline
        deviations = baseline.deviations(future, trained=True)
        residuals = (deviations - baseline.user_offsets(past)[future.rows]) / baseline.spread
        guesses = self.correction(past, future, taste, items).float()
        loss = functional.mse_loss(guesses, self.tensor(residuals))
        return super().objective(batch, taste, items, named) + self.rating_weight * loss

    def correction(self, past: Histories, asked: Histories, taste: Tensor, items: Tensor) -> Tensor:
        """[asked events] what to add to the baseline, in standard deviations of the ratings."""
        deviations = self.baseline.deviations(past, self.baseline.trained_on(past))
        surprises = (
            deviations - self.baseline.user_offsets(past)[past.rows]
        ) / self.baseline.spread
        fading = 0.5 ** (past.ages[:, None] / HALF_LIVES)
        starts = past.offsets[:-1]
        moods = np.add.reduceat(fading * surprises[:, None], starts) / (
            np.add.reduceat(fading, starts) + 2
        )
        weights = surprises * 10 / (past.lengths[past.rows] + 20) ** 0.75
        leanings = functional.embedding_bag(
            self.tensor(past.items),
            items,
            self.tensor(starts),
            mode="sum",
            per_sample_weights=self.tensor(weights.astype(np.float32)),
        )
        user = self.from_ratings(self.dropout(leanings)) + 0.1 * self.from_taste(taste)
        rows, vectors = (
            self.tensor(asked.rows),
            functional.embedding(self.tensor(asked.items), items),
        )
        # The fewer ratings an item has, the more its content and audience must say about it.
        doubt = ITEM_SHRINKAGE / self.baseline.item_weights[asked.items]
        appeal = self.appeal(vectors)
        mood = self.mood(self.tensor(moods.astype(np.float32)))[:, 0]
        correction: Tensor = (
            mood[rows]
            + appeal[:, 0] * self.tensor(doubt.astype(np.float32))
            + appeal[:, 1] * 0.1
            + (functional.embedding(rows, user) * vectors).sum(-1)
        )
        return correction


class Hybrid(NeuralModel[RatingSettings, Corpus, RatingNetwork], Rater[RatingSettings]):
    Settings = RatingSettings

    def bytes_needed(self) -> float:
        return self.settings.bytes_needed(self.data)

    def build(self) -> RatingNetwork:
        return RatingNetwork(self.settings, self.data, self.baseline)

    @torch.no_grad()
    def rate(self, past: Histories, asked: Histories) -> Floats:
        items = self.network.item_vectors()
        taste, _ = self.network.taste(past, items)
        correction = self.network.correction(past, asked, taste, items).numpy(force=True)
        ratings: Floats = self.baseline.predict(past, asked) + self.baseline.spread * correction
        return ratings
