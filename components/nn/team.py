"""The workers that train one network together, each on its share of every batch."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from bakeoff.components.nn.network import Network

T = TypeVar("T")


class Team:
    """Outside a process group, it is a team of one, and adds nothing."""

    def __init__(self, workers: int) -> None:
        joined = workers > 1 and distributed.is_initialized()
        self.size = distributed.get_world_size() if joined else 1
        self.rank = distributed.get_rank() if joined else 0

    def own_draws(self, seed: int) -> np.random.Generator:
        """Call it once the network is built, as all must start from the same weights."""
        random = np.random.default_rng([seed, self.rank])
        if self.rank:
            torch.manual_seed(int(random.integers(2**62)))
        return random

    def objective(self, network: Network[Any]) -> Callable[[Any], Tensor]:
        """The network's loss, whose gradients are averaged over the team."""
        if self.size == 1:
            return network.loss
        # A network's buffers hold its training data, which every worker has already.
        return DistributedDataParallel(
            _Objective(network), broadcast_buffers=False, find_unused_parameters=True
        )

    def mean(self, value: Tensor) -> float:
        if self.size > 1:
            distributed.all_reduce(value)
        return value.item() / self.size

    def as_the_first_sees(self, look: Callable[[], T]) -> T:
        """So that all stop at the same epoch, whatever their rounding."""
        seen = [None if self.rank else look()]
        if self.size > 1:
            distributed.broadcast_object_list(seen)
        return cast(T, seen[0])


class _Objective(nn.Module):
    def __init__(self, network: Network[Any]) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Any) -> Tensor:
        return self.network.loss(batch)
