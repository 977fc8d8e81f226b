"""What every profiler is: a model that gives a logit for each type of some users."""

from abc import abstractmethod

import numpy as np

from bakeoff.components.tasks.classes import ClassModel, Floats
from bakeoff.components.tasks.model import S
from bakeoff.components.tasks.profile.features import Features
from bakeoff.components.tasks.profile.panel import Panel
from bakeoff.components.tasks.recommend.histories import Histories

USERS_AT_ONCE = 4096


class Profiler(ClassModel[S, Panel]):
    @abstractmethod
    def logits(self, past: Histories) -> Floats:
        """[histories, types] A history may be empty, and its user a stranger."""

    def chances(self, past: Histories) -> Floats:
        return self.calibrated(self._all_logits(past))

    def calibrate(self, features: Features) -> None:
        past, labels = features.held_out("validation")
        self.scale_to(self._all_logits(past), labels)

    def _all_logits(self, past: Histories) -> Floats:
        return np.concatenate([self.logits(batch) for batch in past.batches(USERS_AT_ONCE)])
