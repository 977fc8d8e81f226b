"""The one implementation of `recommend`, behind the command line, Python and the pyfunc."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.ids import as_ids
from bakeoff.components.tasks.recommend.histories import STRANGER, Floats, Histories
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.ranking import top_k
from bakeoff.components.tasks.task import Interface

DEFAULT_K = 10
INTERFACE = Interface(
    inputs={"user": str, "history": list[str]},
    outputs={"user": str, "item": str, "rank": int, "score": float, "title": str, "basis": str},
    options={"k": DEFAULT_K},
)
Id = str | int


class Answers:
    """Answers have the columns user, item, rank, score, title and basis.

    The basis is `user` for a known user, `history` for a list of items, and `popular` where the
    model knows neither. Items that the user has seen are left out.
    """

    def __init__(self, model: Recommender[Any]) -> None:
        self.model = model
        self.corpus = model.data
        self._popularity = self.corpus.histories.counts(self.corpus.n_items).astype(np.float32)

    def recommend(
        self,
        users: Id | Iterable[Id] | pd.DataFrame | None = None,
        *,
        history: Sequence[Id] | None = None,
        k: int = DEFAULT_K,
    ) -> pd.DataFrame:
        """The top `k` for some users, for a `history` of items (oldest first), or for everyone."""
        if history is not None:
            if users is not None:
                raise UserError("give users or a history, not both")
            request = pd.DataFrame({"history": [history]})
        elif isinstance(users, pd.DataFrame):
            request = users
        else:
            wanted = self.corpus.user_ids if users is None else users
            request = pd.DataFrame({"user": _listed(wanted)}, dtype=object)
        return self.predict(request, k=k)

    def predict(self, request: pd.DataFrame, k: int = DEFAULT_K, **_: Any) -> pd.DataFrame:
        """Each row has a `user`, a `history`, or both: then the history follows their own."""
        if not isinstance(k, int | np.integer) or k < 1:
            raise UserError(f"k must be a whole number of at least 1, not {k!r}")
        if not {"user", "history"} & set(request.columns):
            raise UserError("the request needs a column 'user' or 'history'")
        request = request.reindex(columns=["user", "history"]).reset_index(drop=True)
        users = _ids(request["user"])
        past = self._histories(users, request["history"])
        lists = top_k(self._score, past, self.corpus.n_items, k)
        known = [past.users != STRANGER, past.lengths > 0]
        answer = {
            "user": users.fillna("").array[lists.rows],
            "item": self.corpus.catalogue.ids[lists.items],
            "rank": lists.ranks + 1,
            "score": lists.scores.astype(np.float64),
            "title": self.corpus.catalogue.titles[lists.items].fillna(""),
            "basis": np.select(known, ["user", "history"], "popular")[lists.rows],
        }
        return pd.DataFrame(answer)

    def unknown_items(self, items: Sequence[Id]) -> list[str]:
        """Those of `items` that are not in the catalogue, and that a history is read without."""
        ids = _ids(pd.Series(items, dtype=object))
        return list(ids[~ids.isin(self.corpus.catalogue.ids)])

    def _score(self, past: Histories) -> Floats:
        scores = np.tile(self._popularity, (len(past), 1))
        if len(rows := np.flatnonzero(past.lengths)):
            scores[rows] = self.model.score(past.take(rows))
        return scores

    def _histories(self, ids: "pd.Series[str]", given: "pd.Series[Any]") -> Histories:
        users = self.corpus.user_ids.get_indexer(pd.Index(ids)).astype(np.int64)
        known = np.flatnonzero(users != STRANGER)
        stored = self.corpus.histories.take(users[known])
        extra = _ids(given.explode().dropna())
        items = self.corpus.catalogue.ids.get_indexer(pd.Index(extra))
        own = {"row": known[stored.rows], "item": stored.items, "rating": stored.ratings}
        added = pd.DataFrame({"row": extra.index, "item": items})[items >= 0]
        events = pd.concat([pd.DataFrame(own), added]).drop_duplicates(["row", "item"])
        events = events.sort_values("row", kind="stable")
        lengths = np.bincount(events["row"].to_numpy(np.int64), minlength=len(users))
        return Histories(
            users, lengths, events["item"].to_numpy(np.int64), events["rating"].to_numpy(np.float32)
        )


def _listed(ids: Id | Iterable[Id]) -> list[Id]:
    return [ids] if isinstance(ids, str) or not isinstance(ids, Iterable) else list(ids)


def _ids(values: "pd.Series[Any]") -> "pd.Series[str]":
    return as_ids(values.astype("str").str.strip())
