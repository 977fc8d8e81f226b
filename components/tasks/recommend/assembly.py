"""Puts a corpus together from a dataset's typed tables."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from bakeoff.components.routes.atlas import Atlas
from bakeoff.components.tasks.recommend.content import build_catalogue
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.events import prepare, seeded_hash
from bakeoff.components.tasks.recommend.histories import Histories, Ints
from bakeoff.components.tasks.recommend.schema import LogDataset
from bakeoff.components.tasks.recommend.traits import encode_traits


class Found(NamedTuple):
    known_items: int
    repeats: int


def assemble(
    tables: Path, settings: LogDataset, seed: int, trained_lengths: Callable[[Histories], Ints]
) -> tuple[Corpus, Found]:
    """Users who are only in the table of users come last, with empty histories."""
    rows = pd.read_parquet(tables / "events.parquet")
    events, types = prepare(rows, settings.events, seed)
    users, user_ids = pd.factorize(events["user"])
    people = pd.DataFrame(index=user_ids)
    if settings.users:
        people = pd.read_parquet(tables / "users.parquet").set_index("user")
        user_ids = user_ids.append(people.index.difference(user_ids))
    items, item_ids = pd.factorize(events["item"])
    histories = Histories(
        users=np.arange(len(user_ids)),
        lengths=np.bincount(users, minlength=len(user_ids)),
        items=items,
        ratings=events["rating"].to_numpy(np.float32),
        times=events["time"].to_numpy(np.int64),
        types=events["type"].to_numpy(np.int64),
        wanted=events["wanted"].to_numpy(),
        seen=events["seen"].to_numpy(),
    )
    trained_on = histories.take(histories.users, stop=trained_lengths(histories))
    counts = pd.Series(trained_on.counts(len(item_ids)), index=item_ids)
    ids, known_items = _catalogue_order(counts, tables, settings, seed)
    corpus = Corpus(
        catalogue=build_catalogue(ids, tables, settings),
        user_ids=user_ids,
        histories=replace(histories, items=ids.get_indexer(item_ids)[items]),
        types=types,
        traits=encode_traits(
            people.filter(regex=r"^(category|number):(?!.*\(unreadable\)$)").reindex(user_ids)
        ),
        atlas=Atlas.build(ids, tables, settings.places, settings.note) if settings.places else None,
    )
    return corpus, Found(known_items, repeats=len(rows) - len(events))


def _catalogue_order(
    training_events: "pd.Series[int]", tables: Path, settings: LogDataset, seed: int
) -> tuple["pd.Index[str]", int]:
    """Every item, and how many of them are known without looking at held-out events.

    The order breaks ties between equal scores: most trained on first, and then by a hash.
    """
    listed = training_events.index[:0]
    if settings.items:
        listed = pd.Index(pd.read_parquet(tables / "items.parquet")["item"])
    order = pd.DataFrame({"item": training_events.index.union(listed)})
    order["events"] = order["item"].map(training_events).fillna(0)
    order["known"] = (order["events"] > 0) | order["item"].isin(listed)
    order["tie"] = seeded_hash(order[["item"]], seed)
    order = order.sort_values(["known", "events", "tie"], ascending=False)
    return pd.Index(order["item"]), int(order["known"].sum())
