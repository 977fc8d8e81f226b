"""The features of a `rate` dataset."""

from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.holdout import Facts, Holdout
from bakeoff.components.tasks.task import Metric

Data = Corpus


class RatingFacts(Facts):
    metric: str


class Features(Holdout[RatingFacts]):
    FACTS = RatingFacts
    SCORES_NEW_USERS = True

    @property
    def metric(self) -> Metric:
        return Metric(name=self.facts.metric, sign=-1)
