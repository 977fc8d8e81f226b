"""The naive baseline: the mean rating, plus the user's offset and the item's."""

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.model import ModelSettings
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.recommend.histories import Floats, Histories


class Bias(Rater[ModelSettings]):
    def fit(self, trial: Trial) -> None:
        """There are no weights to keep: every rater works out its baseline from the data."""

    def rate(self, past: Histories, asked: Histories) -> Floats:
        return self.baseline.predict(past, asked)
