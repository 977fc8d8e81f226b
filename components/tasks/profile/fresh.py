"""Scores a profiler on the held-out users whose type is new since the champion."""

from typing import Any

import numpy as np

from bakeoff.components.tasks.classes import TRAINING, ClassScores
from bakeoff.components.tasks.profile.features import Features
from bakeoff.components.tasks.profile.models.base import Profiler
from bakeoff.components.tasks.profile.panel import UNKNOWN, Panel
from bakeoff.components.tasks.recommend.newer import readable


def score(model: Profiler[Any], features: Features, champion: Panel) -> ClassScores | None:
    now = features.everything
    there = champion.corpus.user_ids.get_indexer(now.corpus.user_ids)
    # The champion could not read the attributes of a user who is not in its table.
    new = np.where(there < 0, not champion.corpus.traits.nnz, champion.labels[there] == UNKNOWN)
    past, labels = now.cases(np.flatnonzero(new & (features.parts > TRAINING)))
    if not len(past):
        return None
    chances = model.chances(readable(past, now.corpus, model.data.corpus))
    return ClassScores.named(chances, model.data.types.names, labels, now.types.names)
