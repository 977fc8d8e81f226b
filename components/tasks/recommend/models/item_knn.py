"""Item-based collaborative filtering: items are alike when the same users have them."""

import numpy as np
from pydantic import Field, PositiveInt
from scipy.sparse import csr_array

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.recommend.histories import Floats, Histories
from bakeoff.components.tasks.recommend.models.base import RecencySettings, Recommender
from bakeoff.components.tasks.recommend.ranking import SCORES_AT_ONCE


class ItemKNNSettings(RecencySettings):
    SPACE = {"neighbours": [20, 50, 100, 300], "shrinkage": (1, 300)}

    neighbours: PositiveInt = 100
    shrinkage: float = Field(20, gt=0)  # distrusts a cosine that rests on few users


class ItemKNN(Recommender[ItemKNNSettings]):
    Settings = ItemKNNSettings

    def bytes_needed(self) -> float:
        return 2 * 8 * self.data.n_items * min(self.settings.neighbours, self.data.n_items)

    def fit(self, trial: Trial) -> None:
        n_items = self.data.n_items
        events = self.data.histories.matrix(n_items)
        audiences = events.T.tocsr()
        norms = np.sqrt(events.sum(axis=0))
        kept = min(self.settings.neighbours, n_items)
        neighbours = np.empty((n_items, kept), np.int32)
        similarities = np.empty((n_items, kept), np.float32)
        for rows in np.array_split(np.arange(n_items), n_items**2 // SCORES_AT_ONCE + 1):
            cosines = (audiences[rows] @ events).toarray()
            cosines /= np.outer(norms[rows], norms) + self.settings.shrinkage
            cosines[np.arange(len(rows)), rows] = 0
            neighbours[rows] = np.argpartition(-cosines, kept - 1)[:, :kept]
            similarities[rows] = np.take_along_axis(cosines, neighbours[rows], axis=1)
        self.weights = {"neighbours": neighbours, "similarities": similarities}

    def score(self, past: Histories) -> Floats:
        neighbours, similarities = self.weights["neighbours"], self.weights["similarities"]
        n_items, kept = neighbours.shape
        starts = np.arange(n_items + 1) * kept
        alike = csr_array((similarities.ravel(), neighbours.ravel(), starts), (n_items, n_items))
        scores: Floats = (self.settings.weigh(past, n_items) @ alike).toarray()
        return scores
