"""The quickest way between places and stations, on foot and by train.

The graph's nodes are the places, then the stations, then being aboard at each stop of each pattern.
"""

from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.routes.atlas import Atlas, points

Ints = NDArray[np.int64]
Minutes = NDArray[np.float64]
WINDING = 1.3  # streets are this much longer than a straight line
USUAL_WALK = 5  # minutes between a place and its station, where nothing says more
NEAR_STATIONS = 8  # that a place, or another station, may be left for on foot
TRANSFER_KM = 0.4
INSTANT = 1e-6  # minutes; an edge of 0 would be no edge


@dataclass(frozen=True)
class Way:
    directions: str
    stations: list[str]  # that it passes, in order


class Travel:
    def __init__(self, atlas: Atlas) -> None:
        self.atlas, places, stops = atlas, atlas.places, atlas.stops
        stations = stops.drop_duplicates("station").rename(
            columns={"station": "id", "name": "title"}
        )
        self.nodes = pd.concat([places, stations[["id", "title", "lat", "lon"]]], ignore_index=True)
        self.points, self.n_places = points(self.nodes), len(places)
        self.station_ids = pd.Index(stations["id"])
        edges = pd.concat([self._rides(), self._walks()]).groupby(["from", "to"])["minutes"].min()
        ends = tuple(edges.index.get_level_values(end).to_numpy(np.int32) for end in (0, 1))
        size = len(self.nodes) + len(stops)
        self.graph = csr_array((edges.clip(lower=INSTANT), ends), (size, size))

    def find(self, name: str, places_only: bool = False) -> int:
        """The node with that id, or else that name. It may begin `place:` or `station:`."""
        kind, _, rest = name.partition(":")
        nodes, name = self.nodes, (rest if kind in ("place", "station") else name).strip()
        if places_only or kind in ("place", "station"):
            nodes = (
                nodes[self.n_places :]
                if kind == "station" and not places_only
                else nodes[: self.n_places]
            )
        for key in nodes["id"], nodes["title"]:
            for found in key == name, key.str.casefold() == name.casefold():
                if len(rows := nodes.index[found]) == 1 or (len(rows) and rows[0] >= self.n_places):
                    return int(rows[0])  # stations of one name are the platforms of one
                if len(rows):
                    choices = (
                        f"{'place' if row < self.n_places else 'station'}:{nodes['id'][row]}"
                        for row in rows
                    )
                    raise UserError(f"'{name}' could be any of: {', '.join(choices)}")
        what = "place" if places_only or self.station_ids.empty else "place or station"
        raise UserError(unknown(what, name, [*nodes["id"], *nodes["title"]]))

    def minutes(self, origins: Ints, destinations: Ints) -> Minutes:
        """[origins, destinations], and infinite where there is no way."""
        riding = dijkstra(self.graph, indices=origins)[:, destinations]
        return np.asarray(np.fmin(riding, self._on_foot(origins[:, None], destinations)).round(3))

    def minutes_to(self, destination: int) -> Minutes:
        """[places]"""
        riding = dijkstra(self.graph.T, indices=destination)[: self.n_places]
        return np.asarray(
            np.fmin(riding, self._on_foot(np.arange(self.n_places), destination)).round(3)
        )

    def minutes_to_a_station(self) -> Minutes:
        """[places]"""
        stations = np.arange(self.n_places, len(self.nodes))
        return np.asarray(dijkstra(self.graph.T, indices=stations, min_only=True)[: self.n_places])

    def way(self, origin: int, destination: int) -> Way:
        times, before = dijkstra(self.graph, indices=origin, return_predecessors=True)
        if (walk := self._on_foot(origin, destination)) <= times[destination]:
            return Way(
                f"Walk {np.ceil(np.round(walk, 3)):.0f} min" if origin != destination else "", []
            )
        path = [destination]
        while path[0] != origin:
            path.insert(0, before[path[0]])
        steps, stations, first_stop = [], [], len(self.nodes)
        for aboard, run in groupby(pairwise(path), lambda edge: max(edge) >= first_stop):
            edges = list(run)
            start, end = edges[0][0], edges[-1][1]
            if not aboard:
                goal = f" to {self._station(end)}" if end != destination else ""
                steps.append(f"walk {max(times[end] - times[start], 1):.0f} min{goal}")
                continue
            for on_train, ride in groupby(
                (end for _, end in edges), lambda node: node >= first_stop
            ):
                if on_train:
                    rows = np.array(list(ride)) - first_stop
                    calls = self.atlas.stops.iloc[rows[0] - 1 : rows[-1] + 1]
                    steps.append(self._ride(calls))
                    stations += list(calls["station"])
        text = ", ".join(steps)
        return Way(text[:1].upper() + text[1:], stations)

    def _ride(self, calls: pd.DataFrame) -> str:
        first, last = calls.iloc[0], calls.iloc[-1]
        line = f" {first['line']}" if first["line"] else ""
        count = f"{len(calls) - 1} stop{'s' * (len(calls) > 2)}"
        goal = self._station(self.n_places + self.station_ids.get_indexer(calls["station"])[-1])
        minutes = last["arrives"] - first["leaves"]
        return f"wait {first['wait']:.0f} min, ride{line} {count} to {goal} ({minutes:.0f} min)"

    def _station(self, node: int) -> str:
        key, title = self.nodes["id"][node], self.nodes["title"][node]
        return str(key if key == title else f"{title} [{key}]")

    def _on_foot(self, origins: Any, destinations: Any) -> Any:
        km = np.linalg.norm(self.points[origins] - self.points[destinations], axis=-1)
        return 60 * WINDING * km / self.atlas.legend.walking_speed

    def _rides(self) -> pd.DataFrame:
        """Aboard means on a train as it pulls in. So boarding leads to the next stop's node."""
        stops = self.atlas.stops
        station = self.n_places + self.station_ids.get_indexer(stops["station"])
        aboard = len(self.nodes) + np.arange(len(stops))
        goes_on = np.flatnonzero(stops["pattern"].diff(-1) == 0)
        leaves, arrives = stops["leaves"].to_numpy(), stops["arrives"].to_numpy()
        next_stop, there = aboard[goes_on + 1], arrives[goes_on + 1]
        return pd.concat(
            [
                _edges(station[goes_on], next_stop, (stops["wait"] - leaves)[goes_on] + there),
                _edges(aboard[goes_on], next_stop, there - arrives[goes_on]),
                _edges(aboard, station, 0),
            ]
        )

    def _walks(self) -> pd.DataFrame:
        places = self.atlas.places
        served = np.flatnonzero(places["station"].notna())
        own = self.n_places + self.station_ids.get_indexer(places["station"].iloc[served])
        stated = places["walk"].to_numpy()[served]
        minutes = np.where(np.isnan(stated), self._on_foot(served, own), stated)
        walks = [_edges(served, own, np.nan_to_num(minutes, nan=USUAL_WALK))]
        located = np.flatnonzero(~np.isnan(self.points).any(axis=1))
        if len(stations := located[located >= self.n_places]):
            ranks = np.arange(min(NEAR_STATIONS, len(stations))) + 1
            km, near = KDTree(self.points[stations]).query(self.points[located], ranks)
            origins, near = np.broadcast_to(located[:, None], km.shape), stations[near]
            kept = np.where(origins < self.n_places, ~np.isin(origins, served), km < TRANSFER_KM)
            walks.append(
                _edges(origins[kept], near[kept], self._on_foot(origins[kept], near[kept]))
            )
        out = pd.concat(walks)
        return pd.concat([out, out.rename(columns={"from": "to", "to": "from"})])


def _edges(origins: Any, destinations: Any, minutes: Any) -> pd.DataFrame:
    minutes = np.broadcast_to(np.asarray(minutes, float), len(origins))
    return pd.DataFrame({"from": origins, "to": destinations, "minutes": minutes})
