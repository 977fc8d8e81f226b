"""The settings that the datasets of every task share."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from bakeoff.components.settings import Settings
from bakeoff.components.sources.schema import Column, Table


class Validation(Settings):
    tolerate: dict[str, Annotated[float, Field(ge=0, le=100)]] = {}  # header -> percent of rows
    expect: list[dict[str, Any]] = []  # more expectations: each one's `type` and arguments


class Gate(Settings):
    approval: bool = False  # a winner that passes waits for `bakeoff promote`
    fewest_new: PositiveInt = 50  # cases, such as users, that it takes to compare on newer data
    most_shrink_percent: float = Field(20, ge=0, le=100)  # of a table's rows, since the champion


class Exports(Settings):
    """A source whose files may overlap, and reach further back than is wanted."""

    source: str
    key: list[str] = []  # columns that tell a row from every other; the last of its repeats stays
    window_days: PositiveFloat | None = None
    time: str | None = None
    time_format: str | None = None

    @field_validator("key", mode="before")
    @classmethod
    def _one_or_many(cls, key: object) -> object:
        return [key] if isinstance(key, str) else key

    @model_validator(mode="after")
    def _a_window_needs_times(self) -> Self:
        if self.window_days and not self.time:
            raise ValueError("window_days needs the `time` column")
        return self

    def table_of(self, name: str, columns: Iterable[Column]) -> Table:
        return Table(
            name, self.source, tuple(columns), key=tuple(self.key), window_days=self.window_days
        )


class Shares(Settings):
    """How much is held out."""

    validation_percent: int = Field(15, ge=1)
    test_percent: int = Field(15, ge=1)
    seed: int = Field(0, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _leave_rows_to_train_on(self) -> Self:
        if self.validation_percent + self.test_percent >= 100:
            raise ValueError("validation_percent and test_percent leave nothing to train on")
        return self


class DatasetSettings(Settings):
    task: str
    note: str | None = None  # a caveat or a credit, shown wherever the results are
    validation: Validation = Validation()
    gate: Gate = Gate()

    @property
    def verbs(self) -> list[str]:
        """The queries that its champion answers."""
        return [self.task]

    def tables(self) -> list[Table]:
        raise NotImplementedError
