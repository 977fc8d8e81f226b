"""GAIN (Yoon, Jordon and van der Schaar, 2018): a critic tells filled cells from given ones.

The original reconstructs only the given cells, by squared error, and does little better than the
mode on categories. To give it a fair chance, its generator has a softmax for each field, learns
from the hidden cells too, and shows the critic a drawn value, which looks like a given one.
"""

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from bakeoff.components.tasks.complete.codebook import HOLE, Codebook
from bakeoff.components.tasks.complete.ledger import Ledger
from bakeoff.components.tasks.complete.models.autoencoder import AutoencoderSettings, RecordNetwork
from bakeoff.components.tasks.complete.models.cells import CellsIn
from bakeoff.components.tasks.complete.models.masked import MaskedCompleter


class GAINSettings(AutoencoderSettings):
    SPACE = {"adversarial_weight": (0.03, 10)}

    hint_rate: float = Field(0.8, ge=0, lt=1)  # the share of cells whose origin the critic is told
    adversarial_weight: NonNegativeFloat = 0.5
    all_weight: NonNegativeFloat = 0.2


class Critic(nn.Module):
    def __init__(self, book: Codebook, width: int) -> None:
        super().__init__()
        fields = len(book.fields)
        self.cells, self.hints = CellsIn(book, width), nn.Linear(fields, width)
        self.layers = nn.Sequential(
            nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, fields)
        )

    def forward(self, cells: list[Tensor], hints: Tensor) -> Tensor:
        """Logits [records, fields] of having been given."""
        logits: Tensor = self.layers(self.cells.soft(cells) + self.hints(hints))
        return logits


class GAINNetwork(RecordNetwork):
    def __init__(self, settings: GAINSettings, ledger: Ledger) -> None:
        super().__init__(settings, ledger)
        self.critic = Critic(ledger.book, settings.width)
        self.hint_rate, self.adversarial_weight = settings.hint_rate, settings.adversarial_weight

    def loss(self, batch: tuple[Tensor, ...]) -> Tensor:
        """Both players' losses in one, each kept from the other's weights."""
        truth, shown = batch
        logits = self.cells_out(self.read(shown, None).flatten(0, 1))
        chances = [each.log_softmax(-1) for each in logits]
        codes = shown.minimum(self.cells_in.sizes).flatten(0, 1)
        given = codes != HOLE
        cells = []
        for field, logs in enumerate(chances):
            real = codes[:, field, None] == torch.arange(logs.shape[1], device=logs.device)
            cells.append(real + ~given[:, field, None] * functional.gumbel_softmax(logs, hard=True))
        untold = torch.rand(given.shape, device=given.device) >= self.hint_rate
        hints = (given.float() - 0.5) * ~untold
        verdicts = self.critic([each.detach() for each in cells], hints)
        frozen = {name: weights.detach() for name, weights in self.critic.named_parameters()}
        fooled = functional.logsigmoid(functional_call(self.critic, frozen, (cells, hints)))
        mistaken = -functional.logsigmoid(torch.where(given, verdicts, -verdicts))
        game = (mistaken - self.adversarial_weight * fooled * ~given) * untold
        return self.cross_entropy(chances, truth, shown) + game.sum() / untold.sum().clamp(min=1)

    def finish(self) -> None:
        del self.critic


class GAIN(MaskedCompleter[GAINSettings]):
    Settings = GAINSettings

    def build(self) -> GAINNetwork:
        return GAINNetwork(self.settings, self.data)
