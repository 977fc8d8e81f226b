"""The tourism paper's classifier: dense ReLU layers and a softmax, over ratings and attributes.

The paper does not list its 154 inputs. Ours are each item's visit and rating, the share of visits
and the mean rating of each item tag, how much and how high the user rates, and their attributes.
"""

from itertools import pairwise

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy.sparse import csr_array, hstack
from torch import Tensor, nn
from torch.nn import functional

from bakeoff.components.nn.network import Network
from bakeoff.components.tasks.classes import Floats
from bakeoff.components.tasks.neural import NeuralModel, NeuralSettings
from bakeoff.components.tasks.profile.models.base import Profiler
from bakeoff.components.tasks.profile.panel import Panel
from bakeoff.components.tasks.recommend.histories import STRANGER, Histories

MOST_ITEMS = 500  # the commonest; the rest count through their tags
MOST_TAGS = 200


class MLPSettings(NeuralSettings):
    SPACE = {"dropout": [0, 0.2, 0.5], "l1": (1e-6, 1e-3)}
    PRESETS = {
        "paper": {"layers": [10, 10], "l1": 1e-5, "dropout": 0, "balance": 0, "weight_decay": 0}
    }

    layers: list[PositiveInt] = [128, 64]  # the widths of the hidden ones
    l1: NonNegativeFloat = 1e-5
    balance: float = Field(0.3, ge=0, le=1)  # 0 aims at accuracy, and 1 counts all types alike
    dropout: float = Field(0.3, ge=0, lt=1)
    learning_rate: PositiveFloat = 0.003
    epochs: PositiveInt | None = 40
    patience: PositiveInt = 10


class ProfileNetwork(Network[tuple[Tensor, ...]]):
    replayable = True
    prior: Tensor

    def __init__(self, settings: MLPSettings, panel: Panel) -> None:
        super().__init__()
        self.corpus, self.l1 = panel.corpus, settings.l1
        past, self.labels = panel.cases()
        rated = past.ratings[~np.isnan(past.ratings)]
        self.centre = float(rated.mean()) if len(rated) else 0
        self.spread = float(rated.std() or 1) if len(rated) else 1
        # Logit adjustment (Menon et al., 2021): the network need not learn this much of the prior.
        counts = np.bincount(self.labels, minlength=len(panel.types.names)) + 1
        prior = torch.tensor(settings.balance * np.log(counts), dtype=torch.float32)
        self.register_buffer("prior", prior, persistent=False)
        self.inputs = self.describe(past)
        layers: list[nn.Module] = []
        for widths in pairwise([self.inputs.shape[1], *settings.layers, len(panel.types.names)]):
            layers += [nn.ReLU(), nn.Dropout(settings.dropout), nn.Linear(*widths)]
        self.layers = nn.Sequential(*layers[2:])

    def describe(self, past: Histories) -> csr_array:
        n_items, tags = self.corpus.n_items, self.corpus.catalogue.tags[:, :MOST_TAGS]
        standard = np.nan_to_num((past.ratings - self.centre) / self.spread).astype(np.float32)
        visits, ratings = past.matrix(n_items), past.matrix(n_items, standard)
        counts, tag_visits = visits.sum(axis=1)[:, None], visits @ tags
        blocks = [
            visits[:, :MOST_ITEMS] / np.sqrt(counts.clip(min=1)),
            ratings[:, :MOST_ITEMS] / np.sqrt(counts.clip(min=1)),
            tag_visits / counts.clip(min=1),
            (ratings @ tags) * tag_visits.power(-1),
            csr_array(np.hstack([np.log1p(counts), ratings.sum(axis=1)[:, None] / (counts + 1)])),
            self.corpus.traits[past.users] * (past.users != STRANGER)[:, None],
        ]
        return csr_array(hstack(blocks, format="csr", dtype=np.float32))

    @property
    def examples(self) -> int:
        return len(self.labels)

    def sample(self, batch_size: int, random: np.random.Generator) -> tuple[Tensor, ...]:
        users = random.integers(len(self.labels), size=batch_size)
        return self.tensor(self.inputs[users].toarray()), self.tensor(self.labels[users])

    def loss(self, batch: tuple[Tensor, ...]) -> Tensor:
        inputs, labels = batch
        size = sum(each.weight.abs().sum() for each in self.layers if isinstance(each, nn.Linear))
        return functional.cross_entropy(self.layers(inputs) + self.prior, labels) + self.l1 * size


class MLP(NeuralModel[MLPSettings, Panel, ProfileNetwork], Profiler[MLPSettings]):
    Settings = MLPSettings

    def build(self) -> ProfileNetwork:
        return ProfileNetwork(self.settings, self.data)

    @torch.no_grad()
    def logits(self, past: Histories) -> Floats:
        logits: Tensor = self.network.layers(
            self.network.tensor(self.network.describe(past).toarray())
        )
        return logits.numpy(force=True)
