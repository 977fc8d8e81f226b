"""What the networks that read a history share: their objective and their scoring.

Training cuts a history at a random point. The network reads the events before the cut, and learns
to pick the next few from among the items not yet seen. No event after the cut reaches its input.
"""

import math
from typing import Self, TypeVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.courier import Courier
from bakeoff.components.nn.network import BYTES_A_WEIGHT, Network
from bakeoff.components.tasks.neural import NeuralModel, NeuralSettings
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.models.batch import Batch, Places, cells
from bakeoff.components.tasks.recommend.models.cuts import Cuts, CutSampler
from bakeoff.components.tasks.recommend.models.past import ERAS, Packed, PastEncoder
from bakeoff.components.tasks.recommend.models.towers import ItemTower
from bakeoff.components.tasks.recommend.models.vectors import cosines

FADE = 0.8  # each coming event counts this much of the one before it
ERA_SCALE = 3
HEAVY_BATCH = 1024
RECENCY_BANDS = 8
RETURN_SCALE = 10  # the bonus must grow to several logits, in steps the size of the learning rate


class ReadingSettings(NeuralSettings):
    SPACE = {"width": [32, 64, 128], "dropout": [0.1, 0.3, 0.5], "horizon": [None, 1, 3, 10]}
    # The paper gives ranges for the batch size (64 to 256) and epochs (50 to 100), and no figure
    # for the L2 penalty or the patience.
    PRESETS = {
        "paper": {
            "learning_rate": 0.001,
            "dropout": 0.5,
            "l2": True,
            "weight_decay": 1e-5,
            "xavier": True,
            "batch_size": 128,
            "epochs": 100,
            "patience": 5,
            "averaging": 0,
        }
    }

    width: int = Field(64, ge=2)
    window: PositiveInt | None = None  # latest events read in order; by default, up to 20
    horizon: PositiveInt | None = None  # events to predict; by default, up to 10
    negatives: PositiveInt = 2048  # items drawn at each step, for the answers to be told from
    evenness: float = Field(0.5, ge=0, le=1)  # 1 draws all users equally often, and 0 all events
    dropout: float = Field(0.3, ge=0, lt=1)
    id_dropout: float = Field(0.2, ge=0, lt=1)  # share of items that stand on their content alone
    genre_weight: float = Field(0.1, ge=0)

    def bytes_needed(self, corpus: Corpus) -> float:
        """The items' embeddings, and the few arrays of that size that a step makes from them."""
        return corpus.n_items * self.width * (BYTES_A_WEIGHT + 4 * 8)


