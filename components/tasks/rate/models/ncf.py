"""The tourism paper's NCF: embeddings, an interaction layer and a linear output, trained on MSE.

Unlike the paper's, it predicts only what the baseline's offsets leave over.
"""

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor
from torch.nn import functional

from bakeoff.components.tasks.neural import NeuralModel
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.rate.models.baseline import Baseline
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints
from bakeoff.components.tasks.recommend.models.interaction import (
    InteractionKind,
    InteractionSettings,
    PairNetwork,
)


class NCFSettings(InteractionSettings):
    SPACE = {"penalty": (0.02, 0.5)}

    interaction: InteractionKind = "product"
    epochs: PositiveInt = 40
    dropout: float = Field(0, ge=0, lt=1)
    penalty: NonNegativeFloat = 0.15  # on the squared size of an example's two embeddings


class NCFNetwork(PairNetwork[Ints]):
    def __init__(self, settings: NCFSettings, corpus: Corpus, baseline: Baseline) -> None:
        super().__init__(settings, corpus)
        self.penalty = settings.penalty
        events = corpus.histories
        self.residuals = (events.ratings - baseline.predict(events, events)) / baseline.spread

    def sample(self, batch_size: int, random: np.random.Generator) -> Ints:
        return random.integers(len(self.residuals), size=batch_size)

    def loss(self, batch: Ints) -> Tensor:
        users, items = self.histories.rows[batch], self.histories.items[batch]
        guesses = self.forward(users, items[:, None])[:, 0].float()
        vectors = torch.cat([self.users(self.tensor(users)), self.items(self.tensor(items))], -1)
        size = vectors.square().sum(-1).mean()
        error = functional.mse_loss(guesses, self.tensor(self.residuals[batch]))
        return error + self.penalty * size


class NCF(NeuralModel[NCFSettings, Corpus, NCFNetwork], Rater[NCFSettings]):
    Settings = NCFSettings

    def build(self) -> NCFNetwork:
        return NCFNetwork(self.settings, self.data, self.baseline)

    @torch.no_grad()
    def rate(self, past: Histories, asked: Histories) -> Floats:
        users = past.users[asked.rows]
        residuals = self.network.forward(users, asked.items[:, None])[:, 0].numpy(force=True)
        trained = (self.data.histories.lengths[users] > 0) & (self.data.popularity[asked.items] > 0)
        ratings: Floats = (
            self.baseline.predict(past, asked) + self.baseline.spread * residuals * trained
        )
        return ratings
