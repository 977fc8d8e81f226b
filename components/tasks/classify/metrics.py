"""Micro and macro accuracy, macro precision and F1, and the error of the confidence."""

from typing import Any

import numpy as np

from bakeoff.components.tasks.classes import ClassScores
from bakeoff.components.tasks.classify.features import Features
from bakeoff.components.tasks.classify.models.base import Classifier, batches
from bakeoff.components.tasks.task import Split

MOST_JUDGED = 1000  # after each epoch: a picture costs far more to score than a row does


def score(
    model: Classifier[Any], features: Features, split: Split, most: int | None = None
) -> ClassScores:
    album = features.held_out(split, most and min(most, MOST_JUDGED))
    chances = np.concatenate([model.chances(pixels) for pixels in batches(album)])
    return ClassScores.of(chances, album.labels)
