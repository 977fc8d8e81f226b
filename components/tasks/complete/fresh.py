"""Scores a completer on the held-out records that follow the champion's last."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bakeoff.components.tasks.complete.features import Features
from bakeoff.components.tasks.complete.ledger import Ledger, row_hashes
from bakeoff.components.tasks.complete.marking import MOST_UNITS, mark
from bakeoff.components.tasks.complete.metrics import CellScores
from bakeoff.components.tasks.complete.models.base import Completer


def score(model: Completer[Any], features: Features, champion: Ledger) -> CellScores | None:
    ours, theirs = (
        [(field.name, field.fill) for field in each.book.fields]
        for each in (features.training, champion)
    )
    if ours != theirs:
        return None
    runs = sliding_window_view(row_hashes(features.rows), len(champion.ending))
    ends = np.flatnonzero((runs == np.array(champion.ending, np.uint64)).all(axis=1)) + len(
        champion.ending
    )
    first = max([len(features.training.codes), *ends[-1:]])
    if first == len(features.rows):
        return None
    exam = features.exam_from(first, model.data.book)
    scores = CellScores(
        model.data.book.fields, min(len(exam.codes), MOST_UNITS), mark(model, exam), None
    )
    return scores if scores.to_fill(scores.at_random) else None
