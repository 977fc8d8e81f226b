"""Looks behind a recommender's averages: by user, by item, and as a classifier of what is liked."""

from itertools import pairwise
from typing import Any

import numpy as np

from bakeoff.components.tasks.recommend.features import Features
from bakeoff.components.tasks.recommend.histories import Flags, Floats, Ints
from bakeoff.components.tasks.recommend.models.base import Recommender
from bakeoff.components.tasks.recommend.ranking import batch_size
from bakeoff.components.tasks.results import Breakdown
from bakeoff.components.tasks.task import Split

GROUPS = 4
CELLS = ["Liked, said liked", "Liked, said not", "Not, said liked", "Not, said not"]


def by_count(title: str, note: str, counts: Ints, values: Any, unit: str) -> Breakdown:
    """The mean of `values` in about equal groups by `counts`. Zero is a group of its own."""
    quantiles = np.quantile(counts, np.arange(GROUPS) / GROUPS, method="lower")
    starts = np.unique([*quantiles, min(counts[counts > 0], default=0), counts.max() + 1])
    figures = {}
    for low, high in pairwise(starts):
        inside = (low <= counts) & (counts < high)
        top = counts[inside].max()
        span = f"{low:,}" if top == low else f"{low:,} to {top:,}"
        figures[f"{span} ({inside.sum():,} {unit})"] = np.asarray(values)[inside].mean()
    return Breakdown(title=title, note=note, figures=figures)


def liked(model: Recommender[Any], features: Features) -> list[Breakdown]:
    """The hybrid paper's table, or nothing where the ratings do not have both classes."""
    least, ratings = features.facts.liked, features.everything.histories.ratings
    if not ((ratings >= least).any() and (ratings < least).any()):
        return []
    scores, truth = _rated_events(model, features, "validation")
    if truth.all() or not truth.any():
        return []
    threshold = best_threshold(scores, truth)
    scores, truth = _rated_events(model, features, "test")
    note = (
        f"Rated test events, where liked is a rating of {least:g} or more. A model says liked when "
        "its score, standardised for the user, reaches the threshold that had the best balanced "
        "accuracy on validation. These models learn what is chosen next, not how it is rated."
    )
    figures = confusion(scores >= threshold, truth)
    return [Breakdown(title="Liked or not", note=note, figures=figures, counts=CELLS)]


def best_threshold(scores: Floats, truth: Flags) -> float:
    gain = np.where(truth, 1 / truth.sum(), -1 / (~truth).sum())
    levels, level_of = np.unique(scores, return_inverse=True)
    from_the_top = np.bincount(level_of, gain)[::-1].cumsum()
    return float(levels[::-1][from_the_top.argmax()])


def confusion(said: Flags, truth: Flags) -> dict[str, float]:
    true_no, false_no, false_yes, true_yes = np.bincount(2 * said + truth, minlength=4)
    return {
        "Precision": true_yes / max(true_yes + false_yes, 1),
        "Recall": true_yes / max(true_yes + false_no, 1),
        "F1": 2 * true_yes / max(2 * true_yes + false_yes + false_no, 1),
        "Accuracy": (true_yes + true_no) / max(len(truth), 1),
        **dict(zip(CELLS, [true_yes, false_no, false_yes, true_no], strict=True)),
    }


def _rated_events(
    model: Recommender[Any], features: Features, split: Split
) -> tuple[Floats, Flags]:
    """Each one's score and whether it was liked. An item that cannot be scored is never liked."""
    past, future = features.held_out(split)
    future = future.keep(~np.isnan(future.ratings))
    n_items, parts = model.data.n_items, []
    size = batch_size(n_items)
    for batch, asked in zip(past.batches(size), future.batches(size), strict=True):
        scores = model.score(batch)
        centre, spread = scores.mean(axis=1), scores.std(axis=1).clip(min=1e-12)
        picked = scores[asked.rows, asked.items.clip(max=n_items - 1)]
        standard = (picked - centre[asked.rows]) / spread[asked.rows]
        parts.append(np.where(asked.items < n_items, standard, -np.inf))
    return np.concatenate(parts), future.ratings >= features.facts.liked
