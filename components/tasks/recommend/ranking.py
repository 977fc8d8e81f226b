"""From a model's scores to each user's top k eligible items."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.recommend.histories import Flags, Floats, Histories, Ints

SCORES_AT_ONCE = 2**21
Scorer = Callable[[Histories], Floats]
Places = tuple[Ints, Ints, Ints]  # rows, ranks and items


@dataclass(frozen=True)
class Lists:
    """Flat arrays, a list after another, best first. A list is short if too little is eligible."""

    rows: Ints  # the history that the item is for
    ranks: Ints  # from 0
    items: Ints
    scores: Floats


@dataclass(frozen=True)
class Cap:
    categories: csr_array  # [items, categories]
    most: int  # of one category in a list


@dataclass(frozen=True)
class Eligibility:
    barred: Histories  # for each history, the items that it may not get
    allowed: Flags | None = None  # [items]
    cap: Cap | None = None


def batch_size(n_items: int) -> int:
    return max(SCORES_AT_ONCE // n_items, 1)


def top_k(
    score: Scorer,
    past: Histories,
    n_items: int,
    k: int,
    eligible: Eligibility | None = None,
) -> Lists:
    """Rank the whole catalogue, by default less what was seen. A tie goes to the earlier item."""
    eligible = eligible or Eligibility(barred=past.keep(past.seen))
    size, nothing = batch_size(n_items), np.empty(0, np.int64)
    parts = [(nothing, nothing, nothing, np.empty(0, np.float32))]
    batches = zip(past.batches(size), eligible.barred.batches(size), strict=True)
    for number, (batch, barred) in enumerate(batches):
        scores = np.require(score(batch), np.float32, "W")
        if scores.shape != (len(batch), n_items):
            raise UserError(f"the model gave scores of shape {scores.shape}, not [users, items]")
        if not np.isfinite(scores).all():
            raise UserError("the model gave scores that are not finite")
        if eligible.allowed is not None:
            scores = np.where(eligible.allowed, scores, -np.inf)
        hidden = scores[barred.rows, barred.items]
        scores[barred.rows, barred.items] = -np.inf
        rows, ranks, items = _capped(scores, k, eligible.cap) if eligible.cap else best(scores, k)
        parts.append((rows + number * size, ranks, items, scores[rows, items]))
        scores[barred.rows, barred.items] = hidden  # the array may be the model's own
    return Lists(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def best(scores: Floats, k: int) -> Places:
    """The k highest of each row, leaving out minus infinity.

    Columns are dealt into piles, and only the piles with the k highest peaks are searched.
    """
    width = scores.shape[1]
    k = min(k, width)
    depth = max(math.isqrt(width // k) // 2, 1)
    piles = width // depth
    peaks = scores[:, : piles * depth].reshape(-1, depth, piles).max(axis=1)
    rest = scores[:, piles * depth :]
    peaks[:, : rest.shape[1]] = np.maximum(peaks[:, : rest.shape[1]], rest)
    bar = np.maximum(np.partition(peaks, -k)[:, [-k]], np.finfo(np.float32).min)
    rows, searched = np.divmod(np.flatnonzero(peaks >= bar), piles)
    items = searched[:, None] + piles * np.arange(depth + 1)
    high = (items < width) & (scores[rows[:, None], items.clip(max=width - 1)] >= bar[rows])
    rows, items = rows[high.nonzero()[0]], items[high]
    items = items[np.lexsort((items, -scores[rows, items], rows))]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    return rows[ranks < k], ranks[ranks < k], items[ranks < k]


def _capped(scores: Floats, k: int, cap: Cap) -> Places:
    """Take the best item, close the categories that are then full, and repeat."""
    left, everyone = scores.copy(), np.arange(len(scores))
    members = cap.categories.T.tocsr()
    taken = csr_array((len(scores), cap.categories.shape[1]))
    picks = np.full((len(scores), min(k, scores.shape[1])), -1)
    for rank in range(picks.shape[1]):
        items = left.argmax(axis=1)
        picks[:, rank] = np.where(np.isfinite(left[everyone, items]), items, -1)
        left[everyone, items] = -np.inf
        taken += cap.categories[items]
        just_filled = (taken >= cap.most) * cap.categories[items]
        left[(just_filled @ members).nonzero()] = -np.inf
    rows, ranks = np.nonzero(picks >= 0)
    return rows, ranks, picks[rows, ranks]
