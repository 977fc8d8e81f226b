"""Turns the ids in a request into positions and histories."""

import logging
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import STRANGER, Histories, Ints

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


def _spell(known: "pd.Index[str]", value: object) -> str | None:
    if not isinstance(value, str) and pd.api.types.is_list_like(value):
        raise UserError("an id cannot be a list: give a DataFrame with a row for each")
    if value is None or value is pd.NA or value != value:
        return None
    text = unicodedata.normalize("NFC", str(value).strip())
    whole = text.removesuffix(".0")
    return whole if whole != text and text not in known and whole in known else text


def spelled(known: "pd.Index[str]", values: Iterable[Any] | Id) -> list[str | None]:
    """Ids as text, and as `known` spells them where `7.0` stands for its 7."""
    return [_spell(known, value) for value in listed(values)]


def positions(known: "pd.Index[str]", ids: Iterable[Any] | Id) -> Ints:
    """Where each id stands in `known`, or -1. One at a time is far quicker for a few."""
    found = (known.get_loc(each) if each in known else -1 for each in spelled(known, ids))
    return np.fromiter(found, np.int64)


def vouch_for(known: "pd.Index[str]", values: Iterable[Any] | Id, what: str) -> None:
    """Name the ids in a list that are unknown, and refuse those that a spreadsheet has mangled."""
    strangers = [
        each for each in dict.fromkeys(spelled(known, values)) if each and each not in known
    ]
    if not strangers:
        return
    padded = known[known.str.startswith("0")].str.lstrip("0")
    for mangled in filter(padded.__contains__, strangers):
        raise UserError(f"{what}: '{mangled}' seems to have lost its leading zeros")
    more = f" and {len(strangers) - SHOWN_IDS:,} more" if len(strangers) > SHOWN_IDS else ""
    log.warning("%s: unknown, and so left out: %s%s", what, ", ".join(strangers[:SHOWN_IDS]), more)


def stored_histories(corpus: Corpus, users: Ints) -> Histories:
    """The users' own histories. A stranger's is empty."""
    stop = np.where(users == STRANGER, 0, corpus.histories.lengths[users])
    return replace(corpus.histories.take(users.clip(min=0), stop=stop), users=users)


def item_lists(corpus: Corpus, users: Ints, lists: Iterable[Any], what: str) -> Histories:
    """A history from each row's list of item ids, without those that are not in the catalogue."""
    lists = [listed(each) for each in lists]
    ids = [item for each in lists for item in each]
    vouch_for(corpus.catalogue.ids, ids, what)
    items = positions(corpus.catalogue.ids, ids)
    whole = Histories.plain(users, np.array([len(each) for each in lists], np.int64), items)
    return whole.keep(items >= 0)


def extended(corpus: Corpus, past: Histories, lists: Iterable[Any]) -> Histories:
    """`past`, followed by events that have just happened. They count as of the predicted type."""
    added = item_lists(corpus, past.users, lists, "history")
    if not len(added.items):
        return past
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
