"""What the completing networks share: they learn by hiding known cells in windows of records."""

from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor
from torch.nn import functional

from bakeoff.components.nn.network import Network
from bakeoff.components.tasks.complete.codebook import HOLE, Codes
from bakeoff.components.tasks.complete.ledger import Ledger
from bakeoff.components.tasks.complete.models.base import Chances, Completer
from bakeoff.components.tasks.complete.models.cells import CellsIn, CellsOut, Transitions
from bakeoff.components.tasks.complete.neighbours import Neighbours
from bakeoff.components.tasks.neural import NeuralModel, NeuralSettings

EPOCH_ROWS = 40_000  # at least; a small table is gone through several times in an epoch
NEW = 2**32  # added to a code, it makes it one that was never seen
# With `varied`, the share of windows in which...
OWN_GAPS = 0.3  # the table's own gaps are copied
EMPTY_COLUMN = 0.03  # a given field is hidden throughout
NEW_COLUMN = 0.02  # a given category has only new values, as a later year does
NEW_TIMES = 0.3  # the year has
OUT_OF_ORDER = 0.04  # the records come from anywhere
CUT_SHORT = 0.08  # the file ends early
NEW_CELL = 0.005  # and the share of all categorical cells that are new


class MaskedSettings(NeuralSettings):
    SPACE = {"width": [64, 128, 256], "dropout": [0, 0.1, 0.3], "recency": [0, 0.5, 1, 2]}

    width: int = Field(96, ge=2)
    window: int = Field(32, ge=4, multiple_of=4)  # records
    batch_size: PositiveInt = 32  # windows
    mask_rate: float = Field(0.3, gt=0, lt=1)
    varied: bool = True  # also train on the table's own gaps, new values, and short files
    recency: NonNegativeFloat = 1  # later records are drawn more often, by this power
    masked_weight: PositiveFloat = 2  # of the cross-entropy on the hidden cells
    all_weight: NonNegativeFloat = 0  # and of that on all cells
    dropout: float = Field(0.1, ge=0, lt=1)
    epochs: PositiveInt | None = 16
    patience: PositiveInt = 4
    slack: NonNegativeFloat = 0.002  # accuracy levels off before the rarer values are learned
    learning_rate: PositiveFloat = 0.01
    weight_decay: NonNegativeFloat = 0.1
    averaging: float = Field(0.98, ge=0, lt=1)


