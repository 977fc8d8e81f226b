"""Neural collaborative filtering, as in the tourism paper and He et al. (2017).

A user's and an item's embeddings meet by element-wise product, by concatenation under an MLP, or
both. To rank, it learns to pick each event's item from among sampled ones.
"""

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from bakeoff.components.tasks.neural import NeuralModel
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import STRANGER, Floats, Histories, Ints
from bakeoff.components.tasks.recommend.models.base import RecencySettings, Recommender
from bakeoff.components.tasks.recommend.models.interaction import InteractionSettings, PairNetwork
from bakeoff.components.tasks.recommend.models.vectors import cosines

PAIRS_AT_ONCE = 2**15
LOTS = 2**48


class NCFSettings(InteractionSettings, RecencySettings):
    negatives: PositiveInt = 24
    patience: PositiveInt = 12
    learning_rate: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat = 0.1
    half_life: PositiveFloat = 10
    old_weight: float = Field(0.2, ge=0, le=1)
    dropout: float = Field(0.5, ge=0, lt=1)
    averaging: float = Field(0.995, ge=0, lt=1)


class NCFNetwork(PairNetwork):
    chances: Tensor

    def __init__(self, settings: NCFSettings, corpus: Corpus) -> None:
        super().__init__(settings, corpus)
        self.negatives = settings.negatives
        # Recent events are drawn more often, and a heavy user's less often than their share.
        rows, weights = corpus.histories.rows, settings.weights(corpus.histories)
        chances = (weights / np.sqrt(np.bincount(rows, weights))[rows]).cumsum()
        steps = torch.tensor((chances / chances[-1] * LOTS).round(), dtype=torch.int64)
        self.register_buffer("chances", steps, persistent=False)

    def sample(self, batch_size: int, random: np.random.Generator) -> tuple[Tensor, ...]:
        """Users [batch], and items [batch, 1 + negatives] of which the first is the true one."""
        lots = torch.randint(LOTS, (batch_size,), device=self.device)
        events = torch.searchsorted(self.chances, lots, right=True)
        shape = batch_size, 1 + self.negatives
        items = torch.randint(len(self.items.ids), shape, device=self.device)
        items[:, 0] = self.event_items[events]
        return self.event_users[events], items

    def loss(self, batch: tuple[Tensor, ...]) -> Tensor:
        users, items = batch
        scores: Tensor = self.interaction(self.dropout(self.users(users)), self.items(items))
        return -scores.log_softmax(-1)[:, 0].mean()


class NCF(NeuralModel[NCFSettings, Corpus, NCFNetwork], Recommender[NCFSettings]):
    Settings = NCFSettings
    reads_history = False

    def build(self) -> NCFNetwork:
        return NCFNetwork(self.settings, self.data)

    @torch.no_grad()
    def score(self, past: Histories) -> Floats:
        users = self.network.users(self.network.tensor(past.users.clip(min=0)))
        untrained = (past.users == STRANGER) | (self.data.histories.lengths[past.users] == 0)
        if len(strangers := np.flatnonzero(untrained)):
            users[self.network.tensor(strangers)] = self._lookalikes(past.take(strangers))
        batches = users.split(max(PAIRS_AT_ONCE // self.data.n_items, 8))
        items = self.network.items.everyone()
        scores = [self.network.interaction(batch, items) for batch in batches]
        return torch.cat(scores).numpy(force=True)

    def similarity(self, items: Ints) -> Floats:
        return cosines(self.network.items.everyone().numpy(force=True), items)

    def _lookalikes(self, past: Histories) -> Tensor:
        """A stranger has no embedding, and borrows those of the users most like them."""
        known, n_items = self.data.histories, self.data.n_items
        shared = past.matrix(n_items) @ known.matrix(n_items).T
        likeness = shared.power(2) * (1 / known.lengths.clip(min=1))
        total = likeness @ self.network.users.everyone().numpy(force=True)
        mean = total / likeness.sum(axis=1).clip(min=1e-12)[:, None]
        return self.network.tensor(mean.astype(np.float32))
