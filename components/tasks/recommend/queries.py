"""The one implementation of `recommend` and `similar`, for the command line, Python and pyfunc."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt, field_validator, model_validator

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.settings import Settings
from bakeoff.components.tasks.recommend import explain, filters
from bakeoff.components.tasks.recommend.histories import STRANGER, Flags, Floats, Histories
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.ranking import Eligibility, Lists, Scorer, top_k
from bakeoff.components.tasks.recommend.requests import (
    Ids,
    columns_of,
    extended,
    item_lists,
    listed,
    positions,
    spelled,
    stored_histories,
    vouch_for,
)
from bakeoff.components.tasks.recommend.touring import Touring
from bakeoff.components.tasks.task import Interface

EVERY_ITEM = ["*"]  # MLflow has no way to leave a list unset, and an empty one allows nothing


class Options(Settings):
    k: PositiveInt = 10
    allow: list[str] = EVERY_ITEM
    deny: list[str] = []
    where: list[str] = []
    cap: str = ""
    columns: list[str] = []
    include_seen: bool = False
    explain: bool = False

    @model_validator(mode="before")
    @classmethod
    def _none_is_unset(cls, raw: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in raw.items() if value is not None}

    @field_validator("allow", "deny", "where", "columns", mode="before")
    @classmethod
    def _one_or_many(cls, values: Ids | pd.DataFrame) -> list[str]:
        if isinstance(values, pd.DataFrame):
            values = columns_of(values, "a table of items", "item")["item"]
        return [str(value) for value in listed(values)]


INTERFACE = Interface(
    inputs={"user": str, "history": list[str], "exclude": list[str], "item": str},
    outputs={"user": str, "item": str, "rank": int, "score": float, "title": str, "basis": str},
    options=Options().model_dump(),
)


class Answers(Touring):
    """The keyword arguments of its verbs are the fields of `Options`."""

    def __init__(self, model: Recommender[Any]) -> None:
        super().__init__(model.data)
        self.model = model
        self.catalogue = model.data.catalogue
        self.titles = self.catalogue.attributes["title"].fillna("").array

    def recommend(
        self,
        users: Ids | pd.DataFrame | None = None,
        *,
        history: Ids | None = None,
        exclude: pd.DataFrame | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The top k for some users, for a `history` of items (oldest first), or for everyone.

        `exclude` has the columns user and item. The answer's `basis` is `user` for a known user,
        `history` for a list of items, and `popular` where the model knows neither.
        """
        if history is not None:
            if users is not None or exclude is not None:
                raise UserError("a history stands for a new user: give no users or exclusions")
            request = pd.DataFrame({"history": [listed(history)]})
        elif isinstance(users, pd.DataFrame):
            request = users
        else:
            request = pd.DataFrame(
                {"user": self.corpus.user_ids if users is None else listed(users)}
            )
        if not {"user", "history"} & set(request.columns):
            raise UserError("the request needs a column 'user' or 'history'")
        request = request.reindex(columns=["user", "history", "exclude"])
        barred = [request["exclude"]]
        if exclude is not None:
            barred.append(self._exclusions(exclude, spelled(self.corpus.user_ids, request["user"])))
        columns = self.columns(request["user"], request["history"], *barred, **options)
        return pd.DataFrame(columns).astype({"user": "str", "basis": "str"})

    def similar(self, items: Ids, **options: Any) -> pd.DataFrame:
        """The k items most like each of `items`, which the answer calls `to`."""
        chosen, ids = Options.given(options), np.array(spelled(self.catalogue.ids, items), object)
        if chosen.explain:
            raise UserError("only recommendations can be explained")
        for stranger in ids[positions(self.catalogue.ids, ids) < 0]:
            raise UserError(unknown("item", str(stranger), self.catalogue.ids))
        ones = np.ones(len(ids), np.int64)
        asked = Histories.plain(ones * STRANGER, ones, positions(self.catalogue.ids, ids))
        lists = self._top(self._similarity, asked, asked, chosen)
        return pd.DataFrame(self._table({"to": pd.array(ids[lists.rows], "str")}, lists, chosen))

    def predict(self, request: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """Recommend for rows with a `user`, a `history` or both; else find items like `item`.

        Rows with a `start` ask for routes.
        """
        if "start" in request:
            return self.routes(request)
        if "item" in request and not {"user", "history"} & set(request.columns):
            return self.similar(request["item"], **options)
        return self.recommend(request, **options)

    def tastes(self, past: Histories) -> Floats:
        scores: Floats = self.model.score_or_popular(self._informative(past))[0]
        return scores

    def columns(
        self,
        asking: Iterable[Any],
        histories: Iterable[Any],
        /,
        *excluded: Iterable[Any],
        **given: Any,
    ) -> dict[str, Any]:
        """`recommend` without DataFrames, which are most of the time that one user takes."""
        options, ids = Options.given(given), spelled(self.corpus.user_ids, asking)
        users = positions(self.corpus.user_ids, ids)
        past = extended(self.corpus, stored_histories(self.corpus, users), histories)
        barred = past.keep(past.seen & (not options.include_seen))
        for lists_of_items in excluded:
            barred = barred.then(item_lists(self.corpus, users, lists_of_items, "exclude"))
        past = self._informative(past)
        lists = self._top(self.model.score_or_popular, past, barred, options)
        basis = np.select([past.lengths == 0, users == STRANGER], ["popular", "history"], "user")
        names = np.array([each or "" for each in ids], object)
        answer = self._table({"user": names[lists.rows]}, lists, options, basis=basis[lists.rows])
        because = {"because": np.array(self._because(past, lists), str)} if options.explain else {}
        return answer | because

    def _exclusions(self, exclude: pd.DataFrame, ids: list[str | None]) -> "pd.Series[Any]":
        """A list of items for each of `ids`, who may be strangers."""
        exclude = columns_of(exclude, "exclude", "user", "item")
        known = self.corpus.user_ids.union(pd.Index([*set(filter(None, ids))], dtype="str"))
        vouch_for(known, exclude["user"], "exclude")
        lists = exclude["item"].groupby(pd.Index(spelled(known, exclude["user"]))).agg(list)
        return lists.reindex(ids)

    def _informative(self, past: Histories) -> Histories:
        """Empty the histories that hold only new items, if the model makes nothing of those."""
        tried = past.keep(self.corpus.warm[past.items])
        rows = np.flatnonzero((tried.lengths == 0) & (past.lengths > 0))
        blank = [row for row in rows[:, None] if not np.ptp(self.model.score(past.take(row)))]
        return past.keep(~np.isin(past.rows, blank)) if blank else past

    def _similarity(self, asked: Histories) -> Floats:
        cosines = self.model.similarity(asked.items)
        for item in asked.items[~cosines.any(axis=1)]:
            raise UserError(f"this model knows nothing about the item '{self.catalogue.ids[item]}'")
        return cosines

    def _top(self, score: Scorer, past: Histories, barred: Histories, options: Options) -> Lists:
        allowed = filters.meeting(self.catalogue, options.where)
        allowed &= ~self._among(options.deny, "deny")
        if options.allow != EVERY_ITEM:
            allowed &= self._among(options.allow, "allow")
        cap = filters.parse_cap(self.catalogue, options.cap) if options.cap else None
        return top_k(score, past, len(allowed), options.k, Eligibility(barred, allowed, cap))

    def _among(self, ids: list[str], what: str) -> Flags:
        vouch_for(self.catalogue.ids, ids, what)
        among = np.zeros(len(self.catalogue) + 1, np.bool_)  # the last stands for the unknown
        among[positions(self.catalogue.ids, ids)] = True
        return among[:-1]

    def _table(
        self, key: dict[str, Any], lists: Lists, options: Options, **more: Any
    ) -> dict[str, Any]:
        answer = key | {
            "item": self.catalogue.ids.array.take(lists.items),
            "rank": lists.ranks + 1,
            "score": lists.scores.astype(np.float64),
            "title": self.titles.take(lists.items),
            **more,
        }
        taken = {*answer, "basis", "because"} - {"title"}
        for name in options.columns:
            values = filters.attribute(self.catalogue, name).array[lists.items]
            answer[f"item_{name}" if name in taken else name] = values
        return answer

    def _because(self, past: Histories, lists: Lists) -> Sequence[str]:
        if not self.model.reads_history:
            raise UserError("this model does not read histories, so it has nothing to explain")
        reasons = []
        for row, items in pd.Series(lists.items).groupby(lists.rows):
            history = past.take(np.array([row]))
            found = explain.causes(
                self.model.score_or_popular, history, items.to_numpy(), len(self.catalogue)
            )
            reasons += ["; ".join(self.catalogue.names[each]) for each in found]
        return reasons
