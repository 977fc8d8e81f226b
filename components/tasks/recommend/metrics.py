"""Ranking metrics at k. Every held-out event is relevant, whatever its rating."""

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from bakeoff.components.tasks.recommend.features import Features
from bakeoff.components.tasks.recommend.histories import Flags, Floats, Histories, Ints
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.ranking import Lists, top_k
from bakeoff.components.tasks.task import Split


@dataclass(frozen=True)
class RankingScores:
    per_user: pd.DataFrame
    shown: csr_array  # [users, items]
    found: Flags  # [held-out events] was its item in the user's list?
    k: int

    def __len__(self) -> int:
        return len(self.per_user)

    def overall(self) -> "pd.Series[float]":
        means = self.per_user.mean()
        means["coverage"] = self._coverage()
        return means.add_suffix(f"_at_{self.k}")

    def resampled(self, draws: Floats) -> pd.DataFrame:
        sums = draws @ self.per_user.to_numpy(np.float32)
        means = pd.DataFrame(sums / len(self), columns=self.per_user.columns)
        # A resample repeats users and so always covers less: keep its spread, not its level.
        coverage = (draws @ self.shown > 0).mean(axis=1)
        means["coverage"] = np.clip(coverage - coverage.mean() + self._coverage(), 0, 1)
        return means.add_suffix(f"_at_{self.k}")

    def _coverage(self) -> float:
        return float((self.shown.sum(axis=0) > 0).mean())


def score(
    model: Recommender[Any], features: Features, split: Split, most: int | None = None
) -> RankingScores:
    past, future = features.held_out(split, most)
    n_items, k = model.data.n_items, features.facts.k
    return measure(top_k(model.score, past, n_items, k), future, n_items, k)


def measure(lists: Lists, future: Histories, n_items: int, k: int) -> RankingScores:
    """An item of `future` that lies beyond the model's `n_items` is a miss like any other."""
    lists = Lists(*(column[lists.ranks < k] for column in astuple(lists)))
    hit = np.isin(_pairs(lists), _pairs(future))
    rows, ranks = lists.rows[hit], lists.ranks[hit]
    discounts = 1 / np.log2(np.arange(k) + 2)
    ideal = discounts.cumsum()[np.minimum(future.lengths, k) - 1]
    hits = np.bincount(rows, minlength=len(future))
    reciprocal_rank = np.zeros(len(future))
    np.maximum.at(reciprocal_rank, rows, 1 / (ranks + 1))
    per_user = {
        "ndcg": np.bincount(rows, discounts[ranks], len(future)) / ideal,
        "recall": hits / future.lengths,
        "precision": hits / k,
        "f1": 2 * hits / (k + future.lengths),
        "hit_rate": (hits > 0).astype(float),
        "mrr": reciprocal_rank,
    }
    ones = np.ones(len(lists.items), np.float32)
    shown = csr_array((ones, (lists.rows, lists.items)), shape=(len(future), n_items))
    return RankingScores(
        pd.DataFrame(per_user), shown, np.isin(_pairs(future), _pairs(lists)[hit]), k
    )


def _pairs(events: Lists | Histories) -> Ints:
    return events.rows << 32 | events.items
