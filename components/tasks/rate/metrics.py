"""RMSE, MAE and MAPE over held-out ratings. The bootstrap resamples users, not ratings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.tasks.rate.features import Features
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.recommend.histories import Floats, Histories
from bakeoff.components.tasks.task import Split


@dataclass(frozen=True)
class RatingScores:
    future: Histories
    errors: Floats  # [events]

    def __len__(self) -> int:
        return len(self.future)

    def overall(self) -> "pd.Series[float]":
        return self.resampled(np.ones((1, len(self)), np.float32)).iloc[0]

    def resampled(self, draws: Floats) -> pd.DataFrame:
        def mean(values: NDArray[Any], counted: NDArray[Any] | None = None) -> NDArray[np.float64]:
            rows, users = self.future.rows, len(self)
            counts = draws @ np.bincount(rows, counted, users)
            return np.asarray(draws @ np.bincount(rows, values, users) / counts.clip(min=1))

        size, ratings = np.abs(self.errors), np.abs(self.future.ratings)
        relative = size / np.where(ratings, ratings, np.inf)  # a rating of 0 has no percentage
        return pd.DataFrame(
            {"rmse": mean(size**2) ** 0.5, "mae": mean(size), "mape": mean(relative, ratings > 0)}
        )


def score(
    model: Rater[Any], features: Features, split: Split, most: int | None = None
) -> RatingScores:
    past, future = features.held_out(split, most)
    return RatingScores(future, model.predict(past, future) - future.ratings)
