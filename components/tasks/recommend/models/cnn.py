"""The hybrid paper's CNN alone. Items have no id here: only their picture, text and metadata."""

from torch import Tensor, nn

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.recommend.models.branches import ItemBranch
from bakeoff.components.tasks.recommend.models.past import Past
from bakeoff.components.tasks.recommend.models.reading import (
    ReadingNetwork,
    ReadingRecommender,
    ReadingSettings,
)
from bakeoff.components.tasks.recommend.models.towers import ItemTower


class CNNReader(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = ItemBranch(width)

    def forward(self, past: Past) -> tuple[Tensor, float]:
        return self.branch(past), 0.0


class CNNRecommender(ReadingRecommender[ReadingSettings]):
    def build(self) -> ReadingNetwork:
        width = self.settings.width
        tower = ItemTower(self.data.catalogue, width, ids=False, metadata=True, cnn=True)
        if not tower.cnn:
            raise UserError("the cnn model needs images, or an item table with titles or text")
        return ReadingNetwork(self.settings, self.data, tower, CNNReader(width))
