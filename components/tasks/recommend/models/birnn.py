"""The hybrid paper's bidirectional RNN alone, beside the mean of the whole history."""

from torch import Tensor, nn

from bakeoff.components.nn.recurrent import Cell
from bakeoff.components.tasks.recommend.models.branches import SequenceBranch
from bakeoff.components.tasks.recommend.models.past import Past, signal_count
from bakeoff.components.tasks.recommend.models.reading import (
    ReadingNetwork,
    ReadingRecommender,
    ReadingSettings,
)
from bakeoff.components.tasks.recommend.models.towers import ItemTower


class BiRNNSettings(ReadingSettings):
    cell: Cell = "gru"


class BiRNNReader(nn.Module):
    def __init__(self, width: int, cell: Cell, signals: int) -> None:
        super().__init__()
        self.branch = SequenceBranch(width, cell, signals)
        self.long_term = nn.Linear(width, width, bias=False)

    def forward(self, past: Past) -> tuple[Tensor, float]:
        return self.branch(past) + self.long_term(past.mean), 0.0


class BiRNNRecommender(ReadingRecommender[BiRNNSettings]):
    Settings = BiRNNSettings

    def build(self) -> ReadingNetwork:
        width, cell = self.settings.width, self.settings.cell
        tower = ItemTower(self.data.catalogue, width, ids=True, metadata=True, cnn=False)
        return ReadingNetwork(
            self.settings, self.data, tower, BiRNNReader(width, cell, signal_count(self.data))
        )
