"""Draws training examples: a history up to a random cut, and what was to come."""

from dataclasses import dataclass

import numpy as np

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories, Ints

FRESH_ITEMS = 128  # convolved at each step
MAX_HORIZON = 10


@dataclass(frozen=True)
class Cuts:
    past: Histories
    future: Histories  # the next few events that are to be predicted
    fresh: Ints  # the items to convolve
    candidates: Ints  # the items to choose among: those of `future`, and some drawn evenly
    log_chances: Floats  # [candidates] of being among them


class CutSampler:
    def __init__(
        self, corpus: Corpus, horizon: int | None, evenness: float, negatives: int
    ) -> None:
        """At an `evenness` of 1 all users are drawn equally often, and at 0 all events are."""
        self.histories = histories = corpus.histories
        self.targets = histories.keep(histories.wanted)
        self.earlier_targets = histories.wanted.cumsum() - histories.wanted
        self.earlier_targets -= self.targets.offsets[histories.rows]
        self.warm = np.flatnonzero(corpus.warm)
        self.negatives = min(negatives, len(self.warm))
        self.shares = corpus.popularity / max(corpus.popularity.sum(), 1)

        self.last_cuts = np.zeros(len(histories), np.int64)
        np.maximum.at(self.last_cuts, histories.rows, histories.places * histories.wanted)
        if not self.last_cuts.any():
            raise UserError("this model needs users with two or more training events; none has")
        self.chances = np.where(self.last_cuts, self.last_cuts ** (1.0 - evenness), 0).cumsum()
        typical = np.median(self.targets.lengths[self.last_cuts > 0])
        self.horizon = horizon or int(np.clip(typical // 4, 1, MAX_HORIZON))

    def __len__(self) -> int:
        """The cuts in an epoch: enough for each event to be predicted about twice."""
        return int(self.last_cuts.sum() * min(2 / self.horizon, 1))

    def sample(self, size: int, random: np.random.Generator) -> Cuts:
        users = np.searchsorted(self.chances, random.random(size) * self.chances[-1], "right")
        cuts = random.integers(1, self.last_cuts[users] + 1)
        first = self.earlier_targets[self.histories.offsets[users] + cuts]
        future = self.targets.take(users, first, first + self.horizon)
        # As many items from anywhere as among the answers, or the CNN would learn to favour all.
        fresh = [random.choice(items, FRESH_ITEMS // 2) for items in (future.items, self.warm)]
        candidates = np.union1d(
            future.items, random.choice(self.warm, self.negatives, replace=False)
        )
        not_an_answer = np.exp(-len(future.items) * self.shares[candidates])
        chances = 1 - (1 - self.negatives / len(self.warm)) * not_an_answer
        past = self.histories.take(users, stop=cuts)
        return Cuts(past, future, np.union1d(*fresh), candidates, np.log(chances))
