"""Accuracy, macro precision and F1 over held-out users, and the error of the confidence."""

from typing import Any

from bakeoff.components.tasks.classes import ClassScores
from bakeoff.components.tasks.profile.features import Features
from bakeoff.components.tasks.profile.models.base import Profiler
from bakeoff.components.tasks.task import Split


def score(
    model: Profiler[Any], features: Features, split: Split, most: int | None = None
) -> ClassScores:
    past, labels = features.held_out(split, most)
    return ClassScores.of(model.chances(past), labels)
