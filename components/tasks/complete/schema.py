"""The settings of a `complete` dataset, and the table that they describe."""

from typing import Literal, Self

from pydantic import Field, model_validator

from bakeoff.components.errors import unknown
from bakeoff.components.sources.schema import Column, Table
from bakeoff.components.tasks.dataset import DatasetSettings, Exports, Shares

MARKERS = ["NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", r"\N", "?"]
TIME = "time"


def column_name(header: str) -> str:
    return f"field:{header}"


class Records(Exports):
    """Without a time, the file's order is the order."""

    categories: list[str] = []
    numbers: list[str] = []
    fill: list[str] | None = Field(None, min_length=1)  # by default, all categories and numbers
    decimal: Literal[".", ","] = "."  # for a guess, in a column of text that shows neither
    missing: list[str] = []  # what stands for a hole, besides an empty cell
    literal: dict[str, list[str]] = {}  # header -> its real values that look like such markers

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        headers = [*self.categories, *self.numbers]
        if not headers:
            raise ValueError("name the columns under `categories` or `numbers`")
        for header in headers:
            if [*headers, self.time].count(header) > 1:
                raise ValueError(f"the column '{header}' has more than one role")
        for header in [*(self.fill or []), *self.literal]:
            if header not in headers:
                raise ValueError(unknown("category or number", header, headers))
        return self

    def table(self) -> Table:
        columns, missing = [], tuple(self.missing)
        for header in self.categories:
            literal = self.literal.get(header, [])
            holes = tuple(marker for marker in missing if marker not in literal)
            doubtful = tuple(marker for marker in MARKERS if marker not in (*literal, *missing))
            columns.append(
                Column(column_name(header), header, "id", missing=holes, doubtful=doubtful)
            )
        columns += [
            Column(column_name(each), each, "number", missing=missing) for each in self.numbers
        ]
        if self.time:
            columns.append(
                Column(TIME, self.time, "time", time_format=self.time_format, missing=missing)
            )
        return self.table_of("records", columns)


class Dataset(DatasetSettings):
    records: Records
    split: Shares = Shares()  # the latest records are held out; the seed picks the hidden cells
    hidden_percent: int = Field(30, ge=1, le=90)
    metric: Literal["accuracy", "f1"] = "accuracy"

    def tables(self) -> list[Table]:
        return [self.records.table()]
