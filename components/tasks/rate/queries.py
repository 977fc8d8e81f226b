"""The one implementation of `rate`, for the command line, Python and the pyfunc."""

from typing import Any

import numpy as np
import pandas as pd

from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.recommend.histories import STRANGER, Histories
from bakeoff.components.tasks.recommend.requests import (
    columns_of,
    positions,
    spelled,
    stored_histories,
)
from bakeoff.components.tasks.task import Interface

INTERFACE = Interface(
    inputs={"user": str, "item": str},
    outputs={"user": str, "item": str, "rating": float, "basis": str},
    options={},
)
BASES = np.array(["pair", "user", "item", "mean"])


class Answers:
    def __init__(self, model: Rater[Any]) -> None:
        self.model = model
        self.corpus = model.data

    def rate(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """A row for each of `pairs`, in order. `basis` says which of the two the model knows."""
        pairs = columns_of(pairs, "the pairs", "user", "item")
        known = {"user": self.corpus.user_ids, "item": self.corpus.catalogue.ids}
        answer = pd.DataFrame(
            {role: spelled(ids, pairs[role]).array for role, ids in known.items()}
        )
        users = positions(self.corpus.user_ids, answer["user"])
        items = positions(self.corpus.catalogue.ids, answer["item"])
        items[items < 0] = self.corpus.n_items
        order, (asking, lengths) = users.argsort(kind="stable"), np.unique_counts(users)
        asked = Histories.plain(asking, lengths.astype(np.int64), items[order])
        ratings = np.empty(len(answer))
        ratings[order] = self.model.predict(stored_histories(self.corpus, asking), asked)
        basis = BASES[2 * (users == STRANGER) + (items == self.corpus.n_items)]
        return answer.assign(rating=ratings, basis=pd.Series(basis, dtype="str"))

    def predict(self, request: pd.DataFrame, **options: Any) -> pd.DataFrame:
        return self.rate(request)
