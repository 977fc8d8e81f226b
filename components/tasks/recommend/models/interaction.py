"""Where NCF's user and item embeddings meet, for ranking and for rating."""

import math
from typing import Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from bakeoff.components.nn.network import BYTES_A_WEIGHT, Batch, Network
from bakeoff.components.tasks.neural import NeuralSettings
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Ints

InteractionKind = Literal["product", "concatenation", "both"]


class InteractionSettings(NeuralSettings):
    SPACE = {"width": [16, 32, 64, 128], "dropout": [0, 0.1, 0.3, 0.5]}

    interaction: InteractionKind = "both"
    width: PositiveInt = 64
    hidden: PositiveInt = 32
    dropout: float = Field(0.3, ge=0, lt=1)
    batch_size: PositiveInt = 1024

    def bytes_needed(self, corpus: Corpus) -> float:
        return BYTES_A_WEIGHT * self.width * (len(corpus.histories) + corpus.n_items)


class Interaction(nn.Module):
    """The sum of the element-wise product, the concatenation under an MLP, or both."""

    def __init__(self, settings: InteractionSettings) -> None:
        super().__init__()
        width, hidden = settings.width, settings.hidden
        self.product = settings.interaction != "concatenation"
        self.mlp = None
        if settings.interaction != "product":
            # A dense layer over a concatenation is the sum of one over each part, and the parts
            # can then be computed once a user and once an item, not once a pair. A bias would
            # dwarf the small embeddings, and leave the ReLUs nothing to switch on.
            self.from_user = nn.Linear(width, hidden, bias=False)
            self.from_item = nn.Linear(width, hidden, bias=False)
            narrow = math.ceil(hidden / 2)
            self.mlp = nn.Sequential(
                nn.ReLU(),
                nn.Linear(hidden, narrow, bias=False),
                nn.ReLU(),
                nn.Linear(narrow, 1, bias=False),
            )

    def forward(self, users: Tensor, items: Tensor) -> Tensor:
        """[batch, width] and [batch, n, width] or a shared [n, width] -> [batch, n]"""
        scores = torch.zeros((), device=users.device)
        if self.product:
            scores = scores + (users.unsqueeze(1) @ items.mT).squeeze(1)
        if self.mlp is not None:
            joined = self.from_user(users).unsqueeze(1) + self.from_item(items)
            scores = scores + self.mlp(joined).squeeze(-1)
        return scores


class PairNetwork(Network[Batch]):
    def __init__(self, settings: InteractionSettings, corpus: Corpus) -> None:
        super().__init__()
        self.histories = corpus.histories
        self.users = nn.Embedding(len(corpus.histories), settings.width)
        self.items = nn.Embedding(corpus.n_items, settings.width)
        self.dropout = nn.Dropout(settings.dropout)
        self.interaction = Interaction(settings)
        for embedding in (self.users, self.items):
            nn.init.normal_(embedding.weight, std=0.05)

    @property
    def examples(self) -> int:
        return len(self.histories.items)

    def forward(self, users: Ints, items: Ints) -> Tensor:
        """[batch] and [batch, n] -> scores [batch, n]"""
        vectors = self.dropout(self.users(self.tensor(users)))
        scores: Tensor = self.interaction(vectors, self.items(self.tensor(items)))
        return scores
