"""What the tasks that name one class for each case share: splits, confidence and scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.model import CALIBRATION, D, Model, S
from bakeoff.components.tasks.results import Breakdown
from bakeoff.components.tasks.tally import Ints, Tally, grouped

Floats = NDArray[np.float32]
TRAINING, VALIDATION, TEST = range(3)
PARTS = {"validation": VALIDATION, "test": TEST}
SHOWN_CLASSES = 30
SHARPNESSES = np.geomspace(1 / 8, 8, 97)


def stratified(labels: Ints, validation: float, test: float, seed: int) -> Ints:
    """[cases] the part of each. A class of three or more is in every part that has a share."""
    order = np.random.default_rng(seed).permutation(len(labels))
    places = np.empty_like(labels)
    places[order] = pd.Series(order).groupby(labels[order]).cumcount()
    sizes = np.bincount(labels)[labels]
    validating = np.round(validation * sizes).clip(min=validation > 0).clip(max=sizes - 1)
    testing = np.round(test * sizes).clip(min=test > 0).clip(max=sizes - 1 - validating)
    return np.select([places < validating, places < validating + testing], [VALIDATION, TEST])


def prior(labels: Ints, classes: int) -> Floats:
    """The logits of someone who knows only how common each class is."""
    return np.asarray(np.log(np.bincount(labels, minlength=classes) + 0.5), np.float32)


class ClassModel(Model[S, D]):
    """A model whose logits become chances by temperature scaling (Guo et al., 2017)."""

    def calibrated(self, logits: Floats) -> Floats:
        if not np.isfinite(logits).all():
            raise UserError("the model gave scores that are not finite")
        return np.asarray(softmax(logits * float(self.weights.get(CALIBRATION, [1])[0]), axis=1))

    def scale_to(self, logits: Floats, labels: Ints) -> None:
        """With one case's worth of doubt, or a few cases and no mistake would teach certainty."""
        wanted = np.full(logits.shape, 1 / logits.size)
        wanted[np.arange(len(labels)), labels] += 1

        def loss(sharpness: float) -> float:
            return -float((wanted * log_softmax(sharpness * logits, axis=1)).sum())

        self.weights[CALIBRATION] = np.array([min(SHARPNESSES, key=loss)])


@dataclass(frozen=True)
class ClassScores:
    tally: Tally

    @classmethod
    def of(cls, chances: Floats, labels: Ints) -> Self:
        return cls(Tally(grouped(len(labels)), labels, chances.argmax(1), chances.max(1)))

    @classmethod
    def named(cls, chances: Floats, own: Sequence[str], labels: Ints, names: Sequence[str]) -> Self:
        """For a model whose `own` classes may not be the `names` that `labels` stand for."""
        guesses = pd.Index(names).get_indexer(pd.Index(own))[chances.argmax(1)]
        return cls(Tally(grouped(len(labels)), labels, guesses, chances.max(1)))

    def __len__(self) -> int:
        return int(self.tally.units[-1]) + 1

    def overall(self) -> "pd.Series[float]":
        return self.resampled(np.ones((1, len(self)), np.float32)).iloc[0]

    def resampled(self, draws: Floats) -> pd.DataFrame:
        figures = self.tally.resampled(draws).drop(columns="recall")
        return figures.assign(calibration_error=self.tally.calibration_error(draws))

    def by_class(self, classes: Sequence[str]) -> Breakdown:
        truth, right = self.tally.truth, self.tally.right
        shown = np.intersect1d(_commonest(truth), truth)
        return Breakdown(
            title="By class",
            note=f"Test accuracy within each class, for at most the {SHOWN_CLASSES} commonest.",
            figures={classes[each]: right[truth == each].mean() for each in shown},
        )

    def details(self, classes: Sequence[str]) -> dict[str, Any]:
        """For the report: each class's figures, the confusion matrix and the calibration."""
        truth, guesses, n = self.tally.truth, self.tally.guesses, len(classes)
        real, said = np.bincount(truth, minlength=n), np.bincount(guesses, minlength=n)
        hits = np.bincount(truth, self.tally.right, n)
        figures = pd.DataFrame(
            {
                "name": classes,
                "cases": real,
                "error_rate": (real - hits) / real.clip(min=1),
                "accuracy": 1 - (real + said - 2 * hits) / len(truth),
                "precision": hits / said.clip(min=1),
                "recall": hits / real.clip(min=1),
                "f1": 2 * hits / (real + said).clip(min=1),
            }
        )
        shown = np.sort(_commonest(np.concatenate([truth, guesses])))
        confusion = pd.crosstab(truth, guesses).reindex(index=shown, columns=shown, fill_value=0)
        return {
            "classes": figures[real + said > 0].to_dict("records"),
            "confused": [classes[each] for each in shown],
            "confusion": confusion.to_numpy().tolist(),
            "reliability": self.tally.reliability(),
        }


def _commonest(labels: Ints) -> Ints:
    return pd.Series(labels).value_counts().index.to_numpy(np.int64)[:SHOWN_CLASSES]
