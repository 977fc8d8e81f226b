"""Puts each user's events in order, and says where training, validation and test part."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.tasks.recommend.histories import Ints
from bakeoff.components.tasks.recommend.schema import SplitSettings

MIN_EVENTS = 3  # one each to train, validate and test on


def seeded_hash(ids: pd.DataFrame, seed: int) -> NDArray[np.uint64]:
    """A number for each row that depends on nothing but its ids and the seed."""
    hashes = pd.util.hash_pandas_object(ids, index=False, hash_key=f"{seed:016}")
    return pd.util.hash_array(hashes.to_numpy())


def in_order(events: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Sort by user and time, and keep only a user's first event with each item.

    Events at the same time, or with no time, are ordered by a hash. Exports are often sorted by
    item id, and a sequence model would learn that.
    """
    hashed = events.assign(tie=seeded_hash(events[["user", "item"]], seed))
    keys = [key for key in ("user", "time", "tie", "rating") if key in hashed]
    ordered = hashed.sort_values(keys).drop_duplicates(["user", "item"])
    return ordered.drop(columns="tie").reset_index(drop=True)


def cut_points(lengths: Ints, split: SplitSettings) -> tuple[Ints, Ints]:
    """Where each history's validation events start, and where its test events do.

    Each part gets at least one event. A history too short for that is used only for training.
    """
    test = np.maximum(lengths * (100 - split.test_percent) // 100, 2)
    validation = lengths * (100 - split.test_percent - split.validation_percent) // 100
    validation = np.clip(validation, 1, test - 1)
    short = lengths < MIN_EVENTS
    return np.where(short, lengths, validation), np.where(short, lengths, test)
