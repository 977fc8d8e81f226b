"""EASE (Steck, 2019): a ridge regression of each item on all the others, in closed form.

With P = (X'X + aI)^-1, the weight of item i for item j is -P[i, j] / P[j, j]. Where there are fewer
users than items, aP = I - X'(XX' + aI)^-1 X gives the same answer from the smaller inverse.
Unlike the paper, a query weighs recent events more.
"""

from functools import cached_property

import numpy as np
import scipy.linalg
from pydantic import Field
from scipy.sparse import csr_array

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.recommend.histories import Floats, Histories
from bakeoff.components.tasks.recommend.models.base import RecencySettings, Recommender

BLOCK = 1024


class EASESettings(RecencySettings):
    SPACE = {"ridge": (10, 3000)}

    ridge: float = Field(200, gt=0)


class EASE(Recommender[EASESettings]):
    Settings = EASESettings

    @cached_property
    def events(self) -> csr_array:
        return self.data.histories.matrix(self.data.n_items)

    @cached_property
    def by_item(self) -> csr_array:
        return self.events.T.tocsr()

    def bytes_needed(self) -> float:
        """One square matrix of floats, and a copy of it while it is saved."""
        return 2 * 4 * min(len(self.data.histories), self.data.n_items) ** 2

    def fit(self, trial: Trial) -> None:
        (n_users, n_items), by_item = self.events.shape, self.by_item
        if n_items <= n_users:
            inverse = _ridge_inverse(by_item, self.settings.ridge)
            self.weights = {"item_inverse": inverse, "diagonal": inverse.diagonal().copy()}
        else:
            inverse = _ridge_inverse(self.events, self.settings.ridge)
            blocks = (by_item[first : first + BLOCK] for first in range(0, n_items, BLOCK))
            leverage = np.concatenate([(block * (block @ inverse)).sum(axis=1) for block in blocks])
            self.weights = {"user_inverse": inverse, "diagonal": 1 - leverage}

    def score(self, past: Histories) -> Floats:
        query = self.settings.weigh(past, self.data.n_items)
        dense = query.toarray()
        if "item_inverse" in self.weights:
            product = query @ self.weights["item_inverse"]
        else:
            overlaps = (query @ self.by_item).toarray()
            product = dense - (self.by_item @ (overlaps @ self.weights["user_inverse"]).T).T
        scores: Floats = dense - product / self.weights["diagonal"]
        return scores


def _ridge_inverse(rows: csr_array, ridge: float) -> Floats:
    size = rows.shape[0]
    gram, columns = np.empty((size, size), np.float32), rows.T.tocsr()
    for first in range(0, size, BLOCK):
        gram[first : first + BLOCK] = (rows[first : first + BLOCK] @ columns).toarray()
    gram[np.diag_indices(size)] += ridge
    inverse: Floats = scipy.linalg.inv(gram.T, overwrite_a=True, assume_a="pos").T
    return inverse
