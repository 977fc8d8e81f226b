"""What is popular lately: the baseline to beat where tastes follow the season."""

import numpy as np
from pydantic import Field

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.model import ModelSettings
from bakeoff.components.tasks.recommend.histories import Floats, Histories
from bakeoff.components.tasks.recommend.models.base import Recommender


class RecentSettings(ModelSettings):
    SPACE = {"half_life": (0.005, 1)}

    half_life: float = Field(0.1, gt=0)  # as a share of all the events, latest first


class RecentPopularity(Recommender[RecentSettings]):
    Settings = RecentSettings
    reads_history = False

    def fit(self, trial: Trial) -> None:
        events = self.data.histories.keep(self.data.histories.wanted)
        later = 1 - np.searchsorted(np.sort(events.times), events.times, "right") / len(
            events.times
        )
        counts = np.bincount(
            events.items, 0.5 ** (later / self.settings.half_life), self.data.n_items
        )
        self.weights = {"events": counts.astype(np.float32)}

    def score(self, past: Histories) -> Floats:
        return np.tile(self.weights["events"], (len(past), 1))
