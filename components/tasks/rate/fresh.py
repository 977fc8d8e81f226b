"""Scores a rater on the held-out ratings that are new since the champion."""

from typing import Any

from bakeoff.components.tasks.rate.features import Features
from bakeoff.components.tasks.rate.metrics import RatingScores
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.newer import known_lengths, readable, translated


def score(model: Rater[Any], features: Features, champion: Corpus) -> RatingScores | None:
    now, own = features.everything, model.data
    past, future = features.held_out_after(known_lengths(now, champion))
    if not len(past):
        return None
    guesses = model.predict(readable(past, now, own), translated(future, now, own))
    return RatingScores(future, guesses - future.ratings)
