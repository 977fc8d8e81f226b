"""Accuracy and macro precision, recall and F1 of guesses among classes, under any resample."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints = NDArray[np.int64]
CONFIDENCE_BANDS = 10
MAX_UNITS = 5000


def grouped(cases: int, most: int = MAX_UNITS) -> Ints:
    """[cases] the unit of each. Neighbours share one where there are many, to bound a bootstrap."""
    return np.arange(cases) * min(cases, most) // cases


@dataclass(frozen=True)
class Tally:
    """Each array is [cases]. Classes are whole numbers."""

    units: Ints  # what the bootstrap resamples
    truth: Ints
    guesses: Ints
    confidence: NDArray[np.floating[Any]]

    @classmethod
    def joined(cls, tallies: Sequence[Self]) -> Self:
        columns = ((each.units, each.truth, each.guesses, each.confidence) for each in tallies)
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    @property
    def right(self) -> NDArray[np.bool_]:
        return np.asarray(self.truth == self.guesses)

    def accuracy(self, draws: NDArray[np.float32]) -> NDArray[np.float64]:
        wrong, right = self._sums(draws, self.right.astype(np.int64), 2).T
        return _ratio(right, right + wrong)

    def resampled(self, draws: NDArray[np.float32]) -> pd.DataFrame:
        """As in scikit-learn, a macro mean is over the classes that are true or guessed."""
        names, classes = np.unique([self.truth, self.guesses], return_inverse=True)
        truth, guesses = classes.reshape(2, -1)
        real = self._sums(draws, truth, len(names))
        said = self._sums(draws, guesses, len(names))
        hits = self._sums(draws, truth, len(names), self.right)
        present = np.count_nonzero(real + said, axis=1)
        recalls = _ratio(hits, real).sum(1)
        return pd.DataFrame(
            {
                "accuracy": _ratio(hits.sum(1), real.sum(1)),
                "macro_accuracy": _ratio(recalls, np.count_nonzero(real, axis=1)),
                "precision": _ratio(_ratio(hits, said).sum(1), present),
                "recall": _ratio(recalls, present),
                "f1": _ratio(_ratio(2 * hits, real + said).sum(1), present),
            }
        )

    def calibration_error(self, draws: NDArray[np.float32]) -> NDArray[np.float64]:
        """How far confidence lies from accuracy, over ten equal bands of confidence.

        Resampling adds to such an error, so the resamples are centred on the measured one.
        """
        draws = np.vstack([np.ones_like(draws[0]), draws])
        gaps = self._sums(draws, self._bands, CONFIDENCE_BANDS, self.confidence - self.right)
        cases = self._sums(draws, self._bands, CONFIDENCE_BANDS).sum(1)
        measured, errors = np.split(_ratio(np.abs(gaps).sum(1), cases), [1])
        return np.asarray(errors - errors.mean() + measured).clip(min=0)

    def reliability(self) -> list[tuple[float, float, int]]:
        """The mean confidence, the accuracy and the number of cases, in each band that has any."""
        cases = pd.DataFrame({"confidence": self.confidence.astype(float), "right": self.right})
        return [
            (band["confidence"].mean(), band["right"].mean(), len(band))
            for _, band in cases.groupby(self._bands)
        ]

    @property
    def _bands(self) -> Ints:
        return (self.confidence * CONFIDENCE_BANDS).astype(np.int64).clip(max=CONFIDENCE_BANDS - 1)

    def _sums(self, draws: NDArray[Any], bins: Ints, width: int, values: Any = 1) -> NDArray[Any]:
        """[resamples, bins]"""
        values = np.broadcast_to(values, len(bins)).astype(np.float64)
        return np.asarray(draws @ csr_array((values, (self.units, bins)), (draws.shape[1], width)))


def _ratio(part: NDArray[Any], whole: NDArray[Any]) -> NDArray[np.float64]:
    return np.asarray(part / np.where(whole > 0, whole, 1))
