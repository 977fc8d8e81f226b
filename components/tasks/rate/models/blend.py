"""The weighted mean of other raters' ratings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.components.tasks.blend import Blend, BlendSettings, Shares, Tasting
from bakeoff.components.tasks.rate.features import Features
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories


class RatingBlend(Blend[Corpus, Rater[Any]], Rater[BlendSettings]):
    def rate(self, past: Histories, asked: Histories) -> Floats:
        ratings = np.zeros(len(asked.items), np.float32)
        for member, shares in self.parts(past.users):
            ratings += shares[asked.rows] * member.predict(past, asked)
        return ratings

    @classmethod
    def tasting(cls, candidates: Sequence[Rater[Any]], features: Features) -> Tasting:
        past, future = features.held_out("validation")
        guesses = np.column_stack([each.predict(past, future) for each in candidates])
        power = 2 if features.facts.metric == "rmse" else 1

        def gains(shares: Shares) -> NDArray[np.float64]:
            losses = np.abs(guesses @ shares - future.ratings) ** power
            return -np.bincount(future.rows, losses).astype(np.float64)

        return Tasting(past.users, gains)
