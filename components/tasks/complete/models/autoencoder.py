"""A plain denoising autoencoder, which sees one record at a time."""

from pydantic import PositiveInt
from torch import Tensor, nn

from bakeoff.components.tasks.complete.ledger import Ledger
from bakeoff.components.tasks.complete.models.masked import (
    MaskedCompleter,
    MaskedNetwork,
    MaskedSettings,
)
from bakeoff.components.tasks.complete.neighbours import Neighbours


class AutoencoderSettings(MaskedSettings):
    bottleneck: PositiveInt = 64


class RecordNetwork(MaskedNetwork):
    def __init__(self, settings: AutoencoderSettings, ledger: Ledger) -> None:
        super().__init__(settings, ledger)
        self.layers = nn.Sequential(
            nn.GELU(),
            nn.Linear(settings.width, settings.bottleneck),
            nn.LayerNorm(settings.bottleneck),
            nn.Dropout(settings.dropout),
            nn.Linear(settings.bottleneck, settings.width),
            nn.GELU(),
        )

    def read(self, codes: Tensor, around: Neighbours | None) -> Tensor:
        records: Tensor = self.layers(self.cells_in(codes))
        return records


class Autoencoder(MaskedCompleter[AutoencoderSettings]):
    Settings = AutoencoderSettings

    def build(self) -> RecordNetwork:
        return RecordNetwork(self.settings, self.data)
