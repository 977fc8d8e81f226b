"""The naive baseline: every picture is of the commonest class."""

import numpy as np

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.classes import Floats, prior
from bakeoff.components.tasks.classify.album import Pixels
from bakeoff.components.tasks.classify.models.base import Classifier
from bakeoff.components.tasks.model import ModelSettings


class Majority(Classifier[ModelSettings]):
    def fit(self, trial: Trial) -> None:
        self.weights["logits"] = prior(self.data.labels, len(self.data.classes))

    def logits(self, pixels: Pixels) -> Floats:
        return np.tile(self.weights["logits"], (len(pixels), 1))
