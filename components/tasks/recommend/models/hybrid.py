"""The CNN + BiRNN + autoencoder recommender, as one network.

The item tower's features of a history and the BiRNN's reading of it are combined and compressed by
the autoencoder. A fusion layer joins all three. Ranking loss, reconstruction MSE and genre
cross-entropy are trained together.

The paper does not say how its fused vector becomes a list. Here it is matched with the item
tower's vectors, which also hold an id embedding. The fusion layer is linear, as a ReLU would leave
no way to count against an item.
"""

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.autoencoder import ResidualAutoencoder
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.models.autoencoder import AutoencoderSettings
from bakeoff.components.tasks.recommend.models.birnn import BiRNNSettings
from bakeoff.components.tasks.recommend.models.branches import ItemBranch, SequenceBranch
from bakeoff.components.tasks.recommend.models.past import Past, signal_count
from bakeoff.components.tasks.recommend.models.reading import (
    ReadingNetwork,
    ReadingRecommender,
)
from bakeoff.components.tasks.recommend.models.towers import ItemTower


class HybridSettings(BiRNNSettings, AutoencoderSettings):
    width: int = Field(128, ge=2)
    dropout: float = Field(0.5, ge=0, lt=1)
    # The ablations.
    cnn: bool = True
    rnn: bool = True
    autoencoder: bool = True
    shuffle_posters: bool = False  # a control: the same items have pictures, but the wrong ones


class HybridReader(nn.Module):
    def __init__(self, settings: HybridSettings, signals: int) -> None:
        super().__init__()
        width = settings.width
        self.reconstruction_weight = settings.reconstruction_weight
        self.branches = nn.ModuleList([ItemBranch(width)])
        if settings.rnn:
            self.branches.append(SequenceBranch(width, settings.cell, signals))
        combined = width * len(self.branches)
        self.autoencoder = None
        if settings.autoencoder:
            self.autoencoder = ResidualAutoencoder(combined, settings.bottleneck)
        self.fusion = nn.Linear(combined + settings.bottleneck * settings.autoencoder, width)

    def forward(self, past: Past) -> tuple[Tensor, Tensor | float]:
        combined = torch.cat([branch(past) for branch in self.branches], dim=-1)
        if not self.autoencoder:
            return self.fusion(combined), 0.0
        code, rebuilt = self.autoencoder(combined)
        # The target is detached, or the branches would shrink their features to ease the task.
        reconstruction = functional.mse_loss(rebuilt, combined.detach())
        taste = self.fusion(torch.cat([combined, code], dim=-1))
        return taste, self.reconstruction_weight * reconstruction


def hybrid_parts(settings: HybridSettings, corpus: Corpus) -> tuple[ItemTower, HybridReader]:
    catalogue = corpus.catalogue
    if settings.shuffle_posters:
        catalogue = catalogue.with_shuffled_pictures()
    tower = ItemTower(catalogue, settings.width, ids=True, metadata=True, cnn=settings.cnn)
    return tower, HybridReader(settings, signal_count(corpus))


class Hybrid(ReadingRecommender[HybridSettings]):
    Settings = HybridSettings

    def build(self) -> ReadingNetwork:
        return ReadingNetwork(self.settings, self.data, *hybrid_parts(self.settings, self.data))
