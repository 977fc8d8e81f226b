"""Hands a network its training pictures: from the device if they fit there, and else from disk."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bakeoff.components.nn.network import Network
from bakeoff.components.tasks.classify.album import Album, Pixels
from bakeoff.components.tasks.classify.models.base import batches
from bakeoff.components.tasks.tally import Ints

RESIDENT_BYTES = 2**30


def resized(pixels: Pixels, size: int) -> Pixels:
    if pixels.shape[1] == size:
        return pixels
    maps = torch.as_tensor(pixels).permute(0, 3, 1, 2)
    maps = functional.interpolate(maps, size, mode="bilinear", antialias=True)
    return np.asarray(maps.permute(0, 2, 3, 1).contiguous())


class Feed:
    def __init__(self, album: Album, size: int) -> None:
        self.album, self.size = album, size
        self.waiting = np.empty(0, np.int64)
        self.resident: Tensor | None = None

    def draw(self, count: int, random: np.random.Generator) -> Ints:
        """Every picture has its turn before any has another."""
        while len(self.waiting) < count:
            self.waiting = np.concatenate([self.waiting, random.permutation(len(self.album))])
        drawn, self.waiting = np.split(self.waiting, [count])
        return drawn

    def pixels(self, pictures: Ints, network: Network[Any]) -> Tensor:
        album, size = self.album, self.size
        if len(album) * 3 * size**2 > RESIDENT_BYTES:
            return network.tensor(resized(album.pixels[album.rows[pictures]], size))
        if self.resident is None:
            each = (picture for pixels in batches(album) for picture in resized(pixels, size))
            everything = np.fromiter(each, np.dtype((np.uint8, (size, size, 3))), len(album))
            self.resident = torch.as_tensor(everything, device=network.device)
        return self.resident.index_select(0, network.tensor(pictures))
