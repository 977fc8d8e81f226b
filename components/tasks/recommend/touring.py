"""The one implementation of `route`, on any `recommend` or `rate` model whose items are places."""

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.routes.atlas import Atlas
from bakeoff.components.routes.request import Request
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import STRANGER, Floats, Histories, Ints
from bakeoff.components.tasks.recommend.requests import (
    Id,
    Ids,
    extended,
    listed,
    log,
    positions,
    stored_histories,
)

if TYPE_CHECKING:
    from bakeoff.components.routes.planner import Planner

OUTING_GAP = 8 * 3600 * 10**9  # nanoseconds between two visits, past which a new outing begins


class Touring(ABC):
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @abstractmethod
    def tastes(self, past: Histories) -> Floats:
        """[items] for one history, which may be empty."""

    def route(
        self, user: Id | None = None, *, history: Ids | None = None, **request: Any
    ) -> pd.DataFrame:
        """The day with the most predicted enjoyment. The other arguments are those of `Request`.

        It is for a `user`, for a new tourist who liked the places in `history`, or for anyone.
        """
        asked, planner = Request.given(request), self._planner
        users = np.array([STRANGER]) if user is None else positions(self.corpus.user_ids, [user])
        if user is not None and users[0] == STRANGER:
            log.warning("Nothing is known of the user '%s': the route suits most people.", user)
        liked = [
            planner.travel.find(str(name), places_only=True)
            for name in listed([] if history is None else history)
        ]
        lists = [self.corpus.catalogue.ids[liked]]
        past = extended(self.corpus, stored_histories(self.corpus, users), lists)
        seen = np.isin(np.arange(self.corpus.n_items), past.items[past.seen])
        return planner.plan(asked, self.tastes(past), seen)

    def known_items(self, items: list[str]) -> list[str]:
        return list(compress(items, positions(self.corpus.catalogue.ids, items) >= 0))

    def routes(self, requests: pd.DataFrame) -> pd.DataFrame:
        """A route for each row. The answer's `request` is the row's number, from 0."""
        rows = requests.astype(object).iterrows()
        answers = [
            self.route(**{str(key): cell for key, cell in row.dropna().items()}) for _, row in rows
        ]
        if not answers:
            raise UserError("the request has no rows")
        table = pd.concat(answers, keys=range(len(answers)), names=["request"])
        table = table.reset_index("request").reset_index(drop=True)
        return table.assign(note=note) if (note := self._atlas.legend.note) else table

    def geojson(self, routes: pd.DataFrame) -> dict[str, Any]:
        from bakeoff.components.routes import drawing

        return drawing.geojson(routes, self._atlas)

    def page(self, routes: pd.DataFrame) -> str:
        """HTML that needs no network: a map where there are coordinates, or else a line diagram."""
        from bakeoff.components.routes import drawing

        return drawing.page(routes, self._atlas)

    @property
    def _atlas(self) -> Atlas:
        if self.corpus.atlas is None:
            raise UserError("this dataset's items are not places: set `places` in params.yaml")
        return self.corpus.atlas

    @cached_property
    def _planner(self) -> "Planner":
        from bakeoff.components.routes.planner import Planner  # only routes need its solver

        return Planner(self._atlas, self._outings)

    def _outings(self) -> list[Ints]:
        """Oldest first. Visits that share one time, as on a log of dates, are in no known order."""
        if not self.corpus.has_clock:
            return []
        events = self.corpus.histories
        firsts = np.flatnonzero(
            (events.places == 0) | (np.diff(events.times, prepend=0) > OUTING_GAP)
        )
        lasts = np.append(firsts[1:], len(events.times)) - 1
        timed = np.flatnonzero(events.times[lasts] > events.times[firsts])
        timed = timed[events.times[firsts[timed]].argsort(kind="stable")]
        return [events.items[firsts[each] : lasts[each] + 1] for each in timed]
