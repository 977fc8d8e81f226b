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

HIGHEST_MUON_RATE = 0.2
LARGEST_SIZE = 64  # by default
LARGEST_STAGE_SIZE = 40  # a larger picture is first halved by cheaper blocks


class ScratchSettings(RegionSettings):
    SPACE = {"muon": (30, 600)}
    # The paper gives no sizes. Of the learning rates that it studies, it favours 0.001.
    PRESETS = {
        "paper": {"muon": 0, "learning_rate": 0.001, "smoothing": 0},
        "large": {
            "width": 192,
            "depth": 2,
            "epochs": 40,
            "batch_size": 512,
            "muon": 300,
            "erase": 0.25,
            "shift": 0.08,
        },
    }

    width: int = Field(48, ge=4)  # channels of the first stage; the second has twice as many
    depth: PositiveInt = 1  # pairs of convolutions in the second stage
    size: int | None = Field(None, ge=8, le=512)  # by default, the dataset's, up to 64
    batch_size: int = Field(256, ge=2)
    learning_rate: PositiveFloat = 0.003
    muon: NonNegativeFloat = 150  # the filters' learning rate times the steps; at 0, Adam has them


def pair(channels: int) -> nn.Module:
    return nn.Sequential(ConvBlock(channels, channels), ConvBlock(channels, channels))


def trunk(settings: ScratchSettings, size: int, body: Callable[[int], nn.Module]) -> nn.Module:
    width, channels = settings.width, 3
    blocks: list[nn.Module] = []
    while size > LARGEST_STAGE_SIZE:
        blocks.append(MultiScaleBlock(channels, 16))
        size, channels = size // 2, 16
    blocks += [ConvBlock(channels, width // 3), ConvBlock(width // 3, width, stride=2)]
    blocks += [ConvBlock(width, width), ConvBlock(width, 2 * width, stride=2)]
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
        self.muon = settings.muon
        self.to(memory_format=torch.channels_last)

    @property
    def epochs_needed(self) -> int:
        pictures = len(self.album)  # an epoch of a small set goes through it many times
        return int(np.clip(min(3000 / pictures**0.5, pictures / 30), 8, 45))

    def groups(self, steps: int) -> list[dict[str, Any]]:
        blocks = (block for block in self.modules() if isinstance(block, ConvBlock))
        filters = [block[0].weight for block in blocks if self.muon][1:]
        rest = [each for each in self.parameters() if not any(each is other for other in filters)]
        muon = {"params": filters, "lr": min(self.muon / steps, HIGHEST_MUON_RATE), "muon": True}
        return [{"params": rest}, muon] if filters else [{"params": rest}]
