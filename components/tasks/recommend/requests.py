"""Turns the ids in a request into positions and histories."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.components.sources.ids import as_ids
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import STRANGER, Histories, Ints

Id = str | int
Ids = Id | Iterable[Id]


def listed(ids: Ids) -> list[Id]:
    return [ids] if isinstance(ids, str) or not isinstance(ids, Iterable) else list(ids)


def spelled(values: "Ids | pd.Series[Any]") -> "pd.Series[str]":
    """Ids as the tables have them. A Series keeps its index."""
    series = values if isinstance(values, pd.Series) else pd.Series(listed(values), dtype=object)
    return as_ids(series.astype("str").str.strip())


def positions(known: "pd.Index[str]", ids: "Ids | pd.Series[Any]") -> Ints:
    """Where each id stands in `known`, or -1."""
    return known.get_indexer(pd.Index(spelled(ids))).astype(np.int64)


def stored_histories(corpus: Corpus, users: Ints) -> Histories:
    """The users' own histories. A stranger's is empty."""
    stop = np.where(users == STRANGER, 0, corpus.histories.lengths[users])
    return replace(corpus.histories.take(users.clip(min=0), stop=stop), users=users)


def item_lists(corpus: Corpus, users: Ints, lists: "pd.Series[Any]") -> Histories:
    """A history from each row's list of item ids, without those that are not in the catalogue."""
    ids = lists.reset_index(drop=True).explode().dropna()
    items = positions(corpus.catalogue.ids, ids)
    rows = ids.index.to_numpy(np.int64)[items >= 0]
    return Histories.plain(users, np.bincount(rows, minlength=len(users)), items[items >= 0])


def extended(corpus: Corpus, past: Histories, lists: "pd.Series[Any]") -> Histories:
    """`past`, followed by events that have just happened. They count as of the predicted type."""
    added = item_lists(corpus, past.users, lists)
    seen = corpus.types.names[corpus.types.usual] in corpus.types.seen
    both = past.then(
        replace(
            added,
            times=added.times + corpus.latest_time,
            types=added.types + corpus.types.usual,
            seen=added.seen & seen,
        )
    )
    events = pd.DataFrame({"row": both.rows, "item": both.items, "type": both.types})
    return both.keep(~(events.duplicated().to_numpy() & both.seen))
