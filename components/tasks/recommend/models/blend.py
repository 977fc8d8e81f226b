"""Adds up other recommenders' scores, each standardised over the user's best items."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bakeoff.components.tasks.blend import Blend, BlendSettings, Shares, Tasting
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.features import Features
from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints
from bakeoff.components.tasks.recommend.metrics import measure
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.ranking import Lists, batch_size, best

DEPTH = 100  # how many of a user's best items set a member's scale
SHORTLIST = 200
TASTERS = 5000
STEADYING_K = 50


class RankingBlend(Blend[Corpus, Recommender[Any]], Recommender[BlendSettings]):
    @property
    def reads_history(self) -> bool:  # type: ignore[override]
        return any(member.reads_history for member in self.members)

    def score(self, past: Histories) -> Floats:
        scores = np.zeros((len(past), self.data.n_items), np.float32)
        for member, shares in self.parts(past.users):
            scores += shares[:, None] * _standardised(member, past)
        return scores

    def similarity(self, items: Ints) -> Floats:
        similarities = np.zeros((len(items), self.data.n_items), np.float32)
        for member, shares in self.parts(items):
            similarities += shares[:, None] * member.similarity(items)
        return similarities

    @classmethod
    def tasting(cls, candidates: Sequence[Recommender[Any]], features: Features) -> Tasting:
        """Mixes are tried on a shortlist for each user: the items that any candidate likes most."""
        past, future = features.held_out("validation", TASTERS)
        n_items, k = features.training.n_items, features.facts.k
        batches = past.batches(batch_size(n_items))
        shortlists, scores, barred = map(
            np.concatenate, zip(*(_shortlist(candidates, each) for each in batches), strict=True)
        )

        def gains(shares: Shares) -> NDArray[np.float64]:
            mixed = np.where(barred, -np.inf, scores @ shares)
            rows, ranks, places = best(mixed, max(k, STEADYING_K))
            lists = Lists(rows, ranks, shortlists[rows, places], mixed[rows, places])
            # The deciding metric sees few hits, and so is noisy. A deeper NDCG steadies the choice.
            deciding = measure(lists, future, n_items, k).per_user[features.facts.metric]
            deep = measure(lists, future, n_items, STEADYING_K).per_user["ndcg"]
            return (deciding + deep).to_numpy(np.float64)

        return Tasting(past.users, gains)


def _standardised(member: Recommender[Any], past: Histories) -> Floats:
    scores = np.asarray(member.score(past), np.float32)
    unseen = scores.copy()
    unseen[past.seen_places] = scores.min(axis=1)[past.seen_places[0]]
    depth = min(DEPTH, scores.shape[1])
    top = np.partition(unseen, -depth)[:, -depth:]
    spread = top.std(axis=1, keepdims=True)
    standard: Floats = (scores - top.mean(axis=1, keepdims=True)) / np.where(spread, spread, 1)
    return standard


def _shortlist(
    candidates: Sequence[Recommender[Any]], past: Histories
) -> tuple[Ints, Floats, NDArray[np.bool_]]:
    """Items [users, n], their scores [users, n, candidates], and which of them are seen."""
    scores = np.stack([_standardised(candidate, past) for candidate in candidates])
    appeal = scores.max(axis=0)
    appeal[past.seen_places] = -np.inf
    length = min(SHORTLIST, appeal.shape[1])
    items = np.sort(np.argpartition(appeal, -length)[:, -length:])
    rows = np.arange(len(past))[:, None]
    return items, scores[:, rows, items].transpose(1, 2, 0), np.isinf(appeal[rows, items])
