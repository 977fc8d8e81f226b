"""The plain CNN with a shortcut around each pair of convolutions (He et al., 2016)."""

from torch import Tensor, nn

from bakeoff.components.tasks.classify.models.regions import RegionClassifier
from bakeoff.components.tasks.classify.models.scratch import ScratchNetwork, ScratchSettings, pair


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = pair(channels)

    def forward(self, maps: Tensor) -> Tensor:
        change: Tensor = self.branch(maps)
        return maps + change


class ResNet(RegionClassifier[ScratchSettings]):
    Settings = ScratchSettings

    def build(self) -> ScratchNetwork:
        return ScratchNetwork(self.settings, self.data, attention=False, body=Residual)
