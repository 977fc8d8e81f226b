"""Turns a batch of histories into the tensors that a reader takes."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories

MAX_WINDOW = 20


@dataclass(frozen=True)
class Past:
    """A batch of histories, as the vectors of their items."""

    mean: Tensor  # [batch, width] of the whole history
    window: Tensor  # [batch, window, width] the latest events, padded on the left
    present: Tensor  # [batch, window]
    signals: Tensor  # [batch, window, signals] each event's rating, age in time, and type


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
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, past: Histories, items: Tensor) -> Past:
        def tensor(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array, device=items.device)

        recent = past.keep(past.ages < self.window)
        places = recent.rows, self.window - 1 - recent.ages
        window = np.full((len(past), self.window), -1)
        signals = np.zeros((*window.shape, 2 + self.n_types), np.float32)
        window[places], signals[places] = recent.items, self._signals(recent)
        mean = functional.embedding_bag(tensor(past.items), items, tensor(past.offsets[:-1]))
        latest = functional.embedding(tensor(window.clip(min=0)), items)
        return Past(
            mean=self.dropout(self.norm(mean)),
            window=self.dropout(self.norm(latest)),
            present=tensor(window >= 0),
            signals=tensor(signals),
        )

    def _signals(self, events: Histories) -> Floats:
        ratings = np.nan_to_num((events.ratings - self.centre) / self.spread)
        latest = events.times[events.offsets[1:] - 1][events.rows]
        minutes = (latest - events.times) / 60e9
        types = np.eye(self.n_types)[events.types] - 1 / self.n_types
        return np.column_stack([ratings, np.log1p(minutes) / 5, types]).astype(np.float32)
