"""What training and evaluation write down, for later stages, MLflow and the report."""

from typing import Any

from bakeoff.components import digests
from bakeoff.components.nn.progress import Epoch
from bakeoff.components.records import Record

TRAINING_FILE = "training.json"


class Passed(Record):
    """What validation leaves behind."""

    expectations: int
    counts: dict[str, int]  # of the rows that were read, and that were left out for each reason
    left_out: dict[str, list[int]]  # each table's rows that failed a tolerated expectation


class Fit(Record):
    seed: int
    epochs: int | None  # the best one, for a neural model
    curve: list[Epoch]
    seconds: float
    peak_memory_mb: float
    device: str
    calibration: list[float] = []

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
    calibration: list[float] = []
    members: list["Recipe"] = []  # of a blend
    shares: list[float] = []

    @property
    def all_code(self) -> str:
        """The code version, which for a blend covers its members too."""
        versions = [each.code_version for each in (self, *self.members)]
        return digests.of_text(*versions) if self.members else self.code_version

    @property
    def mix(self) -> str:
        pairs = zip(self.shares, self.members, strict=True)
        return " + ".join(f"{share:.2f} {member.name}" for share, member in pairs)


class Training(Record):
    recipe: Recipe
    given: dict[str, Any]  # the settings that params.yaml spells out
    fits: list[Fit]  # none for a blend, until it is evaluated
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


class Breakdown(Record):
    title: str
    note: str
    figures: dict[str, float]
    counts: list[str] = []  # the figures that are counts


class Standing(Record):
    training: Training
    validation: Result
    test: Result
    breakdowns: list[Breakdown]  # of the test rows, as the mean over seeds

    @property
    def name(self) -> str:
        return self.training.recipe.name

    @property
    def fit_seconds(self) -> float:
        return sum(fit.seconds for fit in self.training.fits) / len(self.training.fits)

    @property
    def peak_memory_mb(self) -> float:
        return max(fit.peak_memory_mb for fit in self.training.fits)


class Variant(Record):
    """An entry beside the plainest one of its kind. Each interval is its own score less that's."""

    name: str
    base: str
    changes: dict[str, Any]
    validation: Interval
    test: Interval


class Evaluation(Record):
    dataset: str
    task: str
    metric: str
    sign: int  # -1 where lower is better
    data_version: str
    note: str | None
    standings: list[Standing]  # best on validation first
    variants: list[Variant]
    declined: dict[str, str]
    # For the gate: the winner's resampled validation scores, and what they can be paired with.
    features_version: str
    resampled: list[float]
    over_naive: Interval  # its gain on validation, so that higher is better
    naive_on_test: float
    summary: dict[str, str]
    showcase: dict[str, Any]

    @property
    def winner(self) -> Standing:
        return self.standings[0]
