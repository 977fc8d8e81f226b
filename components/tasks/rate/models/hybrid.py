"""The hybrid recommender with a rating head, which corrects the baseline.

It still learns to rank: what people choose says much about the items, and ratings are few.
"""

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from bakeoff.components.nn.courier import Courier
from bakeoff.components.tasks.neural import NeuralModel
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.rate.models.baseline import Baseline
from bakeoff.components.tasks.rate.models.head import RatingHead
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories
from bakeoff.components.tasks.recommend.models.batch import Batch
from bakeoff.components.tasks.recommend.models.cuts import Cuts
from bakeoff.components.tasks.recommend.models.hybrid import HybridSettings, hybrid_parts
from bakeoff.components.tasks.recommend.models.reading import ReadingNetwork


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
        self.head = RatingHead(baseline, settings.width, settings.dropout)

    def pack(self, cuts: Cuts, send: Courier) -> Batch:
        past, future, baseline = cuts.past, cuts.future, self.baseline
        deviations = baseline.deviations(future, trained=True)
        residuals = (deviations - baseline.user_offsets(past)[future.rows]) / baseline.spread
        shares = np.full(len(residuals), 1 / len(residuals))
        targets = send.padded("asked", residuals), send.padded("asked", shares)
        return (
            super().pack(cuts, send)._replace(more=(self.head.pack(past, future, send), *targets))
        )

    def objective(self, batch: Batch, taste: Tensor, items: Tensor, named: Tensor) -> Tensor:
        questions, residuals, shares = batch.more
        guesses = self.head(batch.past, questions, taste, items).float()
        loss = torch.sum((guesses - residuals).square() * shares)
        return super().objective(batch, taste, items, named) + self.rating_weight * loss


class Hybrid(NeuralModel[RatingSettings, Corpus, RatingNetwork], Rater[RatingSettings]):
    Settings = RatingSettings

    def build(self) -> RatingNetwork:
        return RatingNetwork(self.settings, self.data, self.baseline)

    @torch.no_grad()
    def rate(self, past: Histories, asked: Histories) -> Floats:
        network, send = self.network, Courier(self.network.device)
        items, packed = network.item_vectors(), network.encoder.pack(past, send)
        taste, _ = network.taste(packed, items)
        questions = network.head.pack(past, asked, send)
        correction = network.head(packed, questions, taste, items).numpy(force=True)
        ratings: Floats = self.baseline.predict(past, asked) + self.baseline.spread * correction
        return ratings
