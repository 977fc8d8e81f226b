"""The settings of a `profile` dataset."""

from dataclasses import replace
from typing import Literal, Self

from pydantic import model_validator

from bakeoff.components.sources.schema import Column, Table
from bakeoff.components.tasks.dataset import Shares
from bakeoff.components.tasks.recommend.schema import LogDataset

LABEL = "label"


class Dataset(LogDataset):
    label: str | None = None  # a column of the users' table; its blanks are the users to predict
    category: str | None = None  # or one of the items' tags: a user's type is their favourite
    split: Shares = Shares()
    metric: Literal["accuracy", "macro_accuracy", "f1"] = "accuracy"

    @model_validator(mode="after")
    def _types_have_one_source(self) -> Self:
        if bool(self.label) == bool(self.category):
            raise ValueError("set one of `label`, a column of users, and `category`, one of items")
        if self.category and not (self.items and self.category in self.items.tags):
            raise ValueError(f"'{self.category}' must be among the `tags` of the items")
        if self.label and not self.users:
            raise ValueError("`label` names a column of the users' table: set `users`")
        if self.users and self.label in (*self.users.categories, *self.users.numbers):
            raise ValueError(f"'{self.label}' is the label, and cannot also be an input")
        if self.images or self.places:
            raise ValueError("the profile task takes no `images` or `places`")
        return self

    def tables(self) -> list[Table]:
        tables = super().tables()
        if self.label:
            markers = "NA", "N/A", "#N/A", "NULL", "null", "NaN", "nan", "?", "-"
            label = Column(LABEL, self.label, "id", min_distinct=2, missing=markers)
            tables[-1] = replace(tables[-1], columns=(*tables[-1].columns, label))
        return tables
