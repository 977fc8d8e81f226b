"""A pretrained backbone, frozen or fine-tuned, under the attention CNN's head."""

from functools import cached_property
from tempfile import TemporaryFile
from typing import Any, Self

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from bakeoff.components import digests
from bakeoff.components.nn.device import half_type
from bakeoff.components.nn.pretrained import Backbone
from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.classify.album import Album, Pixels
from bakeoff.components.tasks.classify.models.base import batches
from bakeoff.components.tasks.classify.models.regions import (
    Head,
    RegionClassifier,
    RegionNetwork,
    RegionSettings,
)

FILES = "backbone/"  # among the weights, so that a saved model needs no network


class PretrainedSettings(RegionSettings):
    backbone: str = "facebook/dinov2-small"  # a Hugging Face name, or a folder in the project
    finetune: bool = False
    backbone_rate: PositiveFloat = 1e-5  # its learning rate, when it is fine-tuned
    epochs: PositiveInt | None = 6
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 0.001
    weight_decay: NonNegativeFloat = 0.1


class TunedNetwork(RegionNetwork):
    mirrors = False  # it would double the cost of an answer

    def __init__(self, settings: PretrainedSettings, album: Album, backbone: Backbone) -> None:
        head = Head(backbone.shape[0], len(album.classes), attention=True)
        nn.init.zeros_(head.classify.weight)  # or its noise would undo what the backbone knows
        super().__init__(settings, album, backbone.size, backbone, head)
        self.backbone, self.backbone_rate = backbone, settings.backbone_rate

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.backbone.eval()  # small batches would spoil its normalisation statistics
        return self

    def groups(self, steps: int) -> list[dict[str, Any]]:
        slow = {"params": list(self.backbone.parameters()), "lr": self.backbone_rate}
        return [{"params": list(self.head.parameters())}, slow]


class FrozenNetwork(TunedNetwork):
    """In training, the backbone sees each picture once, as it is. Its maps wait on disk."""

    replayable = True

    def __init__(self, settings: PretrainedSettings, album: Album, backbone: Backbone) -> None:
        super().__init__(settings, album, backbone.requires_grad_(False))
        self.judged: dict[str, Tensor] | None = {}

    @cached_property
    def described(self) -> np.ndarray:
        """[pictures, height, width, features]"""
        shape = len(self.album), *self.backbone.shape[1:], self.backbone.shape[0]
        with TemporaryFile() as file:
            maps, done = np.memmap(file, np.float16, "w+", shape=shape), 0
        for pixels in batches(self.album):
            maps[done : done + len(pixels)] = self._quickly(pixels).permute(0, 2, 3, 1).numpy()
            done += len(pixels)
        return maps

    def sample(self, batch_size: int, random: np.random.Generator) -> tuple[Tensor, ...]:
        pictures = self.feed.draw(batch_size, random)
        return self.tensor(self.described[pictures]), self.tensor(self.album.labels[pictures])

    def loss(self, batch: tuple[Tensor, ...]) -> Tensor:
        maps, labels = batch
        return self.error(self.head(maps.float().permute(0, 3, 1, 2)), labels)

    def describe(self, pixels: Pixels) -> Tensor:
        if self.judged is None:
            return super().describe(pixels)
        if (key := digests.of_bytes(pixels.tobytes())) not in self.judged:
            self.judged[key] = self._quickly(pixels)
        return self.judged[key].to(self.device, torch.float32)

    def groups(self, steps: int) -> list[dict[str, Any]]:
        return [{"params": list(self.head.parameters())}]

    def finish(self) -> None:
        super().finish()
        self.judged = None
        vars(self).pop("described", None)

    def _quickly(self, pixels: Pixels) -> Tensor:
        half = half_type(self.device, self.settings.precision, self.heavy)
        with torch.autocast(self.device.type, half, enabled=half is not None):
            return super().describe(pixels).to("cpu", torch.float16)


class Pretrained(RegionClassifier[PretrainedSettings]):
    Settings = PretrainedSettings
    requires = [*RegionClassifier.requires, "transformers"]
    network: TunedNetwork

    @property
    def kept(self) -> nn.Module:
        return self.network.head

    def build(self) -> TunedNetwork:
        files = {name: each.tobytes() for name, each in self.weights.items() if FILES in name}
        backbone = Backbone.from_files(files) if files else Backbone(self.settings.backbone)
        network = TunedNetwork if self.settings.finetune else FrozenNetwork
        return network(self.settings, self.data, backbone)

    def fit(self, trial: Trial) -> None:
        super().fit(trial)
        for name, content in self.network.backbone.files().items():
            self.weights[FILES + name] = np.frombuffer(content, np.uint8)
