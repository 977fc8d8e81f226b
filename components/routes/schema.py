"""The settings that make a dataset's items places, and the tables that they describe."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, PositiveFloat, model_validator

from bakeoff.components.settings import Settings
from bakeoff.components.sources.schema import Column, Table, Timetable

LATITUDES, LONGITUDES = (-90, 90), (-180, 180)
MINUTES = 0, 24 * 60


class Located(Settings):
    lat: str | None = None
    lon: str | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.lat) != bool(self.lon):
            raise ValueError("set both lat and lon, or neither")
        return self


class Stations(Located):
    """A table of stations, in their order along the line."""

    source: str
    station: str
    name: str | None = None
    minutes: str | None = None  # of riding from the station before; by default, from the distance
    line: str | None = None  # where there are several; a station on two is an interchange
    wait: NonNegativeFloat = 4  # minutes, for a train

    def table(self) -> Table:
        columns = [
            Column("station", self.station, "id", required=True, min_distinct=2),
            Column("name", self.name or "", "text"),
            Column("line", self.line or "", "id", required=True),
            Column("minutes", self.minutes or "", "number", bounds=MINUTES),
            Column("lat", self.lat or "", "number", bounds=LATITUDES),
            Column("lon", self.lon or "", "number", bounds=LONGITUDES),
        ]
        return Table("stations", self.source, tuple(each for each in columns if each.header))


class Places(Located):
    """The columns are the item table's."""

    category: str | None = None
    station: str | None = None  # the nearest
    walk: str | None = None  # minutes from that station
    stay: str | None = None
    stay_unit: Literal["minutes", "hours"] = "minutes"
    opens: str | None = None
    closes: str | None = None
    usual_stay: NonNegativeFloat = 60  # minutes, where `stay` gives none
    walking_speed: PositiveFloat = 4.5  # km/h
    stations: Stations | None = None
    gtfs: str | None = None  # a feed's zip file

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if self.stations and self.gtfs:
            raise ValueError("set stations or gtfs, not both")
        if self.station and not (self.stations or self.gtfs):
            raise ValueError("a place's station needs the line: set stations or gtfs")
        if not (self.lat or self.station):
            raise ValueError("say where the places are: set lat and lon, or station")
        return self

    def columns(self) -> list[Column]:
        columns = [
            Column("place:category", self.category or "", "text"),
            Column("place:station", self.station or "", "id"),
            Column("place:lat", self.lat or "", "number", bounds=LATITUDES),
            Column("place:lon", self.lon or "", "number", bounds=LONGITUDES),
            Column("place:walk", self.walk or "", "number", bounds=MINUTES),
            Column("place:stay", self.stay or "", "number", bounds=MINUTES),
            Column("place:opens", self.opens or "", "clock"),
            Column("place:closes", self.closes or "", "clock"),
        ]
        return [each for each in columns if each.header]

    def tables(self) -> list[Table]:
        if self.gtfs:
            return [Timetable("timetable", self.gtfs, ())]
        return [self.stations.table()] if self.stations else []
