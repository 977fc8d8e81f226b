"""What a tourist asks of a day."""

from typing import Any, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from bakeoff.components.settings import Settings
from bakeoff.components.sources.clock import DAY, minutes_long, minutes_of_day


class Request(Settings):
    start: str  # a place or a station, by id or name
    end: str | None = None  # by default, the day ends at its last stop
    at: int = 9 * 60  # when it starts
    budget: int | None = Field(None, ge=1, le=DAY)
    stops: PositiveInt | None = Field(None, le=50)  # a start or an end that is a place counts
    types: list[str] = []  # only places of these categories, and one of each if it can be done
    must: list[str] = []
    avoid: list[str] = []
    alternatives: PositiveInt = Field(1, le=10)  # how many different days
    include_seen: bool = False

    @model_validator(mode="before")
    @classmethod
    def _none_is_unset(cls, raw: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in raw.items() if value is not None}

    @field_validator("at", mode="before")
    @classmethod
    def _read_time(cls, text: object) -> int:
        if (minutes := minutes_of_day(str(text))) is None:
            raise ValueError(f"'{text}' is not a time of day, such as 9:30")
        return minutes

    @field_validator("budget", mode="before")
    @classmethod
    def _read_duration(cls, text: object) -> int:
        if (minutes := minutes_long(str(text))) is None or not 0 < minutes <= DAY:
            raise ValueError(f"'{text}' is not a length of time up to a day, such as 6h or 90m")
        return minutes

    @field_validator("types", "must", "avoid", mode="before")
    @classmethod
    def _one_or_many(cls, names: Any) -> list[str]:
        return [str(names)] if isinstance(names, str | int) else [str(each) for each in names]

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if not (self.budget or self.stops):
            raise ValueError("a route needs a budget, such as 6h, or a number of stops")
        return self
