"""The tourism paper's NCF: embeddings, an interaction layer and a linear output, trained on MSE.

Unlike the paper's, it predicts only what the baseline's offsets leave over. The attributes of
users and items are side inputs, which is all that there is to go on for a new one.
"""

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.tasks.neural import NeuralModel
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.rate.models.baseline import USER_SHRINKAGE, Baseline
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import STRANGER, Floats, Histories
from bakeoff.components.tasks.recommend.models.interaction import (
    InteractionKind,
    InteractionSettings,
    PairNetwork,
)

TRAIT_PENALTY = 0.1  # of that on the ids: a trait has many more ratings behind it


class NCFSettings(InteractionSettings):
    SPACE = {"penalty": (0.02, 0.5)}

    interaction: InteractionKind = "product"
    attributes: bool | None = True
    epochs: PositiveInt | None = 40
    dropout: float = Field(0, ge=0, lt=1)
    penalty: NonNegativeFloat = 0.15  # on the squared size of an example's two embeddings


class NCFNetwork(PairNetwork):
    residuals: Tensor

    def __init__(self, settings: NCFSettings, corpus: Corpus, baseline: Baseline) -> None:
        super().__init__(settings, corpus)
        self.penalty, events = settings.penalty, corpus.histories
        # Each rating is set against the user's other ones, as a held-out rating will be.
        deviations = baseline.deviations(events, trained=True)
        others = np.bincount(events.rows, deviations)[events.rows] - deviations
        offsets = others / (events.lengths[events.rows] - 1 + USER_SHRINKAGE)
        residuals = torch.tensor((deviations - offsets) / baseline.spread, dtype=torch.float32)
        self.register_buffer("residuals", residuals, persistent=False)
        # What a user's attributes say of how generous they are, which no product could learn first.
        self.generosity = nn.Parameter(torch.full((settings.width,), settings.width**-0.5))

    def sample(self, batch_size: int, random: np.random.Generator) -> tuple[Tensor, ...]:
        return (torch.randint(len(self.residuals), (batch_size,), device=self.device),)

    def loss(self, batch: tuple[Tensor, ...]) -> Tensor:
        (events,) = batch
        users, items = self.event_users[events], self.event_items[events]
        own = self.users.own(users), self.items.own(items)
        known = self.users.known(users), self.items.known(items)
        guesses = self.forward(own[0], known[0], own[1] + known[1]).float()
        size = torch.cat(own, -1).square().sum(-1).mean()
        shared = sum(each.square().sum(-1).mean() for each in known if isinstance(each, Tensor))
        error = functional.mse_loss(guesses, self.residuals[events])
        return error + self.penalty * (size + TRAIT_PENALTY * shared)

    def forward(self, own: Tensor, known: Tensor | float, items: Tensor) -> Tensor:
        """[pairs, width] -> [pairs], from the two parts of the users' vectors."""
        match: Tensor = self.interaction(self.dropout(own + known), items.unsqueeze(1))[:, 0]
        return match + (known * self.generosity).sum(-1)


class NCF(NeuralModel[NCFSettings, Corpus, NCFNetwork], Rater[NCFSettings]):
    Settings = NCFSettings
    needs_history = False

    def build(self) -> NCFNetwork:
        return NCFNetwork(self.settings, self.data, self.baseline)

    @torch.no_grad()
    def rate(self, past: Histories, asked: Histories) -> Floats:
        network, tensor = self.network, self.network.tensor
        listed = past.users != STRANGER
        trained = listed & (self.data.histories.lengths[past.users] > 0)
        users, items = tensor(past.users.clip(min=0)), tensor(asked.items)
        own = network.users.own(users) * tensor(trained)[:, None]
        if len(newcomers := np.flatnonzero(~trained & (past.lengths > 0))):
            own[tensor(newcomers)] = self._lookalikes(past.take(newcomers))
        known = network.users.known(users) * tensor(listed)[:, None]
        vectors = network.items.own(items) * tensor(self.data.warm[asked.items])[:, None]
        rows = tensor(asked.rows)
        residuals = network.forward(own[rows], known[rows], vectors + network.items.known(items))
        correction = self.baseline.spread * residuals.numpy(force=True)
        ratings: Floats = self.baseline.predict(past, asked) + correction
        return ratings

    def _lookalikes(self, past: Histories) -> Tensor:
        """A newcomer has no embedding, and borrows those of users who rate the same items alike."""
        events, n_items = self.data.histories, self.data.n_items
        mine = past.matrix(n_items, self.baseline.deviations(past, trained=False))
        theirs = events.matrix(n_items, self.network.residuals.numpy(force=True))
        agreement = (mine @ theirs.T).maximum(0)
        total = agreement @ self.network.users.ids.numpy(force=True)
        return self.network.tensor(
            (total / (agreement.sum(axis=1)[:, None] + 1)).astype(np.float32)
        )
