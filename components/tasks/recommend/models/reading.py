"""What the networks that read a history share: their batches, objective and scoring.

Training cuts a history at a random point. The network reads the events before the cut, and learns
to pick the next few from all the items not yet seen. No event after the cut reaches its input.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.errors import UserError
from bakeoff.components.nn.loop import Network
from bakeoff.components.tasks.neural import NeuralModel, NeuralSettings
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.models.towers import ItemTower

FRESH_ITEMS = 128  # convolved at each step
MAX_HORIZON = 10
MIN_STEPS = 20


class ReadingSettings(NeuralSettings):
    width: int = Field(64, ge=2)
    window: PositiveInt = 20  # how many of the latest events are read in order
    horizon: PositiveInt | None = None  # events to predict; by default, from the histories' length
    dropout: float = Field(0.3, ge=0, lt=1)
    genre_weight: float = Field(0.1, ge=0)


@dataclass(frozen=True)
class Past:
    """A batch of histories, as the vectors of their items."""

    mean: Tensor  # [batch, width] of the whole history
    window: Tensor  # [batch, window, width] the latest events, padded on the left
    present: Tensor  # [batch, window]
    ratings: Tensor  # [batch, window] standardised, and 0 where there is none


@dataclass(frozen=True)
class Cuts:
    past: Histories
    future: Histories
    fresh: Ints


class ReadingNetwork(Network[Cuts]):
    """Scores an item by the product of its vector and the `taste` that `reader` finds in a Past.

    The reader returns the taste [batch, width], and any loss of its own.
    """

    def __init__(
        self, settings: ReadingSettings, corpus: Corpus, tower: ItemTower, reader: nn.Module
    ) -> None:
        super().__init__()
        self.settings, self.histories = settings, corpus.histories
        self.tower, self.reader = tower, reader
        self.norm = nn.LayerNorm(settings.width)
        self.dropout = nn.Dropout(settings.dropout)
        counts = corpus.histories.counts(corpus.n_items)
        self.bias = nn.Parameter(torch.tensor(np.log1p(counts) / 2, dtype=torch.float32))

        lengths = corpus.histories.lengths
        self.horizon = settings.horizon or int(np.clip(np.median(lengths) // 4, 1, MAX_HORIZON))
        # Every user counts the same in the metrics, so heavy users get fewer cuts than their share.
        self.chances = np.sqrt(lengths - 1).cumsum()
        rated = corpus.histories.ratings[~np.isnan(corpus.histories.ratings)]
        self.rating_scale = (rated.mean(), rated.std() or 1) if len(rated) else (0, 1)

    def steps(self, batch_size: int) -> int:
        """Enough cuts for each event to be predicted about twice."""
        cuts = len(self.histories.items) * min(2 / self.horizon, 1)
        return max(int(cuts / batch_size), MIN_STEPS)

    def sample(self, batch_size: int, random: np.random.Generator) -> Cuts:
        if not self.chances[-1]:
            raise UserError("this model needs users with two or more training events; none has")
        users = np.searchsorted(self.chances, random.random(batch_size) * self.chances[-1], "right")
        cuts = random.integers(1, self.histories.lengths[users])
        future = self.histories.take(users, cuts, cuts + self.horizon)
        # As many items from anywhere as among the answers, or the CNN would learn to favour all.
        answers = random.choice(future.items, FRESH_ITEMS // 2)
        fresh = np.union1d(answers, random.integers(len(self.bias), size=FRESH_ITEMS // 2))
        return Cuts(self.histories.take(users, stop=cuts), future, fresh)

    def loss(self, batch: Cuts) -> Tensor:
        past, future = batch.past, batch.future
        items, genre_loss = self.tower(batch.fresh)
        scores, reader_loss = self(past, items)
        scores[self.tensor(past.rows), self.tensor(past.items)] = -torch.inf
        chosen = scores.log_softmax(-1)[self.tensor(future.rows), self.tensor(future.items)]
        ranking_loss = -(chosen / self.tensor(future.lengths[future.rows])).sum() / len(past)
        total: Tensor = ranking_loss + reader_loss + self.settings.genre_weight * genre_loss
        return total

    def forward(self, past: Histories, items: Tensor) -> tuple[Tensor, Tensor | float]:
        """Scores [batch, items], and the reader's loss."""
        taste, loss = self.reader(self._embed(past, items))
        return functional.linear(self.dropout(taste), items, self.bias), loss

    def settle(self) -> None:
        if self.tower.cnn:
            self.tower.cnn.refresh()

    def _embed(self, past: Histories, items: Tensor) -> Past:
        recent = past.ages < self.settings.window
        places = past.rows[recent], self.settings.window - 1 - past.ages[recent]
        window = np.full((len(past), self.settings.window), -1)
        ratings = np.zeros(window.shape, np.float32)
        window[places] = past.items[recent]
        centre, spread = self.rating_scale
        ratings[places] = np.nan_to_num((past.ratings[recent] - centre) / spread)
        mean = functional.embedding_bag(
            self.tensor(past.items), items, self.tensor(past.offsets[:-1])
        )
        latest = functional.embedding(self.tensor(window.clip(min=0)), items)
        return Past(
            mean=self.dropout(self.norm(mean)),
            window=self.dropout(self.norm(latest)),
            present=self.tensor(window >= 0),
            ratings=self.tensor(ratings),
        )


S = TypeVar("S", bound=ReadingSettings)


class ReadingRecommender(NeuralModel[S, Corpus, ReadingNetwork], Recommender[S]):
    """A subclass builds a ReadingNetwork from an item tower and a reader."""

    Settings = ReadingSettings

    @torch.no_grad()
    def score(self, past: Histories) -> Floats:
        items, _ = self.network.tower()
        scores: Tensor = self.network(past, items)[0]
        return scores.numpy(force=True)
