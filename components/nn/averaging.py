"""A moving average of a network's weights, which is steadier than they are."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn


class MovingAverage:
    def __init__(self, network: nn.Module, decay: float) -> None:
        self.live = [weights.data for weights in network.parameters() if weights.requires_grad]
        self.averaged = [weights.clone() for weights in self.live] if decay else self.live
        self.decay = decay
        self.updates = 0

    def update(self) -> None:
        self.updates += 1
        if self.decay:
            share = (1 - self.decay) / (1 - self.decay**self.updates)  # forgets the initial weights
            torch._foreach_lerp_(self.averaged, self.live, share)

    @contextmanager
    def applied(self) -> Iterator[None]:
        kept = [weights.clone() for weights in self.live]
        torch._foreach_copy_(self.live, self.averaged)
        yield
        torch._foreach_copy_(self.live, kept)
