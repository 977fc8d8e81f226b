"""Scores a recommender on the held-out events that are new since the champion."""

from typing import Any

from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.features import Features
from bakeoff.components.tasks.recommend.metrics import RankingScores, measure
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.newer import known_lengths, readable, translated
from bakeoff.components.tasks.recommend.ranking import top_k


def score(model: Recommender[Any], features: Features, champion: Corpus) -> RankingScores | None:
    now, own, k = features.everything, model.data, features.facts.k
    past, future = features.held_out_after(known_lengths(now, champion))
    if not len(past):
        return None
    lists = top_k(model.score_or_popular, readable(past, now, own), own.n_items, k)
    return measure(lists, translated(future, now, own), own.n_items, k)
