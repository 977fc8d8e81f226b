"""What every model of every task can do: fit, and give up or take back its weights."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, TypeVar

from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveFloat, field_validator

from bakeoff.components.nn.progress import Trial
from bakeoff.components.settings import Settings

Weights = dict[str, NDArray[Any]]
CALIBRATION = "calibration"  # the one weight that is fitted on validation rows
Space = dict[str, tuple[float, float] | list[Any]]  # a range on a log scale, or some choices


class ModelSettings(Settings):
    SPACE: ClassVar[Space] = {}  # what `bakeoff tune` varies, besides that of the base classes

    seeds: list[NonNegativeInt] = Field([0], min_length=1)
    max_memory_gb: PositiveFloat = 8

    @classmethod
    def search_space(cls) -> Space:
        spaces = (vars(base).get("SPACE", {}) for base in reversed(cls.__mro__))
        return {name: values for space in spaces for name, values in space.items()}

    @field_validator("seeds")
    @classmethod
    def _refuse_repeats(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("each seed may stand only once")
        return seeds


S = TypeVar("S", bound=ModelSettings)
D = TypeVar("D")


class Model(ABC, Generic[S, D]):
    """`data` is all that the model may learn from, and is there again after a reload."""

    Settings: ClassVar[type[ModelSettings]] = ModelSettings
    requires: ClassVar[list[str]] = []  # packages that it needs to answer, besides the usual

    def __init__(self, settings: S, data: D) -> None:
        self.settings = settings
        self.data = data
        self.weights: Weights = {}

    @abstractmethod
    def fit(self, trial: Trial) -> None:
        """Learn, and keep all that was learned as arrays in `self.weights`."""

    def calibrate(self, features: Any, /) -> None:
        """Set `self.weights[CALIBRATION]`, from validation rows. A refit inherits its twin's."""

    def bytes_needed(self) -> float:
        """Roughly, for what grows with the data. It is asked before any fit."""
        return 0

    def restore(self, weights: Weights) -> None:
        """Become the model that had these weights."""
        self.weights = weights
