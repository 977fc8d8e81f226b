"""Plans the day with the most enjoyment, and different ones after it."""

import logging
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.routes.atlas import Atlas
from bakeoff.components.routes.day import Day, Flags
from bakeoff.components.routes.habits import Habits
from bakeoff.components.routes.request import Request
from bakeoff.components.routes.travel import Ints, Travel
from bakeoff.components.sources.clock import clock

log = logging.getLogger(__name__)
LEAST_ENJOYMENT = 0.05  # of the place with the lowest score; that with the highest has 1
REPEATED = 0.4  # a place is worth this much again, once it is in an earlier alternative
MOST_HABITUAL = 300  # places


class Planner:
    """`outings` gives the log's: each is the places of one tourist's day, in order."""

    def __init__(self, atlas: Atlas, outings: Callable[[], list[Ints]]) -> None:
        self.travel, self.outings = Travel(atlas), outings

    def plan(self, request: Request, scores: NDArray[Any], seen: Flags) -> pd.DataFrame:
        """A row for the start, each stop and any end, of each alternative."""
        enjoyment = self._enjoyment(request, scores.astype(float))
        day = Day(self.travel, request, enjoyment, seen)
        worth, orders = enjoyment[day.candidates], list[list[int]]()
        for _ in range(2 * request.alternatives):
            order = day.plan(worth)
            if not any(set(order) == set(other) for other in orders):
                orders.append(order)
            if len(orders) == request.alternatives:
                break
            worth[order] *= REPEATED
        else:
            log.warning("Only %d different routes were found.", len(orders))
        for name, of_type in day.kinds.items():
            if not of_type[day.candidates[orders[0]]].any():
                log.warning(
                    "The day has no '%s' place: none is left that fits beside the rest.", name
                )
        tables = [self._table(day, order, enjoyment) for order in orders]
        table = pd.concat(tables, keys=range(1, len(tables) + 1), names=["route", "stop"])
        return table.reset_index()

    def _enjoyment(self, request: Request, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        share = (scores - scores.min()) / np.ptp(scores) if np.ptp(scores) else np.ones(len(scores))
        enjoyment = LEAST_ENJOYMENT + (1 - LEAST_ENJOYMENT) * share
        ends = [self.travel.find(name) for name in (request.start, request.end or request.start)]
        if max(ends) < len(scores) and self._habits:
            places, habits = self._habits
            if (rows := places.get_indexer(pd.Index(ends))).min() >= 0 and (
                chances := habits.chances(*rows)
            ) is not None:
                usual = np.full(len(scores), chances[chances > 0].min(initial=1))
                usual[places] = chances
                return np.asarray(np.sqrt(enjoyment * usual / usual.max()))
        return np.asarray(enjoyment)

    @cached_property
    def _habits(self) -> tuple["pd.Index[int]", Habits] | None:
        if not (outings := self.outings()):
            return None
        places = pd.Series(np.concatenate(outings)).value_counts().index[:MOST_HABITUAL]
        rows = np.full(self.travel.n_places, -1)
        rows[places] = np.arange(len(places))
        kept = [each[each >= 0] for each in (rows[outing] for outing in outings)]
        return places, Habits(kept, self.travel.minutes(places.to_numpy(), places.to_numpy()))

    def _table(self, day: Day, order: list[int], enjoyment: NDArray[np.float64]) -> pd.DataFrame:
        visited = day.candidates[order].tolist()
        nodes = [day.start, *visited] + ([] if day.end is None else [day.end])
        times = np.array([(0, 0), *day.puzzle.timetable(order)][: len(nodes)]) + day.request.at
        ways = [self.travel.way(*pair) for pair in pairwise(nodes)]
        found = self.travel.nodes.iloc[nodes].reset_index(drop=True)
        is_visit = np.isin(np.arange(len(nodes)), np.arange(len(order)) + 1)
        early = (
            is_visit & (found["opens"] > times[:, 0]) & (times[:, 1] - times[:, 0] > found["stay"])
        )
        waits = found["opens"][early].map(lambda opens: f"; it opens at {clock(opens)}")
        directions = pd.Series(["", *(way.directions for way in ways)])
        return pd.DataFrame(
            {
                "place": found["id"],
                "title": found["title"],
                "category": found["category"].fillna(""),
                "arrive": ["", *map(clock, times[1:, 0])],
                "depart": [*map(clock, times[: len(order) + 1, 1]), ""][: len(nodes)],
                "enjoyment": pd.Series(enjoyment[visited], np.flatnonzero(is_visit)).round(3),
                "travel_minutes": np.append(0, times[1:, 0] - times[:-1, 1]),
                "directions": directions
                + waits.astype("str").reindex(directions.index, fill_value=""),
                "via": ["", *("|".join(way.stations) for way in ways)],
                "station": found["station"]
                .where(np.array(nodes) < len(enjoyment), found["id"])
                .fillna(""),
                "lat": found["lat"],
                "lon": found["lon"],
            }
        )
