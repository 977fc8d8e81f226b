"""Where NCF's user and item embeddings meet, for ranking and for rating."""

import math
from typing import Literal

import numpy as np
import torch
from pydantic import Field, PositiveInt
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.network import BYTES_A_WEIGHT, Network
from bakeoff.components.tasks.neural import NeuralSettings
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.traits import item_traits

InteractionKind = Literal["product", "concatenation", "both"]
INITIAL_SCALE = 0.05
TRAIT_SCALE = 0.3  # a trait is shared by many, and would otherwise learn before any id could
MOST_TRAITS = 32  # of one user or item


class InteractionSettings(NeuralSettings):
    SPACE = {"width": [16, 32, 64, 128], "dropout": [0, 0.1, 0.3, 0.5]}

    interaction: InteractionKind = "both"
    width: PositiveInt = 64
    hidden: PositiveInt = 32
    dropout: float = Field(0.3, ge=0, lt=1)
    attributes: bool | None = None  # as side inputs; by default, given places or a table of users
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


class Embedding(nn.Module):
    """A vector for each id, plus a dense layer over what else is known of it."""

    columns: Tensor
    values: Tensor

    def __init__(self, traits: csr_array, width: int) -> None:
        super().__init__()
        self.ids = nn.Parameter(INITIAL_SCALE * torch.randn(traits.shape[0], width))
        self.traits = nn.Parameter(torch.zeros(traits.shape[1], width)) if traits.nnz else None
        # Padded to one length, so that a batch has the same shape whoever is in it.
        lengths = np.diff(traits.indptr)
        steps = np.arange(min(lengths.max(initial=0), MOST_TRAITS))
        places = np.where(steps < lengths[:, None], traits.indptr[:-1, None] + steps, -1)
        columns, values = np.append(traits.indices, 0)[places], np.append(traits.data, 0)[places]
        self.register_buffer("columns", torch.tensor(columns, dtype=torch.int64), persistent=False)
        self.register_buffer("values", torch.tensor(values, dtype=torch.float32), persistent=False)

    def own(self, rows: Tensor) -> Tensor:
        return functional.embedding(rows, self.ids)

    def known(self, rows: Tensor) -> Tensor | float:
        if self.traits is None:
            return 0
        vectors = functional.embedding(self.columns[rows], self.traits)
        return TRAIT_SCALE * (self.values[rows].unsqueeze(-1) * vectors).sum(-2)

    def forward(self, rows: Tensor) -> Tensor:
        return self.own(rows) + self.known(rows)

    def everyone(self) -> Tensor:
        return self.forward(torch.arange(len(self.ids), device=self.ids.device))


class PairNetwork(Network[tuple[Tensor, ...]]):
    """Its events are resident on the device, and a batch is only some of their numbers."""

    replayable = True
    event_users: Tensor
    event_items: Tensor

    def __init__(self, settings: InteractionSettings, corpus: Corpus) -> None:
        super().__init__()
        users, items = corpus.traits, item_traits(corpus)
        if not (
            bool(corpus.traits.nnz or corpus.atlas)
            if settings.attributes is None
            else settings.attributes
        ):
            users, items = users[:, :0], items[:, :0]
        self.users, self.items = Embedding(users, settings.width), Embedding(items, settings.width)
        self.dropout = nn.Dropout(settings.dropout)
        self.interaction = Interaction(settings)
        self.register_buffer("event_users", torch.tensor(corpus.histories.rows), persistent=False)
        self.register_buffer("event_items", torch.tensor(corpus.histories.items), persistent=False)

    @property
    def examples(self) -> int:
        return len(self.event_items)
