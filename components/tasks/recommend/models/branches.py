"""The hybrid's CNN and BiRNN branches, which the `cnn` and `birnn` models each use alone."""

import torch
from torch import Tensor, nn

from bakeoff.components.nn.attention import AttentionPool
from bakeoff.components.nn.recurrent import BiRNN, Cell
from bakeoff.components.tasks.recommend.models.past import Past


class ItemBranch(nn.Module):
    """A history's item features, in no order: their mean, and attention over the latest."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = AttentionPool(width)
        self.join = nn.Linear(2 * width, width)

    def forward(self, past: Past) -> Tensor:
        latest = self.attention(past.window, past.present)
        features: Tensor = self.join(torch.cat([past.mean, latest], dim=-1))
        return features


class SequenceBranch(nn.Module):
    """A bidirectional RNN over the latest events: each one's item, rating, type and timing."""

    def __init__(self, width: int, cell: Cell, signals: int) -> None:
        super().__init__()
        self.signals = nn.Linear(signals, width, bias=False)
        self.rnn = BiRNN(width, cell)

    def forward(self, past: Past) -> Tensor:
        events = past.window + self.signals(past.signals)
        features: Tensor = self.rnn(events, past.present)
        return features
