"""Where a dataset's places are, when they are open, and the lines that run between them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.records import Record
from bakeoff.components.routes.schema import Places
from bakeoff.components.sources.clock import DAY

DAWN, NOON = 4.5 * 60, 12 * 60
EARTH_KM = 6371
TRAIN_KMH = 35  # with its stops, where a list of stations gives no minutes
MINUTES_A_STATION = 2  # where it gives no coordinates either
PLACE_COLUMNS = {"category": "str", "station": "str"} | dict.fromkeys(
    ["lat", "lon", "walk", "stay", "opens", "closes"], "float64"
)


class Legend(Record):
    walking_speed: float
    note: str | None


@dataclass(frozen=True)
class Atlas:
    places: pd.DataFrame  # a row for each item: its id, title and PLACE_COLUMNS
    # A row for each stop of each `pattern`, in order: its station, name, lat, lon and line, the
    # `wait` there, and the minutes since the first stop at which a train `arrives` and `leaves`.
    stops: pd.DataFrame
    legend: Legend

    @classmethod
    def build(cls, ids: "pd.Index[str]", tables: Path, settings: Places, note: str | None) -> Self:
        items = pd.read_parquet(tables / "items.parquet").set_index("item").reindex(ids)
        places = items.filter(like="place:").rename(
            columns=lambda name: name.removeprefix("place:")
        )
        places = places.reindex(columns=list(PLACE_COLUMNS)).astype(PLACE_COLUMNS)
        titles = items.reindex(columns=["title"])["title"].astype("str")
        places = places.assign(id=ids, title=titles.fillna(ids.to_series())).reset_index(drop=True)
        stays = places["stay"] * (60 if settings.stay_unit == "hours" else 1)
        places["stay"] = np.ceil(stays.round(3).fillna(settings.usual_stay))
        by_day = (places["opens"] < NOON) & places["closes"].between(DAWN, places["opens"], "left")
        for title in places["title"][by_day]:
            raise UserError(
                f"'{title}' closes before it opens. For the afternoon, write 17:00 or 5 pm."
            )
        places["closes"] += DAY * (places["closes"] <= places["opens"].fillna(0))  # after midnight
        stops = _both_ways(pd.DataFrame({"station": pd.Series(dtype="str")}), 0)
        if settings.stations:
            stops = _both_ways(pd.read_parquet(tables / "stations.parquet"), settings.stations.wait)
        elif settings.gtfs:
            stops = pd.read_parquet(tables / "timetable.parquet")
        return cls(
            _with_stations(places, stops),
            stops,
            Legend(walking_speed=settings.walking_speed, note=note),
        )

    def save(self, folder: Path) -> None:
        self.legend.write(folder / "atlas.json")
        self.places.to_parquet(folder / "places.parquet")
        self.stops.to_parquet(folder / "stops.parquet")

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        if not (folder / "atlas.json").exists():
            return None
        places, stops = (
            pd.read_parquet(folder / f"{name}.parquet") for name in ("places", "stops")
        )
        return cls(places, stops, Legend.read(folder / "atlas.json"))


def points(located: pd.DataFrame) -> NDArray[np.float64]:
    """[rows, 3] in km from the Earth's centre, where a straight line is the distance in a city."""
    lat, lon = np.radians(located[["lat", "lon"]].to_numpy(float)).T
    across = np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon)
    return np.asarray(EARTH_KM * np.column_stack([*across, np.sin(lat)]))


def _both_ways(stations: pd.DataFrame, wait: float) -> pd.DataFrame:
    types: dict[str, Any] = dict.fromkeys(["station", "name", "line"], "str")
    types |= dict.fromkeys(["lat", "lon", "minutes"], "float64")
    stops = stations.reindex(columns=list(types)).astype(types).fillna({"line": ""})
    stops = stops.sort_values("line", kind="stable", ignore_index=True)
    km = np.linalg.norm(np.diff(points(stops), axis=0, prepend=np.nan), axis=1)
    rides = stops.pop("minutes").fillna(pd.Series(60 * km / TRAIN_KMH)).fillna(MINUTES_A_STATION)
    along, pattern = rides.cumsum(), 2 * pd.factorize(stops["line"])[0]
    stops = stops.assign(name=stops["name"].fillna(stops["station"]), wait=float(wait))
    out = stops.assign(pattern=pattern, arrives=along, leaves=along)
    back = stops.assign(pattern=pattern + 1, arrives=-along, leaves=-along)[::-1]
    return pd.concat([out, back]).sort_values("pattern", kind="stable", ignore_index=True)


def _with_stations(places: pd.DataFrame, stops: pd.DataFrame) -> pd.DataFrame:
    """A place may give its station by id or by name."""
    ids = dict(zip(stops["name"].str.casefold(), stops["station"], strict=True))
    ids |= dict(zip(stops["station"].str.casefold(), stops["station"], strict=True))
    stations = places["station"].str.casefold().map(ids).astype("str")
    for _, place in places[places["station"].notna() & stations.isna()].iterrows():
        problem = unknown("station", place["station"], stops["station"].unique())
        raise UserError(f"the place '{place['title']}' has an {problem}")
    return places.assign(station=stations)
