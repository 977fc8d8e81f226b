"""Boils a GTFS feed down to its lines: each with its stops in order, and its typical times."""

import zipfile
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError

NEEDED = {
    "stops": ["stop_id", "stop_name", "stop_lat", "stop_lon"],
    "routes": ["route_id"],
    "trips": ["route_id", "service_id", "trip_id"],
    "stop_times": ["trip_id", "arrival_time", "departure_time", "stop_id", "stop_sequence"],
}
OPTIONAL = ["route_short_name", "route_long_name", "headway_secs"]
RAREST = (
    0.1  # a pattern of stops with fewer trips than this share of its route's busiest is left out
)
LONGEST_WAIT = 30  # minutes; people look up the time of anything rarer


def read_gtfs(file: Path, shown_as: str) -> pd.DataFrame:
    """A row for each stop of each pattern of stops, on each route's busiest kind of day.

    `arrives` and `leaves` are median minutes since the first stop. `wait` is half the headway.
    """
    tables = _tables(file, shown_as)
    trips = tables["trips"]
    busiest = (
        trips.value_counts(["route_id", "service_id"]).reset_index().drop_duplicates("route_id")
    )
    calls = tables["stop_times"].merge(
        trips.merge(busiest[["route_id", "service_id"]]), on="trip_id"
    )
    try:
        calls = _timed(calls)
    except ValueError as error:
        raise UserError(f"{shown_as}: stop_times.txt cannot be read: {error}") from None
    runs = calls.groupby("trip_id").agg(
        route=("route_id", "first"), stops=("stop_id", tuple), starts=("starts", "first")
    )
    runs["pattern"] = runs.groupby(["route", "stops"]).ngroup()
    patterns = _patterns(runs, tables.get("frequencies"))
    lines = calls.assign(pattern=calls["trip_id"].map(runs["pattern"])).groupby(
        ["pattern", "place"]
    )
    stops = lines.agg(
        station=("stop_id", "first"), arrives=("arrives", "median"), leaves=("leaves", "median")
    )
    stops = stops.reset_index().merge(patterns).merge(_stations(tables), on="station")
    if stops.empty:
        raise UserError(f"{shown_as} has no trip with times and known stops")
    names = tables["routes"].drop_duplicates("route_id").set_index("route_id")
    names = names.reindex(columns=["route_short_name", "route_long_name"]).astype("str")
    line = stops["route"].map(names["route_short_name"].fillna(names["route_long_name"]))
    stops = stops.assign(line=line.fillna(stops["route"])).sort_values(["pattern", "place"])
    return stops.drop(columns=["route", "place"]).reset_index(drop=True)


def _tables(file: Path, shown_as: str) -> dict[str, pd.DataFrame]:
    tables = {}
    try:
        with zipfile.ZipFile(file) as feed:
            for member in feed.namelist():
                if (name := PurePosixPath(member).name.removesuffix(".txt")) in (
                    *NEEDED,
                    "frequencies",
                ):
                    wanted = {"trip_id", *NEEDED.get(name, []), *OPTIONAL}
                    table = pd.read_csv(
                        feed.open(member),
                        dtype="str",
                        usecols=partial(_is_among, wanted),
                        keep_default_na=False,
                        na_values=[""],
                        skipinitialspace=True,
                        encoding="utf-8-sig",
                    )
                    tables[name] = table.rename(columns=str.strip)
    except (zipfile.BadZipFile, ValueError) as error:
        raise UserError(f"{shown_as} is not a GTFS feed in a zip file: {error}") from None
    for name, columns in NEEDED.items():
        if name not in tables or not set(columns) <= set(tables[name]):
            raise UserError(f"{shown_as} needs a {name}.txt with: {', '.join(columns)}")
    return tables


def _is_among(wanted: set[str], header: object) -> bool:
    return str(header).strip() in wanted


def _timed(calls: pd.DataFrame) -> pd.DataFrame:
    """Hours can pass 24, and a stop between two timed ones may have no time."""
    calls = calls.astype({"stop_sequence": int}).sort_values(["trip_id", "stop_sequence"])
    arrives, leaves = (
        pd.to_timedelta(calls[name]).dt.total_seconds() / 60
        for name in ("arrival_time", "departure_time")
    )
    leaves = leaves.fillna(arrives).interpolate()
    starts = leaves.groupby(calls["trip_id"]).transform("first")
    return calls.assign(
        place=calls.groupby("trip_id").cumcount(),
        starts=starts,
        arrives=arrives.fillna(leaves) - starts,
        leaves=leaves - starts,
    )


def _patterns(runs: pd.DataFrame, frequencies: pd.DataFrame | None) -> pd.DataFrame:
    runs = runs.sort_values("starts").assign(trips=1.0)
    runs["headway"] = runs.groupby("pattern")["starts"].diff()
    if frequencies is not None and "headway_secs" in frequencies:
        seconds = pd.to_numeric(frequencies["headway_secs"], errors="coerce")
        stated = (seconds.groupby(frequencies["trip_id"]).median() / 60).reindex(runs.index)
        runs["headway"] = stated.fillna(runs["headway"])
        runs["trips"] = np.where(stated.notna(), np.inf, 1)  # one row stands for many trips
    patterns = runs.groupby("pattern").agg(
        route=("route", "first"), trips=("trips", "sum"), headway=("headway", "median")
    )
    usual = patterns["trips"] >= RAREST * patterns.groupby("route")["trips"].transform("max")
    wait = (patterns["headway"] / 2).clip(upper=LONGEST_WAIT).fillna(LONGEST_WAIT)
    return patterns.assign(wait=wait).loc[usual, ["route", "wait"]].reset_index()


def _stations(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    stops = tables["stops"].drop_duplicates("stop_id")
    return pd.DataFrame(
        {
            "station": stops["stop_id"],
            "name": stops["stop_name"],
            "lat": pd.to_numeric(stops["stop_lat"], errors="coerce"),
            "lon": pd.to_numeric(stops["stop_lon"], errors="coerce"),
        }
    )
