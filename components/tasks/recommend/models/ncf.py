"""Neural collaborative filtering, as in the tourism paper and He et al. (2017).

A user's and an item's embeddings meet by element-wise product, by concatenation under an MLP, or
both. To rank, it learns to pick each event's item from among sampled ones.
"""

import math
from typing import Literal

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from bakeoff.components.nn.loop import Network
from bakeoff.components.tasks.neural import NeuralModel, NeuralSettings
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import STRANGER, Floats, Histories
from bakeoff.components.tasks.recommend.models.base import Recommender

PAIRS_AT_ONCE = 2**15
MIN_STEPS = 20


class NCFSettings(NeuralSettings):
    interaction: Literal["product", "concatenation", "both"] = "both"
    width: PositiveInt = 64
    hidden: PositiveInt = 32
    negatives: PositiveInt = 8
    batch_size: PositiveInt = 1024
    half_life: float = 10
    old_weight: float = 0.2
    power: float = 0.5
    dropout: float = 0.0
    patience: PositiveInt = 5


class Interaction(nn.Module):
    def __init__(self, settings: NCFSettings) -> None:
        super().__init__()
        width, hidden = settings.width, settings.hidden
        self.product = self.mlp = None
        if settings.interaction != "concatenation":
            self.product = nn.Parameter(torch.ones(width))
        if settings.interaction != "product":
            # A dense layer over a concatenation is the sum of one over each part, and the parts
            # can then be computed once a user and once an item, not once a pair.
            self.from_user = nn.Linear(width, hidden)
            self.from_item = nn.Linear(width, hidden, bias=False)
            narrow = math.ceil(hidden / 2)
            self.mlp = nn.Sequential(
                nn.ReLU(), nn.Linear(hidden, narrow), nn.ReLU(), nn.Linear(narrow, 1, bias=False)
            )

    def forward(self, users: Tensor, items: Tensor) -> Tensor:
        """[batch, width] and [batch, n, width] or a shared [n, width] -> [batch, n]"""
        scores = torch.zeros((), device=users.device)
        if self.product is not None:
            scores = scores + ((users * self.product).unsqueeze(1) @ items.mT).squeeze(1)
        if self.mlp is not None:
            joined = self.from_user(users).unsqueeze(1) + self.from_item(items)
            scores = scores + self.mlp(joined).squeeze(-1)
        return scores


class NCFNetwork(Network[tuple[Tensor, Tensor]]):
    def __init__(self, settings: NCFSettings, corpus: Corpus) -> None:
        super().__init__()
        self.histories, self.negatives = corpus.histories, settings.negatives
        self.users = nn.Embedding(len(corpus.histories), settings.width)
        self.items = nn.Embedding(corpus.n_items, settings.width)
        self.interaction = Interaction(settings)
        h = corpus.histories
        w = settings.old_weight + (1 - settings.old_weight) * 0.5 ** (h.ages / settings.half_life)
        self.chances = (w / np.bincount(h.rows, w)[h.rows] ** settings.power).cumsum()
        self.dropout = nn.Dropout(settings.dropout)
        for embedding in (self.users, self.items):
            nn.init.normal_(embedding.weight, std=0.05)

    def steps(self, batch_size: int) -> int:
        return max(len(self.histories.items) // batch_size, MIN_STEPS)

    def sample(self, batch_size: int, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        """Users [batch], and items [batch, 1 + negatives] of which the first is the true one."""
        events = np.searchsorted(self.chances, random.random(batch_size) * self.chances[-1])
        items = random.integers(self.items.num_embeddings, size=(batch_size, 1 + self.negatives))
        items[:, 0] = self.histories.items[events]
        return self.tensor(self.histories.rows[events]), self.tensor(items)

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        users, items = batch
        scores: Tensor = self.interaction(self.dropout(self.users(users)), self.items(items))
        return -scores.log_softmax(-1)[:, 0].mean()


class NCF(NeuralModel[NCFSettings, Corpus, NCFNetwork], Recommender[NCFSettings]):
    Settings = NCFSettings

    def build(self) -> NCFNetwork:
        return NCFNetwork(self.settings, self.data)

    @torch.no_grad()
    def score(self, past: Histories) -> Floats:
        users = self.network.users.weight[self.network.tensor(past.users)]
        if len(strangers := np.flatnonzero(past.users == STRANGER)):
            users[self.network.tensor(strangers)] = self._lookalikes(past.take(strangers))
        batches = users.split(max(PAIRS_AT_ONCE // self.data.n_items, 8))
        scores = [self.network.interaction(batch, self.network.items.weight) for batch in batches]
        return torch.cat(scores).numpy(force=True)

    def _lookalikes(self, past: Histories) -> Tensor:
        """A stranger has no embedding, and borrows those of the users most like them."""
        known, n_items = self.data.histories, self.data.n_items
        shared = past.matrix(n_items) @ known.matrix(n_items).T
        likeness = shared.power(2) * (1 / known.lengths)
        total = likeness @ self.network.users.weight.numpy(force=True)
        mean = total / likeness.sum(axis=1).clip(min=1e-12)[:, None]
        return self.network.tensor(mean.astype(np.float32))
