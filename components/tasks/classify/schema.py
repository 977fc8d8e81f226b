"""The settings of a `classify` dataset, and the tables that they describe."""

from typing import Literal

from pydantic import Field

from bakeoff.components.settings import Settings
from bakeoff.components.sources.schema import Column, Pictures, Table
from bakeoff.components.tasks.dataset import DatasetSettings, Shares


class Images(Settings):
    source: str
    size: int = Field(64, ge=8, le=512)  # every picture is stretched to a square of this side
    max_broken_percent: float = Field(1, ge=0, le=100)

    def table(self) -> Table:
        key = Column("name", "file name", "id", may_be_unreadable=self.max_broken_percent / 100)
        return Pictures("images", self.source, (key,), self.size, self.size)


class Labels(Settings):
    source: str
    path: str
    label: str

    def table(self) -> Table:
        columns = (
            Column("path", self.path, "id", required=True),
            Column("label", self.label, "id", min_distinct=2),
        )
        return Table("labels", self.source, columns)


class Dataset(DatasetSettings):
    images: Images
    labels: Labels | None = None  # without it, a picture's folder is its class
    split: Shares = Shares()
    metric: Literal["accuracy", "macro_accuracy", "f1"] = "accuracy"

    def tables(self) -> list[Table]:
        return [part.table() for part in (self.images, self.labels) if part]
