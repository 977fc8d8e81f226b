"""What the networks share: a trunk describes each region, and a head pools those and classifies.

Half of the training pictures are mirrored. That would ruin classes such as `b` and `d`, so the head
is told which those are, and may learn to read them differently.
"""

from typing import Generic, TypeVar

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.attention import AttentionPool
from bakeoff.components.nn.augmentation import augment
from bakeoff.components.nn.convolution import as_maps, as_regions
from bakeoff.components.nn.network import Network
from bakeoff.components.tasks.classes import Floats
from bakeoff.components.tasks.classify.album import Album, Pixels
from bakeoff.components.tasks.classify.models.base import Classifier
from bakeoff.components.tasks.classify.models.feed import Feed, resized
from bakeoff.components.tasks.neural import NeuralModel, NeuralSettings
from bakeoff.components.tasks.tally import Ints

SMALL_SET, LARGE_SET = 3000, 40_000  # pictures


class RegionSettings(NeuralSettings):
    SPACE = {"shift": [0, 0.04, 0.08, 0.15], "erase": [0, 0.25, 0.5], "smoothing": [0, 0.1, 0.2]}

    epochs: PositiveInt | None = None
    anneal: bool = True
    averaging: float = Field(0, ge=0, lt=1)
    # The most that a picture is moved, and grown or shrunk. By default, more for a small set.
    shift: float | None = Field(None, ge=0, le=0.5)
    zoom: float | None = Field(None, ge=0, le=0.5)
    erase: float = Field(0, ge=0, le=1)  # the share of pictures that lose a patch
    smoothing: float = Field(0.1, ge=0, lt=1)  # of the labels


class Head(nn.Module):
    """Pools the regions, by attention or evenly, under a linear classifier."""

    def __init__(self, width: int, classes: int, attention: bool) -> None:
        super().__init__()
        self.attention = AttentionPool(width) if attention else None
        self.classify = nn.Linear(width, classes)
        self.if_mirrored = nn.Linear(width, classes, bias=False)
        nn.init.zeros_(self.if_mirrored.weight)

    def forward(self, maps: Tensor, mirrored: Tensor | None = None) -> Tensor:
        """[batch, width, height, width] and [batch] -> logits [batch, classes]"""
        regions = as_regions(maps)
        pooled = self.attention(regions) if self.attention else regions.mean(1)
        logits: Tensor = self.classify(pooled)
        return logits if mirrored is None else logits + mirrored[:, None] * self.if_mirrored(pooled)

    def evidence(self, maps: Tensor, classes: Tensor) -> Tensor:
        """[batch, height, width] each region's part in the class's lead over the average class."""
        regions, weights = as_regions(maps), self.classify.weight
        lead = (regions @ (weights[classes] - weights.mean(0)).unsqueeze(-1)).squeeze(-1)
        if self.attention:
            lead = lead * self.attention.weights(regions)
        return lead.view(-1, *maps.shape[2:])


class RegionNetwork(Network[tuple[Tensor, ...]]):
    heavy = True
    mirrors = True  # answers with the mean over a picture and its mirror image

    def __init__(
        self, settings: RegionSettings, album: Album, size: int, trunk: nn.Module, head: Head
    ) -> None:
        super().__init__()
        self.settings, self.album, self.size = settings, album, size
        self.trunk, self.head = trunk, head
        self.feed = Feed(album, size)
        scarcity = np.interp(np.log1p(len(album)), np.log([SMALL_SET, LARGE_SET]), [1, 0]).item()
        self.shift = 0.04 + 0.07 * scarcity if settings.shift is None else settings.shift
        self.zoom = 0.15 * scarcity if settings.zoom is None else settings.zoom

    @property
    def examples(self) -> int:
        return len(self.album)

    def sample(self, batch_size: int, random: np.random.Generator) -> tuple[Tensor, ...]:
        pictures = self.feed.draw(batch_size, random)
        return self.feed.pixels(pictures, self), self.tensor(self.album.labels[pictures])

    def loss(self, batch: tuple[Tensor, ...]) -> Tensor:
        (pixels, labels), settings = batch, self.settings
        maps, mirrored = augment(as_maps(pixels), self.shift, self.zoom, settings.erase)
        return self.error(self.head(self.trunk(maps), mirrored), labels)

    def error(self, logits: Tensor, labels: Tensor) -> Tensor:
        return functional.cross_entropy(logits, labels, label_smoothing=self.settings.smoothing)

    def describe(self, pixels: Pixels) -> Tensor:
        """The trunk's maps [batch, width, height, width]."""
        maps: Tensor = self.trunk(as_maps(self.tensor(resized(pixels, self.size))))
        return maps

    def forward(self, pixels: Pixels) -> Tensor:
        logits: Tensor = self.head(self.describe(pixels))
        if self.mirrors:
            maps = self.describe(pixels[:, :, ::-1].copy())
            logits = (logits + self.head(maps, logits.new_ones(len(logits)))) / 2
        return logits

    def finish(self) -> None:
        del self.feed  # it may hold every picture, on the device


S = TypeVar("S", bound=RegionSettings)


class RegionClassifier(NeuralModel[S, Album, RegionNetwork], Classifier[S], Generic[S]):
    @torch.no_grad()
    def logits(self, pixels: Pixels) -> Floats:
        return self.network.forward(pixels).numpy(force=True)

    @torch.no_grad()
    def evidence(self, pixels: Pixels, classes: Ints) -> Floats:
        maps = self.network.describe(pixels)
        return self.network.head.evidence(maps, self.network.tensor(classes)).numpy(force=True)
