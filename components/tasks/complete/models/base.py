"""What every completer is: a model that gives chances to the values of each hole."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.complete.codebook import HOLE, Codes, Field
from bakeoff.components.tasks.complete.confidence import Floats, fit_scale, scaled
from bakeoff.components.tasks.complete.features import Features
from bakeoff.components.tasks.complete.ledger import Ledger
from bakeoff.components.tasks.complete.marking import mark
from bakeoff.components.tasks.model import CALIBRATION, Model, S
from bakeoff.components.tasks.tally import Tally

ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Chances:
    """For the holes of one field, from the top down."""

    known: NDArray[np.float32]  # [holes, the field's values]
    copies: Codes | None = None  # [holes, n] codes of other cells, perhaps new ones, or HOLE
    copying: NDArray[np.float32] | None = None  # [holes, n] the chance of being a copy of each


class Completer(Model[S, Ledger]):
    @abstractmethod
    def chances(self, codes: Codes) -> Iterable[Chances]:
        """For each field in turn. `codes` [rows, fields] are in order, with HOLE for a hole."""

    def guess(self, codes: Codes) -> tuple[Codes, Floats]:
        """[rows, fields] a code and a confidence for each hole, and HOLE where there is none."""
        guesses, confidence = np.full(codes.shape, HOLE), np.zeros(codes.shape)
        scales = self.weights[CALIBRATION].reshape(-1, 2) if CALIBRATION in self.weights else None
        for first in range(0, len(codes), ROWS_AT_ONCE):
            block = codes[first : first + ROWS_AT_ONCE]
            answers = zip(self.data.book.fields, self.chances(block), strict=True)
            for number, (field, chances) in enumerate(answers):
                holes = first + np.flatnonzero(block[:, number] == HOLE), number
                guesses[holes], sure = _best(field, chances)
                confidence[holes] = sure if scales is None else scaled(sure, scales[number])
        if not np.isfinite(confidence).all():
            raise UserError("the model gave chances that are not finite")
        return guesses, confidence * (guesses != HOLE)

    def calibrate(self, features: Features) -> None:
        """On cells hidden at random and on those hidden as the table's own gaps are, together."""
        self.weights.pop(CALIBRATION, None)
        exams = filter(None, [features.exam("validation"), features.own_gaps_exam("validation")])
        fields = map(Tally.joined, zip(*(mark(self, exam) for exam in exams), strict=True))
        scales = [fit_scale(tally.confidence, tally.right) for tally in fields]
        self.weights[CALIBRATION] = np.concatenate(scales)


def _best(field: Field, chances: Chances) -> tuple[Codes, Floats]:
    """A category's likeliest value. A number's median, and the chance that it is near enough."""
    rows, known = np.arange(len(chances.known)), chances.known
    new_codes, new_chances = np.full((len(rows), 1), HOLE), np.zeros((len(rows), 1))
    if chances.copies is not None and chances.copying is not None:
        copies, known = chances.copies, known.copy()
        listed = (copies != HOLE) & (copies < field.size)
        np.add.at(known, (listed.nonzero()[0], copies[listed]), chances.copying[listed])
        alike = (copies[:, :, None] == copies[:, None]) * chances.copying[:, None]
        new_codes, new_chances = copies, alike.sum(-1) * (copies >= field.size)
    if field.kind == "number" and field.size:
        running = known.cumsum(1)
        median = (running >= running[:, -1:] / 2).argmax(1)
        near = np.abs(field.centres[:, None] - field.centres) <= field.tolerance
        return median, (known * near[median]).sum(1)
    new = new_chances.argmax(1)
    code, chance = new_codes[rows, new], new_chances[rows, new]
    if not field.size:
        return code, chance
    best = known.argmax(1)
    return np.where(chance > known[rows, best], code, best), np.maximum(chance, known[rows, best])
