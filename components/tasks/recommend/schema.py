"""The settings of a `recommend` dataset, and the tables that they describe."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from bakeoff.components.settings import Settings
from bakeoff.components.sources.schema import Column, Pictures, Table
from bakeoff.components.tasks.task import DatasetSettings


class Events(Settings):
    source: str
    user: str
    item: str
    rating: str | None = None
    rating_scale: tuple[float, float] | None = None
    time: str | None = None
    time_format: str | None = None

    def table(self) -> Table:
        columns = [
            Column("user", self.user, "id", required=True, min_distinct=2),
            Column("item", self.item, "id", required=True, min_distinct=2),
        ]
        if self.rating:
            columns.append(Column("rating", self.rating, "number", bounds=self.rating_scale))
        if self.time:
            columns.append(
                Column("time", self.time, "time", required=True, time_format=self.time_format)
            )
        return Table("events", self.source, tuple(columns))


class Items(Settings):
    source: str
    item: str
    title: str | None = None
    text: list[str] = []
    tags: dict[str, Annotated[str, Field(min_length=1)]] = {}  # header -> what parts its values
    numbers: list[str] = []

    def table(self) -> Table:
        columns = (
            Column("item", self.item, "id", required=True, unique=True, shares_ids_with="events"),
            *([Column("title", self.title, "text")] if self.title else []),
            *(Column(f"text:{header}", header, "text") for header in self.text),
            *(Column(f"tags:{header}", header, "text") for header in self.tags),
            *(Column(f"number:{header}", header, "number") for header in self.numbers),
        )
        return Table("items", self.source, columns)


class Images(Settings):
    source: str
    height: int = Field(48, ge=8, le=224)
    width: int = Field(32, ge=8, le=224)

    def table(self) -> Table:
        key = Column("item", "file name", "id", unique=True, shares_ids_with="events")
        return Pictures("images", self.source, (key,), self.height, self.width)


class SplitSettings(Settings):
    validation_percent: int = Field(15, ge=1)
    test_percent: int = Field(15, ge=1)
    seed: int = Field(0, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _leave_rows_to_train_on(self) -> Self:
        if self.validation_percent + self.test_percent >= 100:
            raise ValueError("validation_percent and test_percent leave nothing to train on")
        return self


class Dataset(DatasetSettings):
    events: Events
    items: Items | None = None
    images: Images | None = None
    split: SplitSettings = SplitSettings()
    metric: Literal["ndcg", "recall", "precision", "f1", "hit_rate", "mrr"] = "ndcg"
    k: PositiveInt = 10

    def tables(self) -> list[Table]:
        return [part.table() for part in (self.events, self.items, self.images) if part]
