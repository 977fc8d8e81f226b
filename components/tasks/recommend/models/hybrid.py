"""The CNN + BiRNN + autoencoder recommender, as one network.

The item tower's features of a history and the BiRNN's reading of it are combined and compressed by
the autoencoder. A fusion layer joins all three. Ranking loss, reconstruction MSE and genre
cross-entropy are trained together.

The paper does not say how its fused vector becomes a list. Here it is matched with the item
tower's vectors, which also hold an id embedding. The fusion layer is linear, as a ReLU would leave
no way to count against an item.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.autoencoder import ResidualAutoencoder
from bakeoff.components.tasks.recommend.models.autoencoder import AutoencoderSettings
from bakeoff.components.tasks.recommend.models.birnn import BiRNNSettings
from bakeoff.components.tasks.recommend.models.branches import ItemBranch, SequenceBranch
from bakeoff.components.tasks.recommend.models.reading import (
    Past,
    ReadingNetwork,
    ReadingRecommender,
)
from bakeoff.components.tasks.recommend.models.towers import ItemTower


class HybridSettings(BiRNNSettings, AutoencoderSettings):
    pass


class HybridReader(nn.Module):
    def __init__(self, settings: HybridSettings) -> None:
        super().__init__()
        width = settings.width
        self.reconstruction_weight = settings.reconstruction_weight
        self.cnn = ItemBranch(width)
        self.rnn = SequenceBranch(width, settings.cell)
        self.autoencoder = ResidualAutoencoder(2 * width, settings.bottleneck)
        self.fusion = nn.Linear(2 * width + settings.bottleneck, width)

    def forward(self, past: Past) -> tuple[Tensor, Tensor]:
        combined = torch.cat([self.cnn(past), self.rnn(past)], dim=-1)
        code, rebuilt = self.autoencoder(combined)
        # The target is detached, or the branches would shrink their features to ease the task.
        reconstruction = functional.mse_loss(rebuilt, combined.detach())
        taste = self.fusion(torch.cat([combined, code], dim=-1))
        return taste, self.reconstruction_weight * reconstruction


class Hybrid(ReadingRecommender[HybridSettings]):
    Settings = HybridSettings

    def build(self) -> ReadingNetwork:
        width = self.settings.width
        tower = ItemTower(self.data.catalogue, width, ids=True, metadata=True, cnn=True)
        return ReadingNetwork(self.settings, self.data, tower, HybridReader(self.settings))
