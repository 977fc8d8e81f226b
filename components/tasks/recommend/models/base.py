"""What every recommender is: a model that scores the whole catalogue for some histories."""

from abc import abstractmethod

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from bakeoff.components.tasks.model import Model, ModelSettings, S
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints
from bakeoff.components.tasks.recommend.models.vectors import cosines


class Recommender(Model[S, Corpus]):
    requires = ["pyvrp"]
    reads_history: bool = True  # would a known user's scores change without one of their events?

    @abstractmethod
    def score(self, past: Histories) -> Floats:
        """[histories, items], higher being better. No history is empty; seen items may stay in."""

    def score_or_popular(self, past: Histories) -> Floats:
        """`score` for any histories: an empty one gets what is popular."""
        if past.lengths.all():
            return self.score(past)
        scores = np.tile(self.data.popularity, (len(past), 1))
        if len(rows := np.flatnonzero(past.lengths)):
            scores[rows] = self.score(past.take(rows))
        return scores

    def similarity(self, items: Ints) -> Floats:
        """Cosines [len(items), items]: by default, between the items' audiences."""
        return cosines(self.data.histories.matrix(self.data.n_items).T, items)


class RecencySettings(ModelSettings):
    """For models in which a recent event counts for more than an old one."""

    SPACE = {"half_life": (0.5, 50), "old_weight": (0.005, 1)}

    half_life: float = Field(2.5, gt=0)  # in events
    old_weight: float = Field(0.05, ge=0, le=1)  # of a very old event; the latest has 1

    def weights(self, past: Histories) -> Floats:
        fading = (1 - self.old_weight) * 0.5 ** (past.ages / self.half_life)
        return (self.old_weight + fading).astype(np.float32)

    def weigh(self, past: Histories, n_items: int) -> csr_array:
        return past.matrix(n_items, self.weights(past))