class ReadingNetwork(Network[Batch]):
    """Scores an item by the product of its vector and the `taste` that `reader` finds in a Past.

    The reader returns the taste [batch, width], and any loss of its own.

    An item with no events is cold. It is never a wrong answer in training, and is scored from its
    content, as some of the other items are at each step.
    """

    warm: Tensor
    vectors: Tensor | None = None

    def __init__(
        self, settings: ReadingSettings, corpus: Corpus, tower: ItemTower, reader: nn.Module
    ) -> None:
        super().__init__()
        self.settings, self.tower, self.reader = settings, tower, reader
        self.replayable = type(reader).__module__.startswith("bakeoff.")  # a user's own may wait
        self.heavy = settings.batch_size >= HEAVY_BATCH
        self.sampler = CutSampler(corpus, settings.horizon, settings.evenness, settings.negatives)
        self.encoder = PastEncoder(corpus, settings.width, settings.window, settings.dropout)
        self.dropout = nn.Dropout(settings.dropout)
        counts = corpus.histories.counts(corpus.n_items)
        self.register_buffer("warm", torch.tensor(corpus.warm), persistent=False)
        prior = np.log1p(corpus.popularity) / 2
        self.bias = nn.Parameter(torch.tensor(prior - prior[corpus.warm].mean()))
        # Content alone speaks for an average item, and a cold one is less popular than that.
        self.cold_bias = -math.log1p(counts[corpus.warm].mean())
        self.return_bonus = None
        if not corpus.histories.seen.all():  # an item that was only looked at is often taken next
            self.return_bonus = nn.Parameter(torch.zeros(len(corpus.types.names), RECENCY_BANDS))
        # What people choose depends on when: each era shifts all tastes.
        self.eras = nn.Parameter(torch.zeros(ERAS, settings.width))

    @property
    def examples(self) -> int:
        return len(self.sampler)

    def sample(self, batch_size: int, random: np.random.Generator) -> Batch:
        return self.pack(self.sampler.sample(batch_size, random), self.courier)

    def pack(self, cuts: Cuts, send: Courier) -> Batch:
        past, future = cuts.past, cuts.future
        columns = np.full(len(self.warm), -1)
        columns[cuts.candidates] = np.arange(len(cuts.candidates))
        among = columns[past.items]
        seen = np.flatnonzero((among >= 0) & past.seen)
        weights = FADE**future.places
        weights /= np.bincount(future.rows, weights)[future.rows] * len(past)
        answers = columns[future.items]
        return Batch(
            past=self.encoder.pack(past, send),
            fresh=(self.tower.cnn.pack(cuts.fresh, send),) if self.tower.cnn else (),
            candidates=send.padded("candidates", cuts.candidates),
            log_chances=send.padded("candidates", cuts.log_chances, np.inf),
            seen=(send.padded("seen", past.rows[seen]), send.padded("seen", among[seen], -1)),
            answers=Places.of("answers", future.rows, answers, weights, send, filler=answers[0]),
            returns=self._returns(past, among, send),
        )

    def loss(self, batch: Batch) -> Tensor:
        named = self.warm
        if self.tower.has_content:
            named = named & (torch.rand(len(named), device=self.device) >= self.settings.id_dropout)
        items, genre_loss = self.tower(named, batch.fresh)
        taste, reader_loss = self.taste(batch.past, items)
        objective = self.objective(batch, taste, items, named)
        total: Tensor = objective + reader_loss + self.settings.genre_weight * genre_loss
        return total

    def objective(self, batch: Batch, taste: Tensor, items: Tensor, named: Tensor) -> Tensor:
        """Cross-entropy of the coming events among the unseen candidates: a sampled softmax."""
        bias = (self.bias * named).gather(0, batch.candidates) - batch.log_chances
        scores = functional.linear(taste, functional.embedding(batch.candidates, items), bias)
        scores = self._with_returns(scores, batch.returns)
        # Masked out of autograd's sight, which saves a copy: their gradient is zero anyway.
        scores.data.view(-1).index_fill_(0, cells(scores, *batch.seen), -torch.inf)
        rows, columns, weights = batch.answers
        chosen = scores.log_softmax(-1).view(-1).gather(0, cells(scores, rows, columns))
        return -(chosen * weights).sum()

    def taste(self, past: Packed, items: Tensor) -> tuple[Tensor, Tensor | float]:
        taste, loss = self.reader(self.encoder(past, items))
        return self.dropout(taste + ERA_SCALE * functional.embedding(past.eras, self.eras)), loss

    def item_vectors(self) -> Tensor:
        """Kept until the network next changes its mode, as the weights stand still till then."""
        if self.vectors is None:
            self.vectors = self.tower(self.warm)[0].detach()
        return self.vectors

    def train(self, mode: bool = True) -> Self:
        self.vectors = None
        return super().train(mode)

    def forward(self, past: Histories) -> Tensor:
        """Scores [batch, items]."""
        items, send = self.item_vectors(), Courier(self.device)
        taste, _ = self.taste(self.encoder.pack(past, send), items)
        bias = torch.where(self.warm, self.bias, self.cold_bias)
        scores = functional.linear(taste, items, bias)
        return self._with_returns(scores, self._returns(past, past.items, send))

    def settle(self) -> None:
        if self.tower.cnn:
            self.tower.cnn.refresh()

    def _returns(self, past: Histories, columns: Ints, send: Courier) -> tuple[Places, ...]:
        """`columns` [events] is where each one's item is among the scores, or -1."""
        if self.return_bonus is None:
            return ()
        bands = np.log2(past.ages + 1).astype(np.int64).clip(max=RECENCY_BANDS - 1)
        bonuses, kept = past.types * RECENCY_BANDS + bands, columns >= 0
        return (Places.of("returns", past.rows[kept], columns[kept], bonuses[kept], send),)

    def _with_returns(self, scores: Tensor, returns: tuple[Places, ...]) -> Tensor:
        if self.return_bonus is None:
            return scores
        ((rows, columns, bonuses),) = returns
        bonus = RETURN_SCALE * self.return_bonus.view(-1).gather(0, bonuses).to(scores.dtype)
        return scores.view(-1).index_add(0, cells(scores, rows, columns), bonus).view_as(scores)


S = TypeVar("S", bound=ReadingSettings)


class ReadingRecommender(NeuralModel[S, Corpus, ReadingNetwork], Recommender[S]):
    """A subclass builds a ReadingNetwork from an item tower and a reader."""

    Settings = ReadingSettings

    @torch.no_grad()
    def score(self, past: Histories) -> Floats:
        return self.network.forward(past).numpy(force=True)

    @torch.no_grad()
    def similarity(self, items: Ints) -> Floats:
        vectors = self.network.item_vectors().numpy(force=True)
        return cosines(vectors - vectors.mean(axis=0), items)
