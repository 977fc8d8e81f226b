"""The one recipe of the networks that learn from scratch, so that only their layers differ."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import nn

from bakeoff.components.nn.convolution import ConvBlock, MultiScaleBlock
from bakeoff.components.tasks.classify.album import Album
from bakeoff.components.tasks.classify.models.regions import Head, RegionNetwork, RegionSettings

LARGEST_SIZE = 64  # by default
LARGEST_STAGE_SIZE = 40  # a larger picture is first halved by cheaper blocks


class ScratchSettings(RegionSettings):
    SPACE = {"muon_rate": (0.02, 0.4)}
    # The paper gives no sizes. Of the learning rates that it studies, it favours 0.001.
    PRESETS = {
        "paper": {"muon_rate": 0, "learning_rate": 0.001, "smoothing": 0},
        "large": {"width": 128, "depth": 2, "epochs": 60, "batch_size": 512, "erase": 0.5},
    }

    width: int = Field(48, ge=4)  # channels of the first stage; the second has twice as many
    depth: PositiveInt = 1  # pairs of convolutions in the second stage
    size: int | None = Field(None, ge=8, le=512)  # by default, the dataset's, up to 64
    batch_size: int = Field(128, ge=2)
    learning_rate: PositiveFloat = 0.01
    muon_rate: NonNegativeFloat = 0.1  # for the filters; at 0, they are left to Adam too


def pair(channels: int) -> nn.Module:
    return nn.Sequential(ConvBlock(channels, channels), ConvBlock(channels, channels))


def trunk(settings: ScratchSettings, size: int, body: Callable[[int], nn.Module]) -> nn.Module:
    width, channels = settings.width, 3
    blocks: list[nn.Module] = []
    while size > LARGEST_STAGE_SIZE:
        blocks.append(MultiScaleBlock(channels, 16))
        size, channels = size // 2, 16
    blocks += [ConvBlock(channels, width, halve=True), ConvBlock(width, width)]
    blocks.append(ConvBlock(width, 2 * width, halve=True))
    return nn.Sequential(*blocks, *(body(2 * width) for _ in range(settings.depth)))


class ScratchNetwork(RegionNetwork):
    replayable = True

    def __init__(
        self,
        settings: ScratchSettings,
        album: Album,
        *,
        attention: bool,
        body: Callable[[int], nn.Module] = pair,
    ) -> None:
        size = settings.size or min(album.size, LARGEST_SIZE)
        head = Head(2 * settings.width, len(album.classes), attention)
        super().__init__(settings, album, size, trunk(settings, size, body), head)
        self.muon_rate = settings.muon_rate
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    @property
    def epochs_needed(self) -> int:
        return int(np.clip(3000 / len(self.album) ** 0.5, 5, 60))

    def groups(self) -> list[dict[str, Any]]:
        blocks = (block for block in self.modules() if isinstance(block, ConvBlock))
        filters = [block[0].weight for block in blocks if self.muon_rate][1:]
        rest = [each for each in self.parameters() if not any(each is other for other in filters)]
        muon = {"params": filters, "lr": self.muon_rate, "muon": True}
        return [{"params": rest}, muon] if filters else [{"params": rest}]
