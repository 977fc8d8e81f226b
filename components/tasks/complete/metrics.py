"""Accuracy and macro precision, recall and F1 on hidden cells, as means over the fields to fill."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.tasks.complete.codebook import Field
from bakeoff.components.tasks.complete.features import Features
from bakeoff.components.tasks.complete.marking import MOST_UNITS, mark
from bakeoff.components.tasks.complete.models.base import Completer
from bakeoff.components.tasks.tally import Tally
from bakeoff.components.tasks.task import Split

FIGURES = ["accuracy", "precision", "recall", "f1"]


@dataclass(frozen=True)
class CellScores:
    fields: list[Field]
    units: int
    at_random: list[Tally]  # one for each field
    own_gaps: list[Tally] | None

    def __len__(self) -> int:
        return self.units

    def overall(self) -> "pd.Series[float]":
        return self.resampled(self.once).iloc[0]

    @property
    def once(self) -> NDArray[np.float32]:
        """The draw that takes each unit once."""
        return np.ones((1, self.units), np.float32)

    def to_fill(self, tallies: list[Tally]) -> list[Tally]:
        pairs = zip(self.fields, tallies, strict=True)
        return [tally for field, tally in pairs if field.fill and field.size and len(tally.truth)]

    def resampled(self, draws: NDArray[np.float32]) -> pd.DataFrame:
        filled = self.to_fill(self.at_random)
        figures = _mean(filled, draws)
        figures["calibration_error"] = Tally.joined(filled).calibration_error(draws)
        pairs = zip(self.fields, self.at_random, strict=True)
        if times := [tally for field, tally in pairs if field.is_time and len(tally.truth)]:
            figures["time_accuracy"] = _mean(times, draws)["accuracy"]
            figures["accuracy_with_time"] = _mean(filled + times, draws)["accuracy"]
        if self.own_gaps and (gaps := self.to_fill(self.own_gaps)):
            cells = Tally.joined(gaps)  # each field counts as often as it goes missing
            figures["own_gaps_accuracy"] = cells.accuracy(draws)
            figures["own_gaps_calibration_error"] = cells.calibration_error(draws)
        return figures


def _mean(tallies: list[Tally], draws: NDArray[np.float32]) -> pd.DataFrame:
    figures = [tally.resampled(draws)[FIGURES].to_numpy() for tally in tallies]
    return pd.DataFrame(np.mean(figures, axis=0), columns=FIGURES)


def score(
    model: Completer[Any], features: Features, split: Split, most: int | None = None
) -> CellScores:
    exam = features.exam(split, most)
    own_gaps = None if most else features.own_gaps_exam(split)
    units = min(len(exam.codes), MOST_UNITS)
    return CellScores(
        model.data.book.fields,
        units,
        mark(model, exam),
        mark(model, own_gaps) if own_gaps else None,
    )
