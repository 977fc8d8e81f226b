"""A model whose weights are those of a network, fitted by the one training loop."""

from abc import abstractmethod
from typing import Any, ClassVar, Generic, TypeVar

import torch
from pydantic import model_validator

from bakeoff.components.errors import unknown
from bakeoff.components.nn.device import pick_device
from bakeoff.components.nn.loop import seeded, train
from bakeoff.components.nn.network import Network
from bakeoff.components.nn.progress import Trial
from bakeoff.components.nn.settings import LoopSettings
from bakeoff.components.tasks.model import D, Model, ModelSettings, Space, Weights


class NeuralSettings(ModelSettings, LoopSettings):
    SPACE: ClassVar[Space] = {"learning_rate": (5e-4, 2e-2), "weight_decay": (1e-3, 1)}
    PRESETS: ClassVar[dict[str, dict[str, Any]]] = {}

    preset: str | None = None  # other defaults; a setting beside it still wins

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, raw: Any) -> Any:
        if not isinstance(raw, dict) or raw.get("preset") is None:
            return raw
        if not cls.PRESETS:
            raise ValueError("this kind of model has no presets")
        if str(raw["preset"]) not in cls.PRESETS:
            raise ValueError(unknown("preset", str(raw["preset"]), cls.PRESETS))
        return cls.PRESETS[raw["preset"]] | raw

    def bytes_needed(self, data: Any, /) -> float:
        """The memory of a network with these settings, for what grows with the data."""
        return 0


S = TypeVar("S", bound=NeuralSettings)
N = TypeVar("N", bound=Network[Any])


class NeuralModel(Model[S, D], Generic[S, D, N]):
    Settings = NeuralSettings
    network: N

    @abstractmethod
    def build(self) -> N:
        """A new, untrained network."""

    @property
    def kept(self) -> torch.nn.Module:
        """The part of the network whose state is saved."""
        return self.network

    def bytes_needed(self) -> float:
        return self.settings.bytes_needed(self.data)

    def fit(self, trial: Trial) -> None:
        with seeded(trial.seed):
            self.network = self.build()
            train(self.network, self.settings, trial)
            self.network.finish()
        self.weights = {name: value.cpu().numpy() for name, value in self.kept.state_dict().items()}

    def restore(self, weights: Weights) -> None:
        super().restore(weights)
        with seeded(0):
            self.network = self.build()
            self.network.finish()
        state = {name: torch.tensor(weights[name]) for name in self.kept.state_dict()}
        self.kept.load_state_dict(state)
        # A model that was trained on a GPU must also answer on a machine that has none.
        self.network.to(pick_device("cpu" if self.settings.device == "cpu" else "auto")).eval()
