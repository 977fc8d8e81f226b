"""What training and evaluation write down, for later stages, MLflow and the report."""

from typing import Any

from bakeoff.components.nn.progress import Epoch
from bakeoff.components.records import Record

TRAINING_FILE = "training.json"


class Fit(Record):
    seed: int
    epochs: int | None  # the best one, for a neural model
    curve: list[Epoch]
    seconds: float
    peak_memory_mb: float
    device: str

    @property
    def weights_file(self) -> str:
        return f"seed-{self.seed}.safetensors"


class Recipe(Record):
    """All that it takes to fit a model again. The same recipe on the same data gives the same."""

    name: str
    kind: str
    settings: dict[str, Any]
    code_version: str
    epochs: int | None


class Training(Record):
    recipe: Recipe
    fits: list[Fit]
    declined: str | None = None  # why the model did not train


class Interval(Record):
    """An estimate, with its 95% bootstrap interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.4f} [{self.low:.4f}, {self.high:.4f}]"


class Result(Record):
    """A model's metrics on one split."""

    metrics: dict[str, Interval]  # the mean over its seeds
    by_seed: list[dict[str, float]]
    seed_spread: float | None  # the deciding metric's standard deviation over seeds
    against_winner: Interval  # the deciding metric less the winner's, paired


class Standing(Record):
    training: Training
    validation: Result
    test: Result

    @property
    def name(self) -> str:
        return self.training.recipe.name

    @property
    def fit_seconds(self) -> float:
        return sum(fit.seconds for fit in self.training.fits) / len(self.training.fits)

    @property
    def peak_memory_mb(self) -> float:
        return max(fit.peak_memory_mb for fit in self.training.fits)


class Evaluation(Record):
    dataset: str
    task: str
    metric: str
    data_version: str
    standings: list[Standing]  # best on validation first
    declined: dict[str, str]
    summary: dict[str, str]
    showcase: list[dict[str, Any]]

    @property
    def winner(self) -> Standing:
        return self.standings[0]
