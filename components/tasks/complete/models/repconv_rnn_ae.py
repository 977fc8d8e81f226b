"""Cao, Bu and Han's RepConv-RNN-AE, which reads a window of records as a sequence.

The encoder is three RepConv blocks and recurrent layers. The decoder is recurrent layers, two
rounds of upsampling and RepConv, and a convolution of kernel 1. The paper does not say where it
downsamples: here, by strided convolutions after the second and third blocks.

A quarter of the length cannot carry every record's cells. So by default each record also skips the
bottleneck, and a hole may copy the nearest value above or below it, even one new since training.
"""

from pydantic import Field, PositiveInt
from torch import Tensor, nn

from bakeoff.components.nn.autoencoder import ResidualBlock
from bakeoff.components.nn.repconv import RepConvBlock
from bakeoff.components.tasks.complete.ledger import Ledger
from bakeoff.components.tasks.complete.models.masked import (
    MaskedCompleter,
    MaskedNetwork,
    MaskedSettings,
)
from bakeoff.components.tasks.complete.neighbours import Neighbours


class RepConvSettings(MaskedSettings):
    SPACE = {"channels": [8, 16, 32, 64]}
    # The paper gives no widths, optimizer or length of training.
    PRESETS = {
        "paper": {
            "layers": 4,
            "channels": 96,
            "skip": False,
            "copying": False,
            "varied": False,
            "recency": 0,
            "all_weight": 1,
            "dropout": 0,
            "learning_rate": 0.003,
            "epochs": 100,
            "patience": 20,
        }
    }

    channels: int = Field(16, ge=2, multiple_of=2)
    layers: PositiveInt = 1  # recurrent ones, in each of the encoder and the decoder
    skip: bool = True
    copying: bool = True


class RecurrentLayer(nn.Module):
    """A BiGRU that adds to its input. Without that, the paper's eight in a row learn nothing."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.rnn = nn.GRU(channels, channels // 2, batch_first=True, bidirectional=True)

    def forward(self, sequence: Tensor) -> Tensor:
        states: Tensor = self.rnn(sequence)[0]
        return sequence + states


class SequenceAutoencoder(nn.Module):
    def __init__(self, channels: int, layers: int) -> None:
        super().__init__()
        self.down = nn.Sequential(
            RepConvBlock(channels),
            RepConvBlock(channels),
            nn.Conv1d(channels, channels, 2, stride=2),
            RepConvBlock(channels),
            nn.Conv1d(channels, channels, 2, stride=2),
        )
        self.encoder, self.decoder = (
            nn.Sequential(*(RecurrentLayer(channels) for _ in range(layers))) for _ in range(2)
        )
        self.up = nn.Sequential(
            nn.ConvTranspose1d(channels, channels, 2, stride=2),
            RepConvBlock(channels),
            nn.ConvTranspose1d(channels, channels, 2, stride=2),
            RepConvBlock(channels),
        )

    def forward(self, records: Tensor) -> Tensor:
        """[windows, records, channels] -> the same"""
        code = self.encoder(self.down(records.mT).mT)
        restored: Tensor = self.up(self.decoder(code).mT)
        return restored.mT


class RepConvNetwork(MaskedNetwork):
    def __init__(self, settings: RepConvSettings, ledger: Ledger) -> None:
        super().__init__(settings, ledger, settings.copying)
        width, channels, fields = settings.width, settings.channels, len(ledger.book.fields)
        self.likeness = nn.Linear(5 * fields, width, bias=False) if settings.copying else None
        self.sequence = nn.Sequential(
            nn.Linear(width, channels),
            SequenceAutoencoder(channels, settings.layers),
            nn.Dropout(settings.dropout),
            nn.Linear(channels, width),
        )
        self.skip = ResidualBlock(width) if settings.skip else None

    def read(self, codes: Tensor, around: Neighbours | None) -> Tensor:
        records: Tensor = self.cells_in(codes)
        if around and self.likeness:
            records = records + self.likeness(around.likeness(codes))
        context: Tensor = self.sequence(records)
        return self.skip(records + context) if self.skip else context

    def finish(self) -> None:
        for block in list(self.modules()):
            if isinstance(block, RepConvBlock):
                block.fold()


class RepConvRNNAE(MaskedCompleter[RepConvSettings]):
    Settings = RepConvSettings

    def build(self) -> RepConvNetwork:
        return RepConvNetwork(self.settings, self.data)
