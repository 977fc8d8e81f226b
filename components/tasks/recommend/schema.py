"""The settings of a `recommend` dataset, and the tables that they describe."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from bakeoff.components.settings import Settings
from bakeoff.components.sources.schema import Column, Pictures, Table
from bakeoff.components.tasks.task import DatasetSettings, Shares


class Events(Settings):
    source: str
    user: str
    item: str
    rating: str | None = None
    rating_scale: tuple[float, float] | None = None
    time: str | None = None
    time_format: str | None = None
    type: str | None = None  # a column that says what happened, such as view, cart or purchase
    predict: list[str] | None = Field(None, min_length=1)  # types; by default, all
    seen: list[str] | None = None  # types; by default, those to predict

    @model_validator(mode="after")
    def _types_need_their_column(self) -> Self:
        if not self.type and (self.predict or self.seen):
            raise ValueError("predict and seen name event types: set `type` to their column")
        return self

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
        if self.type:
            columns.append(Column("type", self.type, "id", required=True))
        return Table("events", self.source, tuple(columns))


class Items(Settings):
    source: str
    item: str
    title: str | None = None
    text: list[str] = []
    tags: dict[str, Annotated[str, Field(min_length=1)]] = {}  # header -> what parts its values
    numbers: list[str] = []
    keep: list[str] = []  # for filters and answers; no model reads these
    encoder: str | None = None  # a pretrained model, for the title and text

    @model_validator(mode="after")
    def _an_encoder_needs_text(self) -> Self:
        if self.encoder and not (self.title or self.text):
            raise ValueError("an encoder reads the title and text: set one of them")
        return self

    def table(self) -> Table:
        columns = (
            Column("item", self.item, "id", required=True, unique=True, shares_ids_with="events"),
            *([Column("title", self.title, "prose")] if self.title else []),
            *(Column(f"text:{header}", header, "prose") for header in self.text),
            *(Column(f"tags:{header}", header, "text") for header in self.tags),
            *(Column(f"number:{header}", header, "number") for header in self.numbers),
            *(Column(f"keep:{header}", header, "text") for header in self.keep),
        )
        return Table("items", self.source, columns, encoder=self.encoder)


class Images(Settings):
    source: str
    height: int = Field(48, ge=8, le=224)
    width: int = Field(32, ge=8, le=224)
    encoder: str | None = None  # a pretrained model

    def table(self) -> Table:
        key = Column("item", "file name", "id", unique=True, shares_ids_with="events")
        return Pictures(
            "images", self.source, (key,), self.height, self.width, encoder=self.encoder
        )


class SplitSettings(Shares):
    by: Literal["user", "date", "last"] = "user"


class EventsDataset(DatasetSettings):
    """What `recommend` and `rate` have in common."""

    events: Events
    items: Items | None = None
    images: Images | None = None
    split: SplitSettings = SplitSettings()

    @model_validator(mode="after")
    def _dates_need_times(self) -> Self:
        if self.split.by == "date" and not self.events.time:
            raise ValueError("a split by date needs the events' time column")
        return self

    def tables(self) -> list[Table]:
        return [part.table() for part in (self.events, self.items, self.images) if part]


class Dataset(EventsDataset):
    metric: Literal["ndcg", "recall", "precision", "f1", "hit_rate", "mrr"] = "ndcg"
    k: PositiveInt = 10
    liked: float = 4  # the least rating that counts as liked
