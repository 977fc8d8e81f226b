"""Puts a log in order, drops its repeats, and marks which events are to be predicted."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.errors import UserError, unknown
from bakeoff.components.tasks.recommend.corpus import EventTypes
from bakeoff.components.tasks.recommend.schema import Events

ONLY_TYPE = "event"
MAX_TYPES = 32


def seeded_hash(ids: pd.DataFrame, seed: int) -> NDArray[np.uint64]:
    """A number for each row that depends on nothing but its ids and the seed."""
    hashes = pd.util.hash_pandas_object(ids, index=False, hash_key=f"{seed:016}")
    return pd.util.hash_array(hashes.to_numpy())


def prepare(rows: pd.DataFrame, settings: Events, seed: int) -> tuple[pd.DataFrame, EventTypes]:
    """Return the columns user, item, rating, time, type, wanted and seen, each user's in order.

    Events at the same time, or with no time, are ordered by a hash. Exports are often sorted by
    item id, and a sequence model would learn that.
    """
    codes, names = (
        pd.factorize(rows["type"].str.casefold(), sort=True) if settings.type else (0, [ONLY_TYPE])
    )
    types, predicted = _event_types(list(names), settings)
    ids = rows[["user", "item"]].astype("category")  # which sort and group far faster than text
    events = ids.assign(
        rating=rows["rating"] if settings.rated else np.nan,
        time=rows["time"].dt.as_unit("ns").astype(np.int64) if settings.time else 0,
        type=codes,
        tie=seeded_hash(ids, seed),
    )
    events["seen"] = np.isin(types.names, types.seen)[events["type"]]
    events["wanted"] = np.isin(types.names, predicted)[events["type"]]
    order = {"user": True, "time": True, "tie": True, "wanted": False, "seen": False, "type": True}
    events = events.sort_values(list(order), ascending=list(order.values()))

    # A view that bears the same time as its purchase may have come after it, and would give the
    # purchase away. So a user has one event with an item at one time: the one to predict, if any.
    moment = ["user", "item", "time"]
    tied = events[events.duplicated(moment, keep=False)]
    events.loc[tied.index, "seen"] = tied.groupby(moment)["seen"].transform("any")
    events.loc[tied.index, "rating"] = tied.groupby([*moment, "type"])["rating"].transform("mean")
    events = events.drop_duplicates(moment)
    # An item that is seen cannot be recommended again, so only the first such event counts.
    events = events[~(events["seen"] & events.duplicated(["user", "item", "type", "seen"]))]
    events["wanted"] &= events.groupby(["user", "item"])["seen"].cumsum() <= events["seen"]
    events = events.drop(columns="tie").astype({"user": "str", "item": "str"})
    return events.reset_index(drop=True), types


def _event_types(names: list[str], settings: Events) -> tuple[EventTypes, list[str]]:
    where = f"{settings.source}, column '{settings.type}'"
    if len(names) > MAX_TYPES:
        raise UserError(f"{where} has {len(names):,} event types, and the limit is {MAX_TYPES}")
    predicted = [name.casefold() for name in settings.predict or names]
    seen = predicted if settings.seen is None else [name.casefold() for name in settings.seen]
    for name in *predicted, *seen:
        if name not in names:
            raise UserError(f"{where}: {unknown('event type', name, names)}")
    return EventTypes(names=names, seen=seen, usual=names.index(predicted[0])), predicted
