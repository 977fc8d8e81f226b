"""Turns a batch of histories into the tensors that a reader takes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.courier import Courier
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories

MAX_WINDOW = 20
ERAS = 24  # of equally many events


@dataclass(frozen=True)
class Past:
    """A batch of histories, as the vectors of their items."""

    mean: Tensor  # [batch, width] of the whole history
    window: Tensor  # [batch, window, width] the latest events, padded on the left
    present: Tensor  # [batch, window]
    signals: Tensor  # [batch, window, signals] each event's rating, age in time, and type


class Packed(NamedTuple):
    """A batch of histories on the device."""

    items: Tensor  # [events]
    starts: Tensor  # of each history among them, and then of the spare bags
    window: Tensor  # [batch, window] the latest items, padded on the left with -1
    signals: Tensor
    eras: Tensor  # [batch]


def signal_count(corpus: Corpus) -> int:
    return 2 + len(corpus.types.names)


class PastEncoder(nn.Module):
    def __init__(self, corpus: Corpus, width: int, window: int | None, dropout: float) -> None:
        super().__init__()
        histories = corpus.histories
        self.window = window or int(np.clip(np.percentile(histories.lengths, 90), 1, MAX_WINDOW))
        self.n_types = len(corpus.types.names)
        rated = histories.ratings[~np.isnan(histories.ratings)]
        self.centre = float(rated.mean()) if len(rated) else 0
        self.spread = float(rated.std() or 1) if len(rated) else 1
        self.era_starts = np.quantile(histories.times, np.arange(1, ERAS) / ERAS)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def pack(self, past: Histories, send: Courier) -> Packed:
        start = (past.lengths - self.window).clip(min=0)
        recent = past.take(np.arange(len(past)), start)
        places = recent.rows, self.window - 1 - recent.ages
        window = np.full((len(past), self.window), -1)
        signals = np.zeros((*window.shape, 2 + self.n_types), np.float32)
        window[places], signals[places] = recent.items, self._signals(recent)
        eras = np.searchsorted(self.era_starts, past.times[past.offsets[1:] - 1])
        items, starts = send.padded("past", past.items), send.bags("past", past.offsets)
        return Packed(items, starts, send(window), send(signals), send(eras))

    def forward(self, past: Packed, items: Tensor) -> Past:
        mean = functional.embedding_bag(past.items, items, past.starts)[: len(past.window)]
        latest = functional.embedding(past.window.clamp(min=0), items)
        return Past(
            mean=self.dropout(self.norm(mean)),
            window=self.dropout(self.norm(latest)),
            present=past.window >= 0,
            signals=past.signals,
        )

    def _signals(self, events: Histories) -> Floats:
        ratings = np.nan_to_num((events.ratings - self.centre) / self.spread)
        latest = events.times[events.offsets[1:] - 1][events.rows]
        minutes = (latest - events.times) / 60e9
        types = np.eye(self.n_types)[events.types] - 1 / self.n_types
        return np.column_stack([ratings, np.log1p(minutes) / 5, types]).astype(np.float32)
