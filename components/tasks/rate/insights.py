"""What the report shows of a model besides its metrics."""

from typing import Any

import numpy as np

from bakeoff.components.tasks.rate.features import Features
from bakeoff.components.tasks.rate.metrics import RatingScores
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.recommend.breakdowns import by_count
from bakeoff.components.tasks.recommend.samples import SAMPLE_LENGTH, sample_rows
from bakeoff.components.tasks.results import Breakdown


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


def showcase(model: Rater[Any], features: Features, test: RatingScores) -> dict[str, Any]:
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
    return {"user": cases[0]["user"], "cases": cases}
