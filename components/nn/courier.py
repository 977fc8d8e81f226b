"""Takes arrays to a network's device, without waiting for it, and in shapes that seldom change."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

HEADROOM = 1.3
SPARE_BAGS = 64


class Courier:
    """With `steady`, arrays of varying length are padded, so that a CUDA graph can be replayed."""

    def __init__(self, device: torch.device, steady: bool = False) -> None:
        self.device, self.steady, self.room = device, steady, dict[str, int]()

    def __call__(self, array: NDArray[Any]) -> Tensor:
        tensor = torch.as_tensor(array)
        if self.device.type == "cuda":  # queued behind the device's work; a plain copy would wait
            return tensor.pin_memory().to(self.device, non_blocking=True)
        return tensor.to(self.device)

    def floats(self, array: NDArray[Any]) -> Tensor:
        return self(array.astype(np.float32))

    def padded(self, kind: str, array: NDArray[Any], filler: float = 0) -> Tensor:
        """Arrays of one `kind` and length come out at one length, with at least one filler."""
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        spare = np.full(
            (self._room(kind, len(array)) - len(array), *array.shape[1:]), filler, array.dtype
        )
        return self(np.concatenate([array, spare]) if self.steady else array)

    def bags(self, kind: str, offsets: NDArray[np.int64]) -> Tensor:
        """Where each bag starts in a padded array, and then SPARE_BAGS that share the padding.

        A GPU adds up each bag in turn, so one bag for all of it would keep the rest waiting.
        """
        spare = np.linspace(offsets[-1], self._room(kind, offsets[-1]), SPARE_BAGS, endpoint=False)
        return self(np.concatenate([offsets[:-1], spare.astype(np.int64)]))

    def _room(self, kind: str, length: int) -> int:
        if self.steady and length >= self.room.get(kind, 0):
            self.room[kind] = int(HEADROOM * length) + SPARE_BAGS
        return self.room.get(kind, length)
