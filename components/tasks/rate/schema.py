"""The settings of a `rate` dataset."""

from dataclasses import replace
from typing import Literal, Self

from pydantic import model_validator

from bakeoff.components.sources.schema import Table
from bakeoff.components.tasks.recommend.schema import EventsDataset


class Dataset(EventsDataset):
    metric: Literal["rmse", "mae"] = "rmse"

    @model_validator(mode="after")
    def _every_event_is_a_rating(self) -> Self:
        if not self.events.rated or self.events.type:
            raise ValueError("the rate task needs events with a `rating`, and without a `type`")
        return self

    def tables(self) -> list[Table]:
        events, *others = super().tables()
        columns = (replace(c, required=True) if c.name == "rating" else c for c in events.columns)
        return [replace(events, columns=tuple(columns)), *others]
