"""From typed tables to a corpus, and its split into training, validation and test."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.records import Record
from bakeoff.components.tasks.recommend.catalogue import NO_PICTURE
from bakeoff.components.tasks.recommend.content import build_catalogue
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Histories
from bakeoff.components.tasks.recommend.schema import Dataset, SplitSettings
from bakeoff.components.tasks.recommend.split import MIN_EVENTS, cut_points, in_order, seeded_hash
from bakeoff.components.tasks.task import Split

Data = Corpus


class Facts(Record):
    split: SplitSettings
    metric: str
    k: int
    known_items: int  # the catalogue starts with these; the rest occur only in held-out events
    repeats: int
    period: str | None


@dataclass(frozen=True)
class Features:
    everything: Corpus
    facts: Facts

    @classmethod
    def build(cls, tables: Path, settings: Dataset) -> Self:
        rows = pd.read_parquet(tables / "events.parquet")
        events = in_order(rows, settings.split.seed)
        users, user_ids = pd.factorize(events["user"])
        lengths = np.bincount(users)
        if (lengths >= MIN_EVENTS).sum() < 2:
            raise UserError(
                f"{settings.events.source}: models are compared on users who have events with "
                f"{MIN_EVENTS} or more items, and there are not even two such users"
            )
        validation_start, _ = cut_points(lengths, settings.split)
        trained_on = events.groupby(users).cumcount() < validation_start[users]
        item_ids, known_items = _item_ids(events["item"], trained_on, tables, settings)
        histories = Histories(
            users=np.arange(len(lengths)),
            lengths=lengths,
            items=item_ids.get_indexer(pd.Index(events["item"])).astype(np.int64),
            ratings=events.reindex(columns=["rating"])["rating"].to_numpy(np.float32),
        )
        facts = Facts(
            split=settings.split,
            metric=f"{settings.metric}_at_{settings.k}",
            k=settings.k,
            known_items=known_items,
            repeats=len(rows) - len(events),
            period=_period(events),
        )
        return cls(Corpus(build_catalogue(item_ids, tables, settings), user_ids, histories), facts)

    def save(self, folder: Path) -> None:
        self.everything.save(folder)
        self.facts.write(folder / "facts.json")
        if self.everything.catalogue.pixels is not None:
            np.save(folder / "pixels.npy", self.everything.catalogue.pixels)

    @classmethod
    def load(cls, folder: Path) -> Self:
        corpus = Corpus.load(folder)
        if corpus.catalogue.has_pictures:
            pixels = np.load(folder / "pixels.npy", mmap_mode="r")
            corpus = replace(corpus, catalogue=replace(corpus.catalogue, pixels=pixels))
        return cls(corpus, Facts.read(folder / "facts.json"))

    @property
    def metric(self) -> str:
        return self.facts.metric

    @cached_property
    def training(self) -> Corpus:
        """The corpus as if the held-out events had never happened."""
        whole = self.everything
        validation_start, _ = cut_points(whole.histories.lengths, self.facts.split)
        histories = whole.histories.take(whole.histories.users, stop=validation_start)
        return Corpus(whole.catalogue.head(self.facts.known_items), whole.user_ids, histories)

    def held_out(self, split: Split) -> tuple[Histories, Histories]:
        """What each user with enough events did before `split`, and what they did in it."""
        histories = self.everything.histories
        users = np.flatnonzero(histories.lengths >= MIN_EVENTS)
        validation, test = cut_points(histories.lengths[users], self.facts.split)
        start, stop = (validation, test) if split == "validation" else (test, None)
        past = histories.take(users, stop=start)
        return past.keep(past.items < self.facts.known_items), histories.take(users, start, stop)

    @property
    def summary(self) -> dict[str, str]:
        histories, catalogue = self.everything.histories, self.everything.catalogue
        counts = {
            "Events": len(histories.items),
            "Repeated events left out": self.facts.repeats,
            "Users": len(histories),
            "Users too thin to score": (histories.lengths < MIN_EVENTS).sum(),
            "Median events a user": int(np.median(histories.lengths)),
            "Items": len(catalogue),
            "Items with text": catalogue.words.any(axis=1).sum(),
            "Items with tags or numbers": np.count_nonzero(np.diff(catalogue.tags.indptr)),
            "Items with a picture": (catalogue.picture_rows != NO_PICTURE).sum(),
            "Training events": len(self.training.histories.items),
            "Validation events": len(self.held_out("validation")[1].items),
            "Test events": len(self.held_out("test")[1].items),
        }
        summary = {label: f"{count:,}" for label, count in counts.items()}
        return summary | ({"Period": self.facts.period} if self.facts.period else {})


def _item_ids(
    items: "pd.Series[str]", trained_on: "pd.Series[bool]", tables: Path, settings: Dataset
) -> tuple["pd.Index[str]", int]:
    """Every item, and how many of them are known without looking at held-out events.

    The order breaks ties between equal scores: most trained on first, and then by a hash.
    """
    listed = pd.read_parquet(tables / "items.parquet")["item"] if settings.items else items[:0]
    order = pd.DataFrame({"item": pd.concat([items, listed]).unique()})
    order["events"] = order["item"].map(items[trained_on].value_counts()).fillna(0)
    order["known"] = (order["events"] > 0) | order["item"].isin(listed)
    order["tie"] = seeded_hash(order[["item"]], settings.split.seed)
    order = order.sort_values(["known", "events", "tie"], ascending=False)
    return pd.Index(order["item"]), int(order["known"].sum())


def _period(events: pd.DataFrame) -> str | None:
    if "time" not in events or events["time"].max().year < 1975:  # a counter, not a clock
        return None
    return f"{events['time'].min():%Y-%m-%d} to {events['time'].max():%Y-%m-%d}"
