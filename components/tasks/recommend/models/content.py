"""Content-based filtering: the cosine between TF-IDF vectors of items' words and tags."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from bakeoff.components.errors import UserError
from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints
from bakeoff.components.tasks.recommend.models.base import RecencySettings, Recommender
from bakeoff.components.tasks.recommend.models.vectors import cosines, unit_rows


class Content(Recommender[RecencySettings]):
    Settings = RecencySettings

    def fit(self, trial: Trial) -> None:
        counts = self._term_counts()
        if not counts.nnz:
            raise UserError("the content model needs an item table with shared words or tags")
        items_with_term = (counts > 0).sum(axis=0)
        idf = 1 + np.log((1 + self.data.n_items) / (1 + items_with_term))
        self.weights = {"idf": idf.astype(np.float32)}

    def score(self, past: Histories) -> Floats:
        tastes = self.settings.weigh(past, self.data.n_items) @ self.vectors
        scores: Floats = (self.vectors @ tastes.toarray().T).T
        return scores

    def similarity(self, items: Ints) -> Floats:
        return cosines(self.vectors, items)

    @cached_property
    def vectors(self) -> csr_array:
        """[items, terms], each row of unit length."""
        return unit_rows(self._term_counts() * self.weights["idf"])

    def _term_counts(self) -> csr_array:
        catalogue = self.data.catalogue
        items, places = catalogue.words.nonzero()
        words = csr_array(
            (np.ones(len(items), np.float32), (items, catalogue.words[items, places])),
            shape=(len(catalogue), len(catalogue.vocabularies.words)),
        )
        return csr_array(hstack([words, catalogue.tags]))
