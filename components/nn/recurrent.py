"""A bidirectional reader of one window of a sequence."""

from typing import Literal

import torch
from torch import Tensor, nn

from bakeoff.components.nn.attention import AttentionPool

Cell = Literal["gru", "lstm"]


class BiRNN(nn.Module):
    """Sums up a whole window in one vector: its last state joined with an attention pool.

    It gives no output for each position, because there the backward half has read what follows.
    """

    def __init__(self, width: int, cell: Cell) -> None:
        super().__init__()
        layer = nn.GRU if cell == "gru" else nn.LSTM
        states = 2 * (width // 2)
        self.rnn = layer(width, width // 2, batch_first=True, bidirectional=True)
        self.attention = AttentionPool(states)
        self.join = nn.Linear(2 * states, width)

    def forward(self, window: Tensor, present: Tensor) -> Tensor:
        """[batch, length, width], padded on the left -> [batch, width]"""
        states, _ = self.rnn(window * present.unsqueeze(-1))
        joined: Tensor = self.join(torch.cat([states[:, -1], self.attention(states, present)], -1))
        return joined
