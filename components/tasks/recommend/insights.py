"""What the report shows of a model besides its metrics."""

from typing import Any

import numpy as np

from bakeoff.components.tasks.recommend.breakdowns import by_count, liked
from bakeoff.components.tasks.recommend.features import Features
from bakeoff.components.tasks.recommend.metrics import RankingScores
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.ranking import top_k
from bakeoff.components.tasks.recommend.samples import SAMPLE_LENGTH, sample_rows
from bakeoff.components.tasks.results import Breakdown


def breakdowns(model: Recommender[Any], features: Features, test: RankingScores) -> list[Breakdown]:
    past, future = features.held_out("test")
    counts = features.training.histories.counts(features.everything.n_items)
    return [
        by_count(
            "By history length",
            f"Test NDCG@{test.k}, by how many events the user had before.",
            past.lengths,
            test.per_user["ndcg"],
            "users",
        ),
        by_count(
            "By item popularity",
            f"The share of test events found in the top {test.k}, by the item's training events.",
            counts[future.items],
            test.found,
            "events",
        ),
        *liked(model, features),
    ]


def showcase(model: Recommender[Any], features: Features, test: RankingScores) -> dict[str, Any]:
    past, future = features.held_out("test")
    names, types, cases = model.data.catalogue.names, model.data.types.names, []
    for row in sample_rows(past):
        own, later = past.take(row), future.take(row).items
        latest = own.keep(own.ages < SAMPLE_LENGTH)
        kinds = [types[code] if len(types) > 1 else "" for code in latest.types]
        stars = ["" if np.isnan(rating) else f"★{rating:g}" for rating in latest.ratings]
        recommended = top_k(model.score, own, model.data.n_items, SAMPLE_LENGTH).items
        cases.append(
            {
                "user": model.data.user_ids[own.users[0]],
                "events": len(own.items),
                "history": list(zip(names[latest.items], kinds, stars, strict=True))[::-1],
                "recommended": [(names[item], bool(item in later)) for item in recommended],
            }
        )
    return {"user": cases[0]["user"], "cases": cases}
