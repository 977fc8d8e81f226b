"""Withhold a tenth of the items from training, and rank them among themselves.

    python benchmarks/cold_start.py PROJECT [--seeds 0 1 2] [--split test]

PROJECT has one `recommend` dataset with an item table, and has been run as far as its features.
Models have default settings. A user's answers are the withheld items among their held-out events,
and the candidates are the withheld items that they had not seen before.
"""

import argparse
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bakeoff.components.nn.progress import Trial
from bakeoff.components.params import read_params
from bakeoff.components.project import Project
from bakeoff.components.tasks.comparison import estimate
from bakeoff.components.tasks.recommend.features import Features
from bakeoff.components.tasks.recommend.histories import Flags
from bakeoff.components.tasks.recommend.metrics import RankingScores, measure
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.models.content import Content
from bakeoff.components.tasks.recommend.models.hybrid import Hybrid
from bakeoff.components.tasks.recommend.ranking import Eligibility, top_k
from bakeoff.components.tasks.task import Split

K = 10


def score(model: Recommender[Any], features: Features, items: Flags, split: Split) -> RankingScores:
    """Rank `items` among themselves. The model reads no event of an item it was not trained on."""
    past, future = features.held_out(split)
    seen = past.keep(past.seen)
    past = past.keep(model.data.popularity[past.items] > 0)
    future = future.keep(np.isin(future.items, np.flatnonzero(items)))
    users = np.flatnonzero((past.lengths > 0) & (future.lengths > 0))
    eligible = Eligibility(seen.take(users), allowed=items)
    lists = top_k(model.score, past.take(users), len(items), K, eligible)
    return measure(lists, future.take(users), len(items), K)


def judge(model: Recommender[Any], features: Features, withheld: Flags) -> float:
    """Training stops early on the other items, as it would if the withheld ones were new."""
    return score(model, features, ~withheld, "validation").overall()[f"ndcg_at_{K}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    arguments = parser.parse_args()

    features = Features.load(
        read_params(Project.find(arguments.project)).dataset().outputs.features
    )
    training = features.training
    withheld = np.random.default_rng(0).random(training.n_items) < 0.1
    kept = training.histories.keep(~withheld[training.histories.items])
    corpus = replace(training, histories=kept)

    scores: dict[str, list[RankingScores]] = {"content": [], "hybrid": []}
    for name, model_class in ("content", Content), ("hybrid", Hybrid):
        for seed in arguments.seeds:
            model = model_class(model_class.Settings(), corpus)
            model.fit(Trial(seed, partial(judge, model, features, withheld)))
            scores[name].append(score(model, features, withheld, arguments.split))

    estimates, metric = estimate(scores), f"ndcg_at_{K}"
    print(f"{withheld.sum()} items withheld; {len(scores['content'][0])} users scored")
    for name, each in estimates.items():
        print(f"{name:8} NDCG@{K} {each.against(each, metric).metrics[metric]}")
    print(f"hybrid less content: {estimates['hybrid'].less(estimates['content'], metric)}")


if __name__ == "__main__":
    main()
