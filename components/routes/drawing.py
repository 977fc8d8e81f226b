"""A planned route as GeoJSON, and as a page with a map or a line diagram that needs no network."""

import json
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from bakeoff.components.errors import UserError
from bakeoff.components.routes.atlas import Atlas

WIDTH, HEIGHT, MARGIN = 900, 520, 50
Point = tuple[float, float]


def geojson(routes: pd.DataFrame, atlas: Atlas) -> dict[str, Any]:
    """A point a stop and a line a route. A place with no coordinates is put at its station."""
    stations, features = _stations(atlas), []
    for number, route in routes.groupby("route"):
        if (located := _located(route, stations)) is None:
            raise UserError("GeoJSON needs coordinates: set lat and lon for the places or stations")
        facts = json.loads(route.drop(columns=["lat", "lon"]).to_json(orient="records"))
        features += [_feature("Point", *pair) for pair in zip(located, facts, strict=True)]
        if len(path := _path(route, located, stations)) > 1:
            features.append(_feature("LineString", path, {"route": int(str(number))}))
    note = {"note": atlas.legend.note} if atlas.legend.note else {}
    return {"type": "FeatureCollection", **note, "features": features}


def page(routes: pd.DataFrame, atlas: Atlas) -> str:
    loader = PackageLoader("bakeoff.components.routes")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    days = [
        {"stops": route.to_dict("records"), "map": (drawn := _map(route, atlas))}
        | {"diagram": None if drawn else _diagram(route, atlas)}
        for _, route in routes.groupby("route")
    ]
    return environment.get_template("route.html").render(days=days, note=atlas.legend.note)


def _feature(kind: str, coordinates: object, facts: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "Feature",
        "geometry": {"type": kind, "coordinates": coordinates},
        "properties": facts,
    }


def _stations(atlas: Atlas) -> dict[str, Point]:
    stops = atlas.stops.dropna(subset=["lon", "lat"])
    return dict(zip(stops["station"], zip(stops["lon"], stops["lat"], strict=True), strict=True))


def _located(route: pd.DataFrame, stations: dict[str, Point]) -> list[Point] | None:
    located = [
        stations.get(station) if np.isnan(lon + lat) else (lon, lat)
        for lon, lat, station in zip(route["lon"], route["lat"], route["station"], strict=True)
    ]
    return None if None in located else list(filter(None, located))


def _path(route: pd.DataFrame, located: list[Point], stations: dict[str, Point]) -> list[Point]:
    path = []
    for via, point in zip(route["via"], located, strict=True):
        path += [*(stations[each] for each in via.split("|") if each in stations), point]
    return path


def _map(route: pd.DataFrame, atlas: Atlas) -> dict[str, Any] | None:
    stations = _stations(atlas)
    if (located := _located(route, stations)) is None:
        return None
    path = np.array(_path(route, located, stations))
    stretch = np.array([np.cos(np.radians(path[:, 1].mean())), -1])
    spans = np.ptp(path * stretch, axis=0).clip(min=0.004)
    scale = min((np.array([WIDTH, HEIGHT]) - 2 * MARGIN) / spans)
    middle = (path.min(axis=0) + path.max(axis=0)) / 2

    def drawn(coordinates: Any) -> list[list[float]]:
        flat = (np.reshape(coordinates, (-1, 2)) - middle) * stretch * scale
        return list((flat + np.array([WIDTH, HEIGHT]) / 2).round(1).tolist())

    def in_view(coordinates: Any) -> list[list[float]]:
        return [[x, y] for x, y in drawn(coordinates) if 0 < x < WIDTH and 0 < y < HEIGHT]

    patterns = atlas.stops.dropna(subset=["lon", "lat"]).groupby("pattern")[["lon", "lat"]]
    km = 10 ** np.floor(np.log10(WIDTH / 3 / scale * 111.2))
    return {
        "size": (WIDTH, HEIGHT),
        "lines": [drawn(line) for _, line in patterns if in_view(line)],
        "stations": in_view(list(stations.values())),
        "others": in_view(atlas.places[["lon", "lat"]].dropna()),
        "path": drawn(path),
        "stops": drawn(located),
        "scale": (f"{km:g} km", km / 111.2 * scale),
    }


def _diagram(route: pd.DataFrame, atlas: Atlas) -> dict[str, Any]:
    """The stations from the first that is used to the last, with the stops beside theirs."""
    stations = atlas.stops.drop_duplicates("station")
    used = np.flatnonzero(
        stations["station"].isin([*route["station"], *route["via"].str.split("|").explode()])
    )
    rows = [
        {"id": key, "name": name, "stops": route[route["station"] == key].to_dict("records")}
        for key, name in stations[["station", "name"]].to_numpy()[
            used.min(initial=len(stations)) : used.max(initial=0) + 1
        ]
    ]
    return {"rows": rows}
