"""From a model's scores to each user's top k unseen items."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints

SCORES_AT_ONCE = 2**22


@dataclass(frozen=True)
class Lists:
    """Flat arrays, a list after another, best first. A list is short if too little is unseen."""

    rows: Ints  # the history that the item is for
    ranks: Ints  # from 0
    items: Ints
    scores: Floats


def top_k(score: Callable[[Histories], Floats], past: Histories, n_items: int, k: int) -> Lists:
    """Rank the whole catalogue. Of two items with equal scores, the earlier in it comes first."""
    size = max(SCORES_AT_ONCE // n_items, 1)
    nothing = np.empty(0, np.int64)
    parts = [(nothing, nothing, nothing, np.empty(0, np.float32))]
    for number, batch in enumerate(past.batches(size)):
        scores = np.array(score(batch), np.float32)
        if scores.shape != (len(batch), n_items):
            raise UserError(f"the model gave scores of shape {scores.shape}, not [users, items]")
        if not np.isfinite(scores).all():
            raise UserError("the model gave scores that are not finite")
        scores[batch.rows, batch.items] = -np.inf
        rows, ranks, items = _best(scores, min(k, n_items))
        parts.append((rows + number * size, ranks, items, scores[rows, items]))
    return Lists(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _best(scores: Floats, k: int) -> tuple[Ints, Ints, Ints]:
    bar = np.maximum(np.partition(scores, -k)[:, [-k]], np.finfo(np.float32).min)
    rows, items = np.divmod(np.flatnonzero(scores >= bar), scores.shape[1])
    items = items[np.lexsort((-scores[rows, items], rows))]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    return rows[ranks < k], ranks[ranks < k], items[ranks < k]
