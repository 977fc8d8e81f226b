"""Scores a classifier on the held-out pictures that are new since the champion."""

from typing import Any

import numpy as np

from bakeoff.components.tasks.classes import TRAINING, ClassScores
from bakeoff.components.tasks.classify.album import Album
from bakeoff.components.tasks.classify.features import Features
from bakeoff.components.tasks.classify.models.base import Classifier, batches


def score(model: Classifier[Any], features: Features, champion: Album) -> ClassScores | None:
    now = features.everything
    new = ~np.isin(now.contents, champion.contents) & (features.pictures["part"] > TRAINING)
    album = now.take(np.flatnonzero(new))
    if not len(album) or album.size != champion.size:
        return None
    chances = np.concatenate([model.chances(pixels) for pixels in batches(album)])
    return ClassScores.named(chances, model.data.classes, album.labels, album.classes)
