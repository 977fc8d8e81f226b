"""Which past items most moved a recommendation: those whose removal lowers its score the most."""

import numpy as np

from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints
from bakeoff.components.tasks.recommend.ranking import Scorer, batch_size

SUSPECTS = 100  # the latest items of a history
CAUSES = 3


def causes(score: Scorer, past: Histories, items: Ints, n_items: int) -> list[Ints]:
    """For one history, the past items behind each of `items`, strongest first."""
    latest_first = past.items[::-1]
    suspects = latest_first[np.sort(np.unique(latest_first, return_index=True)[1])][:SUSPECTS]
    copies = past.take(np.zeros(len(suspects), np.int64))
    without = copies.keep(copies.items != suspects[copies.rows])

    def standing(histories: Histories) -> Floats:
        """Scores in standard deviations above the catalogue's mean, which any model's can be."""
        scores = score(histories)
        spread = scores.std(axis=1, keepdims=True).clip(min=1e-12)
        standard: Floats = (scores[:, items] - scores.mean(axis=1, keepdims=True)) / spread
        return standard

    if len(suspects) < 2:
        return [suspects] * len(items)
    after = np.concatenate([standing(batch) for batch in without.batches(batch_size(n_items))])
    falls = (standing(past) - after).T
    strongest = np.argsort(-falls, kind="stable")[:, :CAUSES]
    return [suspects[top[fall[top] > 0]] for top, fall in zip(strongest, falls, strict=True)]