class MaskedNetwork(Network[tuple[Tensor, ...]]):
    """A subclass says how to `read` each record. With `copy`, a hole may copy a neighbour."""

    replayable = True

    def __init__(self, settings: MaskedSettings, ledger: Ledger, copy: bool = False) -> None:
        super().__init__()
        self.settings, self.ledger, self.copy = settings, ledger, copy
        self.cells_in = CellsIn(ledger.book, settings.width)
        self.cells_out = CellsOut(ledger.book, settings.width, extra=2 * copy)
        self.transitions = Transitions(ledger.book) if copy else None
        kinds = np.array([field.kind for field in ledger.book.fields])
        self.novelty = np.select([kinds == "year", kinds == "category"], [NEW_TIMES, NEW_COLUMN])

    def read(self, codes: Tensor, around: Neighbours | None) -> Tensor:
        """[windows, records, fields] -> [windows, records, width]"""
        raise NotImplementedError

    @property
    def examples(self) -> int:
        rows = len(self.ledger.codes)
        return max(rows, min(8 * rows, EPOCH_ROWS)) // self.settings.window

    def sample(self, batch_size: int, random: np.random.Generator) -> tuple[Tensor, ...]:
        """The truth [windows, records, fields], and the same with cells hidden."""
        settings, total = self.settings, len(self.ledger.codes)
        steps = np.arange(settings.window)

        def some(share: float | np.ndarray, *shape: int) -> np.ndarray:
            return np.asarray(random.random((batch_size, *shape)) < share * settings.varied)

        places = total * random.random((batch_size, len(steps))) ** (1 / (1 + settings.recency))
        runs = places[:, :1] + steps - len(steps) // 2
        rows = np.floor(np.where(some(OUT_OF_ORDER, 1), places, runs)).astype(np.int64)
        ends = np.where(some(CUT_SHORT, 1), len(steps) ** random.random((batch_size, 1)), np.inf)
        absent = (
            (rows < 0) | (rows >= total) | (steps >= ends.round() if settings.varied else False)
        )
        truth = np.where(absent[..., None], HOLE, self.ledger.codes[rows.clip(0, total - 1)])

        fields, gaps = truth.shape[-1], self.ledger.gaps
        new = some(self.novelty, 1, fields) | some(NEW_CELL * (self.novelty > 0), *truth.shape[1:])
        truth += NEW * (new & (truth != HOLE))
        spread = settings.varied * random.uniform(-0.6, 0.6, (batch_size, 1, 1))
        hidden = random.random(truth.shape) < settings.mask_rate * (1 + spread)
        if len(gaps):
            own = gaps[random.integers(len(gaps), size=rows.shape)] & some(0.5, len(steps), 1)
            hidden = np.where(some(OWN_GAPS, 1, 1), own, hidden)
        hidden |= some(EMPTY_COLUMN, 1, fields)
        return self.tensor(truth), self.tensor(np.where(hidden, HOLE, truth))

    def loss(self, batch: tuple[Tensor, ...]) -> Tensor:
        truth, shown = batch
        around = Neighbours.of(shown) if self.copy else None
        logits = self.cells_out(self.read(shown, around).flatten(0, 1))
        chances = [self._log_chances(*each, around and around.flat()) for each in enumerate(logits)]
        return self.cross_entropy(chances, truth, shown, around)

    def cross_entropy(
        self, chances: list[Tensor], truth: Tensor, shown: Tensor, around: Neighbours | None = None
    ) -> Tensor:
        slots = truth.minimum(self.cells_in.sizes).clamp(min=0).flatten(0, 1)[..., None]
        if around:  # a value can be reached in three ways, and their chances add up
            sides = self.cells_in.sizes[:, None] + torch.arange(1, 3, device=slots.device)
            slots = torch.cat([slots, sides.expand(len(slots), -1, -1)], -1)
        ways = torch.stack([each.gather(1, slots[:, n]) for n, each in enumerate(chances)], 1)
        ways = ways.unflatten(0, truth.shape[:2])
        if around:
            copied = around.codes == truth[..., None]
            # Naming "a new value" earns nothing where a neighbour would have told which.
            named = (truth < self.cells_in.sizes) | ~copied.any(-1)
            ways = ways.masked_fill(~torch.cat([named[..., None], copied], -1), -1e4)
        surprise, known = -ways.logsumexp(-1), truth != HOLE

        def mean(cells: Tensor) -> Tensor:
            return torch.sum(surprise * cells) / cells.sum().clamp(min=1)

        on_masked, on_all = mean(known & (shown == HOLE)), mean(known)
        return self.settings.masked_weight * on_masked + self.settings.all_weight * on_all

    def forward(self, codes: Tensor) -> Iterator[Chances]:
        """[rows, fields]"""
        window = self.settings.window
        windows = functional.pad(codes, (0, 0, 0, -len(codes) % window), value=HOLE)
        around = Neighbours.of(windows) if self.copy else None  # they reach past a window's edge
        records = self.read(windows.unflatten(0, (-1, window)), around and around.cut(window))
        holes = [column.nonzero()[:, 0] for column in (codes == HOLE).T]
        for field, logits in enumerate(self.cells_out(records.flatten(0, 1), holes)):
            near = around and around.take(holes[field])
            chances = self._log_chances(field, logits, near).exp().numpy(force=True)
            known = chances[:, : self.ledger.book.fields[field].size]
            if near is None:
                yield Chances(known)
            else:
                yield Chances(known, near.codes[:, field].numpy(force=True), chances[:, -2:])

    def _log_chances(self, field: int, logits: Tensor, around: Neighbours | None) -> Tensor:
        """The last two logits are for copying the neighbours of each cell.

        Half of a neighbour's own logit is added: a value that suits the record is copied sooner.
        """
        if around and self.transitions:
            codes = around.codes[:, field]
            logits = self.transitions(field, logits, codes, around.nearness[:, field])
            values, copying = logits.split([logits.shape[1] - 2, 2], dim=1)
            copies = copying + values.gather(1, codes.clamp(0, values.shape[1] - 1)) / 2
            logits = torch.cat([values, copies.masked_fill(codes == HOLE, -1e4)], dim=1)
        return logits.log_softmax(-1)


S = TypeVar("S", bound=MaskedSettings)


class MaskedCompleter(NeuralModel[S, Ledger, MaskedNetwork], Completer[S], Generic[S]):
    @torch.no_grad()
    def chances(self, codes: Codes) -> list[Chances]:
        return list(self.network.forward(self.network.tensor(codes)))
