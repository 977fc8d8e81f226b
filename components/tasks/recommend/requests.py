"""Turns the ids in a request into positions and histories."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import STRANGER, Flags, Histories, Ints

log = logging.getLogger(__name__)
SHOWN_IDS = 5
Id = str | int
Ids = Id | Iterable[Id]


def listed(ids: Ids) -> list[Id]:
    return [ids] if isinstance(ids, str) or not isinstance(ids, Iterable) else list(ids)


def columns_of(table: object, what: str, *names: str) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or not set(names) <= set(table.columns):
        raise UserError(f"{what} must be a DataFrame with the columns: {', '.join(names)}")
    return table


def spelled(known: "pd.Index[str]", values: "Ids | pd.Series[Any]") -> "pd.Series[str]":
    """Ids as text, and as `known` spells them where `7.0` stands for its 7."""
    series = values if isinstance(values, pd.Series) else pd.Series(listed(values), dtype=object)
    if series.dtype == object and series.map(pd.api.types.is_list_like).any():
        raise UserError("an id cannot be a list: give a DataFrame with a row for each")
    ids = series.astype("str").str.strip().str.normalize("NFC")
    whole = ids.str.removesuffix(".0")
    return ids.mask(~_is_among(known, ids) & _is_among(known, whole), whole)


def _is_among(known: "pd.Index[str]", ids: "pd.Series[str]") -> Flags:
    """`isin` would walk through all of `known` on every call."""
    return np.asarray(known.get_indexer(pd.Index(ids)) >= 0)


def positions(known: "pd.Index[str]", ids: "Ids | pd.Series[Any]") -> Ints:
    """Where each id stands in `known`, or -1."""
    return known.get_indexer(pd.Index(spelled(known, ids))).astype(np.int64)


def vouch_for(known: "pd.Index[str]", values: "Ids | pd.Series[Any]", what: str) -> None:
    """Name the ids in a list that are unknown, and refuse those that a spreadsheet has mangled."""
    ids = spelled(known, values).dropna()
    strangers = ids[~_is_among(known, ids)].drop_duplicates()
    if strangers.empty:
        return
    padded = known[known.str.startswith("0")]
    if len(mangled := strangers[strangers.isin(padded.str.lstrip("0"))]):
        raise UserError(f"{what}: '{mangled.iloc[0]}' seems to have lost its leading zeros")
    more = f" and {len(strangers) - SHOWN_IDS:,} more" if len(strangers) > SHOWN_IDS else ""
    log.warning("%s: unknown, and so left out: %s%s", what, ", ".join(strangers[:SHOWN_IDS]), more)


def stored_histories(corpus: Corpus, users: Ints) -> Histories:
    """The users' own histories. A stranger's is empty."""
    stop = np.where(users == STRANGER, 0, corpus.histories.lengths[users])
    return replace(corpus.histories.take(users.clip(min=0), stop=stop), users=users)


def item_lists(corpus: Corpus, users: Ints, lists: "pd.Series[Any]") -> Histories:
    """A history from each row's list of item ids, without those that are not in the catalogue."""
    ids = lists.reset_index(drop=True).explode().dropna()
    vouch_for(corpus.catalogue.ids, ids, str(lists.name))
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
