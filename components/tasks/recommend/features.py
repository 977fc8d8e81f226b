"""The features of a `recommend` dataset."""

from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.holdout import Facts, Holdout
from bakeoff.components.tasks.task import Metric

Data = Corpus


class RankingFacts(Facts):
    metric: str
    k: int
    liked: float


class Features(Holdout[RankingFacts]):
    FACTS = RankingFacts

    @property
    def metric(self) -> Metric:
        return Metric(name=f"{self.facts.metric}_at_{self.facts.k}", sign=1)
