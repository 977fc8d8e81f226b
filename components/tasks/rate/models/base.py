"""What every rater is: a model that rates some items for each of some histories."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.model import Model, S
from bakeoff.components.tasks.rate.models.baseline import Baseline
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Floats, Histories

USERS_AT_ONCE = 512


class Rater(Model[S, Corpus]):
    requires = ["pyvrp"]
    needs_history = True  # or it is also asked about users who have rated nothing

    @abstractmethod
    def rate(self, past: Histories, asked: Histories) -> Floats:
        """A rating for each event of `asked`. Every item is known."""

    @cached_property
    def baseline(self) -> Baseline:
        return Baseline(self.data)

    def predict(self, past: Histories, asked: Histories) -> Floats:
        """`rate` for any pairs: what the model cannot know falls to the baseline."""
        ratings = self.baseline.predict(past, asked)
        rateable = (past.lengths > 0) | (not self.needs_history)
        known = (asked.items < self.data.n_items) & rateable[asked.rows]
        if known.any():
            rows = np.unique(asked.rows[known])
            # The model is handed the items alone, and never the ratings that it is to guess.
            kept = asked.keep(known).take(rows)
            questions = Histories.plain(kept.users, kept.lengths, kept.items)
            batches = past.take(rows).batches(USERS_AT_ONCE), questions.batches(USERS_AT_ONCE)
            ratings[known] = np.concatenate(list(map(self.rate, *batches)))
        if not np.isfinite(ratings).all():
            raise UserError("the model gave ratings that are not finite")
        return ratings.clip(*self.baseline.scale)
