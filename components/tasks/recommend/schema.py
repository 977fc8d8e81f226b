"""The settings of a `recommend` dataset, and the tables that they describe."""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from bakeoff.components.routes.schema import Places
from bakeoff.components.settings import Settings
from bakeoff.components.sources.schema import Column, Pictures, Table, WideTable
from bakeoff.components.tasks.dataset import DatasetSettings, Exports, Shares


class Events(Exports):
    user: str
    item: str = ""
    wide: bool = False  # one row a user, and a column of ratings for each item
    skip: list[str] = []  # in a wide table, the other columns that are not items
    unrated: float | None = None  # and what stands there for no rating, besides an empty cell
    rating: str | None = None
    rating_scale: tuple[float, float] | None = None
    type: str | None = None  # a column that says what happened, such as view, cart or purchase
    predict: list[str] | None = Field(None, min_length=1)  # types; by default, all
    seen: list[str] | None = None  # types; by default, those to predict

    @model_validator(mode="after")
    def _types_need_their_column(self) -> Self:
        if not self.type and (self.predict or self.seen):
            raise ValueError("predict and seen name event types: set `type` to their column")
        return self

    @model_validator(mode="after")
    def _long_or_wide(self) -> Self:
        if self.wide and (self.item or self.rating or self.time or self.type or self.key):
            raise ValueError("a wide table has no item, rating, time, type or key column")
        if not self.wide and (not self.item or self.skip):
            raise ValueError("set `item`, or `wide: true` where each item has a column")
        return self

    @property
    def rated(self) -> bool:
        return self.wide or bool(self.rating)

    def table(self) -> Table:
        columns = [
            Column("user", self.user, "id", required=True, min_distinct=2),
            Column("item", self.item or "item", "id", required=True, min_distinct=2),
        ]
        if self.rated:
            header = self.rating or "rating"
            columns.append(Column("rating", header, "number", bounds=self.rating_scale))
        if self.wide:
            return WideTable("events", self.source, tuple(columns), tuple(self.skip), self.unrated)
        if self.time:
            columns.append(
                Column("time", self.time, "time", required=True, time_format=self.time_format)
            )
        if self.type:
            columns.append(Column("type", self.type, "id", required=True))
        return self.table_of("events", columns)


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


class Users(Settings):
    source: str
    user: str
    categories: list[str] = []
    numbers: list[str] = []

    def table(self) -> Table:
        columns = (
            Column("user", self.user, "id", required=True, unique=True, shares_ids_with="events"),
            *(Column(f"category:{header}", header, "id") for header in self.categories),
            *(Column(f"number:{header}", header, "number") for header in self.numbers),
        )
        return Table("users", self.source, columns)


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
    by: Literal["user", "date", "last", "random"] = "user"


class LogDataset(DatasetSettings):
    """A log of events, and what is known of its items and users."""

    events: Events
    items: Items | None = None
    images: Images | None = None
    users: Users | None = None
    places: Places | None = None

    @model_validator(mode="after")
    def _places_are_items(self) -> Self:
        if self.places and not self.items:
            raise ValueError("`places` names columns of the item table: set `items`")
        return self

    def tables(self) -> list[Table]:
        tables = [
            part.table() for part in (self.events, self.items, self.images, self.users) if part
        ]
        if self.places:
            tables[1] = replace(tables[1], columns=(*tables[1].columns, *self.places.columns()))
            tables += self.places.tables()
        return tables


class EventsDataset(LogDataset):
    """What `recommend` and `rate` have in common."""

    split: SplitSettings = SplitSettings()

    @model_validator(mode="after")
    def _dates_need_times(self) -> Self:
        if self.split.by == "date" and not self.events.time:
            raise ValueError("a split by date needs the events' time column")
        return self

    @property
    def verbs(self) -> list[str]:
        return (
            [self.task] + ["similar"] * (self.task == "recommend") + ["route"] * bool(self.places)
        )


class Dataset(EventsDataset):
    metric: Literal["ndcg", "recall", "precision", "f1", "hit_rate", "mrr"] = "ndcg"
    k: PositiveInt = 10
    liked: float = 4  # the least rating that counts as liked
