"""The naive baseline: the same list for everyone."""

import numpy as np

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.model import ModelSettings
from bakeoff.components.tasks.recommend.histories import Floats, Histories
from bakeoff.components.tasks.recommend.models.base import Recommender


class Popularity(Recommender[ModelSettings]):
    reads_history = False

    def fit(self, trial: Trial) -> None:
        self.weights = {"events": self.data.popularity}

    def score(self, past: Histories) -> Floats:
        return np.tile(self.weights["events"], (len(past), 1))
