"""What every recommender is: a model that scores the whole catalogue for some histories."""

from abc import abstractmethod

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from bakeoff.components.tasks.model import Model, ModelSettings, S
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories


class Recommender(Model[S, Corpus]):
    @abstractmethod
    def score(self, past: Histories) -> Floats:
        """[histories, items], higher being better. No history is empty; seen items may stay in."""


class RecencySettings(ModelSettings):
    """For models that add up what each past event suggests."""

    half_life: float = Field(5, gt=0)  # in events
    old_weight: float = Field(0.05, ge=0, le=1)  # of a very old event; the latest has 1

    def weigh(self, past: Histories, n_items: int) -> csr_array:
        fading = (1 - self.old_weight) * 0.5 ** (past.ages / self.half_life)
        return past.matrix(n_items, (self.old_weight + fading).astype(np.float32))
