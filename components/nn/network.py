"""What the training loop asks of a network."""

from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from bakeoff.components.nn.courier import Courier

Batch = TypeVar("Batch")
BYTES_A_WEIGHT = 4 * 7  # itself, its gradient, two moments, the average, and two saved copies


class Network(nn.Module, Generic[Batch]):
    """A module that knows its own training data and objective."""

    # A batch is tuples of tensors on the device, whose shapes seldom change, and `loss` never
    # waits for the device. A GPU can then replay the whole step as one CUDA graph.
    replayable = False
    heavy = False  # arithmetic is most of a step, so 16 bits pay even on a CPU that has them

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @cached_property
    def courier(self) -> Courier:
        """For training batches."""
        return Courier(self.device, steady=self.replayable and self.device.type == "cuda")

    def tensor(self, array: np.ndarray) -> Tensor:
        return Courier(self.device)(array)

    @property
    def examples(self) -> int:
        """How many make an epoch."""
        raise NotImplementedError

    @property
    def epochs_needed(self) -> int:
        """For this much data, where the settings give no number."""
        return 24

    def sample(self, batch_size: int, random: np.random.Generator) -> Batch:
        raise NotImplementedError

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def groups(self, steps: int) -> list[dict[str, Any]]:
        """The optimizer's groups of weights. One with `muon: True` is left to Muon, not Adam."""
        return [{"params": list(self.parameters())}]

    def settle(self) -> None:
        """Bring buffers that derive from the weights up to date, before the network is used."""

    def finish(self) -> None:
        """Take the form that is saved and answers queries. No training follows."""
