"""The naive baseline: everyone is of the commonest type."""

import numpy as np

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.classes import Floats, prior
from bakeoff.components.tasks.model import ModelSettings
from bakeoff.components.tasks.profile.models.base import Profiler
from bakeoff.components.tasks.recommend.histories import Histories


class Majority(Profiler[ModelSettings]):
    def fit(self, trial: Trial) -> None:
        self.weights["logits"] = prior(self.data.cases()[1], len(self.data.types.names))

    def logits(self, past: Histories) -> Floats:
        return np.tile(self.weights["logits"], (len(past), 1))
