"""Turns a request into a puzzle, and says which constraint is the cause when it has no answer."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.routes.request import Request
from bakeoff.components.routes.solver import Puzzle, one_of_each, solve
from bakeoff.components.routes.travel import Ints, Travel
from bakeoff.components.sources.clock import DAY, clock

Flags = NDArray[np.bool_]
NO_BUDGET = 30 * DAY  # where only the number of stops is given
MOST_CANDIDATES = 100
FINEST = 1000  # enjoyment is counted in thousandths


class Day:
    """The places that a request could visit. `candidates` are nodes, and the puzzle's places."""

    def __init__(
        self, travel: Travel, request: Request, enjoyment: NDArray[np.float64], seen: Flags
    ) -> None:
        self.travel, self.request, self.places = travel, request, travel.atlas.places
        self.start = travel.find(request.start)
        self.end = None if request.end is None else travel.find(request.end)
        ends = {node for node in (self.start, self.end) if node is not None and node < len(seen)}
        self.budget = request.budget or NO_BUDGET
        self.wanted = None if request.stops is None else request.stops - len(ends)
        must, avoid = self._named(request.must), self._named(request.avoid)
        is_end = np.isin(np.arange(len(seen)), list(ends))
        for place in np.flatnonzero(avoid & (must | is_end)):
            title = self._title(place)
            raise UserError(f"'{title}' is both to be visited and to be avoided, or unavailable")
        must &= ~is_end
        if self.wanted is not None and self.wanted < must.sum():
            raise UserError(
                f"{request.stops} stops are too few for the {must.sum() + len(ends)} places that "
                "are the start, the end or must be visited"
            )
        self.kinds = self._kinds()
        eligible = self._narrowed(
            {
                "at the start or the end": is_end,
                "to be avoided": avoid,
                "of another type": ~np.any([*self.kinds.values()] or [np.ones_like(must)], axis=0),
                "already visited (--include-seen allows those)": seen & (not request.include_seen),
                **self._obstacles(must),
            },
            must,
        )
        best_first = np.argsort(-(enjoyment + 2 * must), kind="stable")
        self.candidates = best_first[eligible[best_first]][: max(MOST_CANDIDATES, must.sum())]
        self.puzzle = self._puzzle(must[self.candidates])

    def plan(self, enjoyment: NDArray[np.float64]) -> list[int]:
        """The puzzle's places in order, for an `enjoyment` [candidates] from 0 to 1."""
        prizes = np.ceil(FINEST * enjoyment).astype(np.int64)
        bonus = FINEST * (self.wanted or 0)  # so that no choice of places outweighs one more stop
        puzzle = replace(self.puzzle, prizes=prizes + bonus)
        order = solve(puzzle)
        if order is None:
            raise UserError(self._why_not_all())
        if (lacking := (self.wanted or 0) - len(order)) > 0:
            raise UserError(self._why_so_few(lacking))
        kinds = [flags[self.candidates] for flags in self.kinds.values()]
        if all(kind[order].any() for kind in kinds):
            return order
        skeleton = one_of_each(puzzle, kinds)
        required = np.isin(np.arange(len(prizes)), skeleton or [])
        varied = solve(replace(puzzle, required=required)) if skeleton else None
        return varied if varied and len(varied) >= (self.wanted or 0) else order

    def _named(self, names: list[str]) -> Flags:
        found = [self.travel.find(name, places_only=True) for name in names]
        return np.isin(np.arange(len(self.places)), found)

    def _title(self, node: int | np.integer) -> str:
        return str(self.travel.nodes["title"][int(node)])

    def _kinds(self) -> dict[str, Flags]:
        whole = self.places["category"].dropna()
        categories = pd.concat([whole, whole.str.split(r"\s*[|,;]\s*").explode().astype("str")])
        kinds = {}
        for name in self.request.types:
            if categories.empty:
                raise UserError("the places have no types: set `category` under `places`")
            if not len(rows := categories.index[categories.str.casefold() == name.casefold()]):
                raise UserError(unknown("type", name, categories.unique()))
            kinds[name] = np.isin(np.arange(len(self.places)), rows)
        return kinds

    def _windows(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """[places] the earliest and latest that a stay may begin, in minutes since setting out."""
        opens, closes, stay = self.places[["opens", "closes", "stay"]].to_numpy().T
        opens, closes = np.nan_to_num(opens), np.nan_to_num(closes, nan=DAY)
        always, last = closes - opens >= DAY, closes - stay - self.request.at
        # Yesterday's hours may still run. Tomorrow's count only within a budget.
        days = np.select([last >= DAY, (last < 0) & bool(self.request.budget)], [-DAY, DAY])
        earliest = np.where(always, 0, opens - self.request.at + days).clip(min=0)
        return earliest, np.where(always, np.inf, last + days).clip(max=self.budget)

    def _obstacles(self, must: Flags) -> dict[str, Flags]:
        """What rules a place out even as the day's only stop."""
        start, (earliest, latest) = np.array([self.start]), self._windows()
        there = np.ceil(self.travel.minutes(start, np.arange(len(must)))[0])
        back = np.zeros(len(must))
        if self.end is not None:
            back = np.ceil(self.travel.minutes_to(self.end))
            direct = np.ceil(self.travel.minutes(start, np.array([self.end]))[0, 0])
            if direct > self.budget:
                cause = (
                    f"it takes {direct:.0f} min, which is over the budget"
                    if np.isfinite(direct)
                    else "there is no way"
                )
                raise UserError(
                    f"from '{self._title(self.start)}' to '{self._title(self.end)}' {cause}"
                )
        stay, begins = self.places["stay"].to_numpy(), np.maximum(there, earliest)
        obstacles = {
            "cannot be reached": np.isinf(there + back),
            "would not fit in the budget": there + stay + back > self.budget,
            f"would be closed, on a day that starts at {clock(self.request.at)}": (begins > latest)
            | (begins + stay + back > self.budget),
        }
        for cause, places in obstacles.items():
            for place in np.flatnonzero(places & must):
                raise UserError(f"'{self._title(place)}' must be visited, but {cause}")
        return obstacles

    def _narrowed(self, causes: dict[str, Flags], must: Flags) -> Flags:
        eligible, told = np.ones(len(must), np.bool_), []
        for cause, places in causes.items():
            if count := np.count_nonzero(eligible & places & ~must):
                told.append(f"{count} {cause}")
            eligible &= ~places | must
        if eligible.sum() < (1 if self.wanted is None else self.wanted):
            lack = f"only {eligible.sum()} places can" if eligible.any() else "no place can"
            raise UserError(
                f"{lack} be visited. Of the {len(must)}: {'; '.join(told) or 'none is ruled out'}"
            )
        return eligible

    def _puzzle(self, required: Flags) -> Puzzle:
        nodes: Ints = np.append(
            self.candidates, [self.start, self.start if self.end is None else self.end]
        )
        minutes = np.ceil(self.travel.minutes(nodes, nodes)).clip(max=self.budget + 1)
        if self.end is None:
            minutes[:, -1] = 0
        earliest, latest, stays = (
            np.asarray(each)[self.candidates].astype(np.int64)
            for each in (*self._windows(), self.places["stay"])
        )
        most = len(required) if self.wanted is None else self.wanted
        prizes = np.ones(len(required), np.int64)
        return Puzzle(
            minutes.astype(np.int64), prizes, stays, earliest, latest, required, self.budget, most
        )

    def _why_not_all(self) -> str:
        puzzle = self.puzzle.only(np.flatnonzero(self.puzzle.required))
        always_open = replace(
            puzzle, earliest=0 * puzzle.earliest, latest=0 * puzzle.latest + self.budget
        )
        cause = "the budget" if solve(always_open) is None else "their opening hours"
        return f"the places that must be visited do not fit together in {cause}"

    def _why_so_few(self, lacking: int) -> str:
        stops, limits = self.request.stops or 0, ["the budget"] * bool(self.request.budget)
        limits += ["the opening hours"] * bool(self.places["closes"].notna().any())
        cause = " and ".join(limits) or "the ways between the places"
        return f"only {stops - lacking} stops fit in {cause}, and not {stops}"
