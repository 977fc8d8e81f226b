"""The one implementation of `profile`, for the command line, Python and the pyfunc."""

from typing import Any

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.profile.models.base import Profiler
from bakeoff.components.tasks.profile.panel import UNKNOWN
from bakeoff.components.tasks.recommend.histories import STRANGER
from bakeoff.components.tasks.recommend.requests import (
    Ids,
    extended,
    listed,
    positions,
    spelled,
    stored_histories,
)
from bakeoff.components.tasks.task import Interface

INTERFACE = Interface(
    inputs={"user": str, "history": list[str]},
    outputs={"user": str, "type": str, "confidence": float, "basis": str, "given": str},
    options={},
)


class Answers:
    def __init__(self, model: Profiler[Any]) -> None:
        self.model, self.panel = model, model.data

    def profile(
        self, users: Ids | pd.DataFrame | None = None, *, history: Ids | None = None
    ) -> pd.DataFrame:
        """The likeliest type of some users, of a new one with a `history` of items, or of everyone.

        `basis` is `user`, `history`, or `nothing` for a stranger. `given` is the user's own label.
        """
        if history is not None:
            if users is not None:
                raise UserError("a history stands for a new user: give no users")
            return self.predict(pd.DataFrame({"history": [listed(history)]}))
        if isinstance(users, pd.DataFrame):
            return self.predict(users)
        everyone = self.panel.corpus.user_ids
        return self.predict(pd.DataFrame({"user": everyone if users is None else listed(users)}))

    def predict(self, request: pd.DataFrame, **options: Any) -> pd.DataFrame:
        if request.empty or not {"user", "history"} & set(request.columns):
            raise UserError("the request needs rows with a 'user' or a 'history'")
        corpus, request = self.panel.corpus, request.reindex(columns=["user", "history"])
        ids = spelled(corpus.user_ids, request["user"])
        users = positions(corpus.user_ids, ids)
        past = extended(corpus, stored_histories(corpus, users), request["history"])
        chances, names = self.model.chances(past), np.array([*self.panel.types.names, ""])
        given = np.where(
            (users != STRANGER) & self.panel.types.given, self.panel.labels[users], UNKNOWN
        )
        return pd.DataFrame(
            {
                "user": pd.array([each or "" for each in ids], "str"),
                "type": names[chances.argmax(1)],
                "confidence": chances.max(1).astype(float),
                "basis": np.select(
                    [users != STRANGER, past.lengths > 0], ["user", "history"], "nothing"
                ),
                "given": names[given],
            }
        )
