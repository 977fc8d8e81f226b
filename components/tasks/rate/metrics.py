"""RMSE, MAE and MAPE over held-out ratings. The bootstrap resamples users, not ratings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.tasks.rate.features import Features
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.recommend.breakdowns import by_count
from bakeoff.components.tasks.recommend.histories import Floats, Histories
from bakeoff.components.tasks.recommend.samples import SAMPLE_LENGTH, sample_rows
from bakeoff.components.tasks.results import Breakdown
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


def breakdowns(model: Rater[Any], features: Features, test: RatingScores) -> list[Breakdown]:
    past, future = features.held_out("test")
    counts = features.training.histories.counts(features.everything.n_items)
    errors = np.abs(test.errors)
    return [
        by_count(
            "By history length",
            "Test MAE, by how many events the user had before.",
            past.lengths[future.rows],
            errors,
            "ratings",
        ),
        by_count(
            "By item popularity",
            "Test MAE, by how many training events the item has.",
            counts[future.items],
            errors,
            "ratings",
        ),
    ]


def showcase(model: Rater[Any], features: Features) -> list[dict[str, Any]]:
    past, future = features.held_out("test")
    names, cases = features.everything.catalogue.names, []
    for row in sample_rows(past):
        own, asked = past.take(row), future.take(row, stop=np.array([SAMPLE_LENGTH]))
        columns = names[asked.items], asked.ratings.tolist(), model.predict(own, asked).tolist()
        cases.append(
            {
                "user": model.data.user_ids[own.users[0]],
                "events": len(own.items),
                "ratings": list(zip(*columns, strict=True)),
            }
        )
    return cases
