"""The one implementation of `rate`, for the command line, Python and the pyfunc."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.recommend.histories import STRANGER, Floats, Histories
from bakeoff.components.tasks.recommend.requests import (
    columns_of,
    positions,
    spelled,
    stored_histories,
)
from bakeoff.components.tasks.recommend.touring import Touring
from bakeoff.components.tasks.task import Interface

INTERFACE = Interface(
    inputs={"user": str, "item": str},
    outputs={"user": str, "item": str, "rating": float, "basis": str},
    options={},
)
BASES = np.array(["pair", "user", "item", "mean"])


class Answers(Touring):
    def __init__(self, model: Rater[Any]) -> None:
        super().__init__(model.data)
        self.model = model

    def rate(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """A row for each of `pairs`, in order. `basis` says which of the two the model knows."""
        pairs = columns_of(pairs, "the pairs", "user", "item")
        known = {"user": self.corpus.user_ids, "item": self.corpus.catalogue.ids}
        answer = pd.DataFrame(
            {role: pd.array(spelled(ids, pairs[role]), "str") for role, ids in known.items()}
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
        return self.routes(request) if "start" in request else self.rate(request)

    def tastes(self, past: Histories) -> Floats:
        """A place that a request names, with no rating, is one that they loved."""
        best, count = self.model.baseline.scale[1], self.corpus.n_items
        past = replace(past, ratings=np.nan_to_num(past.ratings, nan=best))
        everything = Histories.plain(past.users, np.array([count]), np.arange(count))
        return self.model.predict(past, everything)
