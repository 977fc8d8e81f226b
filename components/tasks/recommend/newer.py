"""Finds the events that a champion has not trained on, and puts them in any model's own terms."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Histories, Ints


def known_lengths(now: Corpus, champion: Corpus) -> Ints:
    """[users] how far each history goes up to its last event that the champion has too."""
    ours, theirs = translated(now.histories, now, champion), champion.histories
    keys = [
        pd.MultiIndex.from_arrays([each.users[each.rows], each.items, each.times])
        for each in (ours, theirs)
    ]
    lengths = np.zeros(len(ours), np.int64)
    np.maximum.at(lengths, ours.rows, (ours.places + 1) * keys[0].isin(keys[1]))
    return lengths


def translated(events: Histories, source: Corpus, target: Corpus) -> Histories:
    """A user that `target` lacks is a stranger, and an item that it lacks lies past its last."""
    items = target.catalogue.ids.get_indexer(source.catalogue.ids)
    items = np.where(items < 0, target.n_items + np.arange(len(items)), items)
    types = pd.Index(target.types.names).get_indexer(pd.Index(source.types.names))
    return replace(
        events,
        users=target.user_ids.get_indexer(source.user_ids)[events.users],
        items=items[events.items],
        types=np.where(types < 0, target.types.usual, types)[events.types],
    )


def readable(past: Histories, source: Corpus, target: Corpus) -> Histories:
    past = translated(past, source, target)
    return past.keep(past.items < target.n_items)
