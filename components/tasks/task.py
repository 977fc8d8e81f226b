"""What the stages ask of a task.

A task is a package with the seven modules described below. Each is imported on first use, so that
a stage pays only for what it needs, and reruns only when that code changes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, cast

from bakeoff.components.errors import UserError
from bakeoff.components.records import Record
from bakeoff.components.tasks.dataset import DatasetSettings

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from bakeoff.components.tasks.model import Model
    from bakeoff.components.tasks.results import Breakdown

Split = Literal["validation", "test"]
SPLITS: tuple[Split, Split] = ("validation", "test")


class Metric(Record):
    """The one that decides."""

    name: str
    sign: Literal[1, -1]  # -1 where lower is better


class Data(Protocol):
    """What a model learns from. A copy travels with the saved model."""

    def save(self, folder: Path) -> None: ...
    @classmethod
    def load(cls, folder: Path) -> Self: ...


class Features(Protocol):
    """A dataset, split and encoded."""

    @classmethod
    def build(cls, tables: Path, settings: Any) -> Self: ...
    @classmethod
    def load(cls, folder: Path) -> Self: ...
    def save(self, folder: Path) -> None: ...
    @property
    def training(self) -> Data: ...
    @property
    def everything(self) -> Data: ...
    @property
    def metric(self) -> Metric: ...
    @property
    def summary(self) -> Mapping[str, str]:
        """Facts about the data, for people."""


class Scores(Protocol):
    """How one model did on each held-out unit, such as a user."""

    def __len__(self) -> int: ...
    def overall(self) -> pd.Series[float]: ...
    def resampled(self, draws: NDArray[np.float32]) -> pd.DataFrame:
        """The metrics of each row of `draws` [resamples, units], which counts each unit's picks."""


class Answers(Protocol):
    """A model, with the verbs that people ask it in."""

    def predict(self, request: pd.DataFrame, **options: Any) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Interface:
    """The columns and options of `Answers.predict`, with their Python types and defaults."""

    inputs: Mapping[str, object]
    outputs: Mapping[str, object]
    options: Mapping[str, object]


@dataclass(frozen=True)
class Inputs:
    """What a user gave to `bakeoff init`. `columns` maps roles to headers."""

    data: Path
    items: Path | None = None
    images: Path | None = None
    users: Path | None = None
    stations: Path | None = None
    columns: Mapping[str, str] = field(default_factory=dict)

    def refuse(self, *options: str) -> None:
        for option in options:
            if getattr(self, option):
                raise UserError(f"--{option} does not apply to this task and data")


@dataclass(frozen=True)
class Proposal:
    settings: dict[str, Any]
    models: dict[str, dict[str, Any]]  # kind -> the settings that suit this data


class SchemaModule(Protocol):
    Dataset: type[DatasetSettings]


class ProposalModule(Protocol):
    def propose(self, inputs: Inputs, spell: Callable[[Path], str]) -> Proposal: ...


class FeaturesModule(Protocol):
    Features: type[Features]
    Data: type[Data]


class MetricsModule(Protocol):
    def score(self, model: Any, features: Any, split: Split, most: int | None = None) -> Scores:
        """On every held-out unit, or on a fixed sample of at `most` that many."""


class InsightsModule(Protocol):
    def breakdowns(self, model: Any, features: Any, test: Any) -> list[Breakdown]: ...
    def showcase(self, model: Any, features: Any, test: Any) -> dict[str, Any]:
        """The winner's answers on test cases, for the task's section of the report."""


class FreshModule(Protocol):
    def score(self, model: Any, features: Any, champion: Any) -> Scores | None:
        """On the held-out units that the `champion`'s Data lacks. The model may be its twin."""


class QueriesModule(Protocol):
    INTERFACE: Interface
    Answers: Callable[[Model[Any, Any]], Answers]


@dataclass(frozen=True)
class Task:
    name: str
    package: str
    models: Mapping[str, str]  # kind -> its class, in the module of that name under models/
    naive: str  # the kind that a champion must not be clearly worse than

    def module_name(self, part: str) -> str:
        return f"{self.package}.{part}"

    @property
    def schema(self) -> SchemaModule:
        return cast(SchemaModule, import_module(self.module_name("schema")))

    @property
    def proposal(self) -> ProposalModule:
        return cast(ProposalModule, import_module(self.module_name("proposal")))

    @property
    def features(self) -> FeaturesModule:
        return cast(FeaturesModule, import_module(self.module_name("features")))

    @property
    def metrics(self) -> MetricsModule:
        return cast(MetricsModule, import_module(self.module_name("metrics")))

    @property
    def insights(self) -> InsightsModule:
        return cast(InsightsModule, import_module(self.module_name("insights")))

    @property
    def fresh(self) -> FreshModule:
        return cast(FreshModule, import_module(self.module_name("fresh")))

    @property
    def queries(self) -> QueriesModule:
        return cast(QueriesModule, import_module(self.module_name("queries")))
