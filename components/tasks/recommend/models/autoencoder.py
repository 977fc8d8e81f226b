"""The hybrid paper's autoencoder alone: the items of a history in, the user's taste out."""

from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.autoencoder import ResidualAutoencoder
from bakeoff.components.tasks.recommend.models.past import Past
from bakeoff.components.tasks.recommend.models.reading import (
    ReadingNetwork,
    ReadingRecommender,
    ReadingSettings,
)
from bakeoff.components.tasks.recommend.models.towers import ItemTower


class AutoencoderSettings(ReadingSettings):
    bottleneck: PositiveInt = 32
    reconstruction_weight: float = Field(0.1, ge=0)


class AutoencoderReader(nn.Module):
    def __init__(self, settings: AutoencoderSettings) -> None:
        super().__init__()
        self.weight = settings.reconstruction_weight
        self.autoencoder = ResidualAutoencoder(settings.width, settings.bottleneck)

    def forward(self, past: Past) -> tuple[Tensor, Tensor]:
        _, rebuilt = self.autoencoder(past.mean)
        return rebuilt, self.weight * functional.mse_loss(rebuilt, past.mean.detach())


class AutoencoderRecommender(ReadingRecommender[AutoencoderSettings]):
    Settings = AutoencoderSettings

    def build(self) -> ReadingNetwork:
        width = self.settings.width
        tower = ItemTower(self.data.catalogue, width, ids=True, metadata=False, cnn=False)
        return ReadingNetwork(self.settings, self.data, tower, AutoencoderReader(self.settings))
