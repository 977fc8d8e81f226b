"""A Gaussian process for each user: a rating is guessed from those of like items, and recent ones.

Items are alike by their audience and by their tags. Nothing is fitted for a user in advance, so
new ratings count at once.
"""

from functools import cached_property

import numpy as np
import scipy.linalg
from pydantic import NonNegativeFloat, PositiveInt
from scipy.sparse import csr_array

from bakeoff.components.nn.progress import Trial
from bakeoff.components.tasks.model import ModelSettings
from bakeoff.components.tasks.rate.models.base import Rater
from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints
from bakeoff.components.tasks.recommend.models.vectors import unit_rows

MEMORY = 500  # a user's latest ratings
MOOD_LENGTHS = (5, 50)  # in events
POWER_ITERATIONS = 4
QUIET = 0.01  # keeps an audience of next to nobody from being scaled up to a full one


class KernelSettings(ModelSettings):
    SPACE = {"audience": (0.02, 2), "tags": (0.02, 2), "mood": (0.01, 1)}

    # Each is a variance, as a multiple of the noise in a rating.
    audience: NonNegativeFloat = 0.2
    tags: NonNegativeFloat = 0.15
    mood: NonNegativeFloat = 0.1  # of a user's drift over time
    offset: NonNegativeFloat = 0.2
    width: PositiveInt = 128


class Kernel(Rater[KernelSettings]):
    Settings = KernelSettings

    def bytes_needed(self) -> float:
        return 4 * 8 * self.settings.width * (self.data.n_items + len(self.data.histories))

    def fit(self, trial: Trial) -> None:
        """Each item's audience, cut to its main directions by a randomised SVD."""
        histories = self.data.histories
        discounts = histories.lengths.clip(min=1).astype(np.float32) ** -0.25  # for heavy users
        events = histories.matrix(self.data.n_items, discounts[histories.rows]).T
        audiences = unit_rows(events)
        shape = len(histories), min(self.settings.width, len(histories))
        basis = np.random.default_rng(trial.seed).standard_normal(shape, np.float32)
        for _ in range(POWER_ITERATIONS):
            basis = np.linalg.qr(audiences.T @ (audiences @ basis)).Q
        # An item's vector is the sum of its users' vectors.
        self.weights = {"items": events @ basis, "users": discounts[:, None] * basis}

    def rate(self, past: Histories, asked: Histories) -> Floats:
        rows = np.arange(len(past))[:, None]
        return np.concatenate(
            [self._rate_one(past.take(row), asked.take(row).items) for row in rows]
        )

    def _rate_one(self, past: Histories, asked: Ints) -> Floats:
        baseline, settings = self.baseline, self.settings
        trained, latest = baseline.trained_on(past), past.ages < MEMORY
        deviations, known = baseline.deviations(past, trained)[latest], latest.sum()
        items = np.concatenate([past.items[latest], asked])
        # The user is in the audience of all their own items, which says nothing about those.
        audiences = self.weights["items"][items]
        audiences[:known] -= trained[latest, None] * self.weights["users"][past.users]
        audiences /= np.sqrt((audiences**2).sum(axis=1, keepdims=True) + QUIET)
        # What is asked lies some way ahead: further for a user who rates more.
        ages = np.concatenate([past.ages[latest], np.full(len(asked), -1 - known / 15)])
        apart, tags = np.abs(ages[:, None] - ages[:known]).astype(np.float32), self._tags[items]
        covariance = (
            settings.offset
            + settings.audience * audiences @ audiences[:known].T
            + settings.tags * (tags @ tags[:known].T).toarray()
            + settings.mood * sum(np.exp(-apart / length) for length in MOOD_LENGTHS)
        )
        # An item with few ratings has an uncertain offset, which adds to the noise.
        noise = np.diag(1 + 1 / baseline.item_weights[items[:known]])
        weights = scipy.linalg.solve(covariance[:known] + noise, deviations, assume_a="pos")
        ratings = baseline.mean + baseline.item_offsets[asked] + covariance[known:] @ weights
        return np.asarray(ratings, np.float32)

    @cached_property
    def _tags(self) -> csr_array:
        tags = self.data.catalogue.tags
        return unit_rows(tags * np.sqrt(np.log((1 + tags.shape[0]) / (1 + tags.sum(axis=0)))))
