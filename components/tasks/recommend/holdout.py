"""From typed tables to a corpus and its split: the features of `recommend` and of `rate`."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar, cast

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.records import Record
from bakeoff.components.tasks.recommend.catalogue import NO_PICTURE
from bakeoff.components.tasks.recommend.content import build_catalogue
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.events import prepare, seeded_hash
from bakeoff.components.tasks.recommend.histories import Flags, Histories, Ints
from bakeoff.components.tasks.recommend.schema import EventsDataset, SplitSettings
from bakeoff.components.tasks.recommend.split import MIN_EVENTS, cut_points
from bakeoff.components.tasks.task import SPLITS, Split

FIRST_CLOCK_YEAR = 1975  # an earlier time is taken for a counter


class Facts(Record):
    """A task adds the settings of its dataset that it is scored by."""

    split: SplitSettings
    known_items: int  # the catalogue starts with these; the rest occur only in held-out events
    repeats: int


F = TypeVar("F", bound=Facts)


@dataclass(frozen=True)
class Holdout(Generic[F]):
    FACTS: ClassVar[type[Facts]]
    everything: Corpus
    facts: F

    @classmethod
    def build(cls, tables: Path, settings: EventsDataset) -> Self:
        rows = pd.read_parquet(tables / "events.parquet")
        events, types = prepare(rows, settings.events, settings.split.seed)
        users, user_ids = pd.factorize(events["user"])
        items, item_ids = pd.factorize(events["item"])
        histories = Histories(
            users=np.arange(len(user_ids)),
            lengths=np.bincount(users),
            items=items,
            ratings=events["rating"].to_numpy(np.float32),
            times=events["time"].to_numpy(np.int64),
            types=events["type"].to_numpy(np.int64),
            wanted=events["wanted"].to_numpy(),
            seen=events["seen"].to_numpy(),
        )
        trained_on = histories.take(histories.users, stop=cut_points(histories, settings.split)[0])
        counts = pd.Series(trained_on.counts(len(item_ids)), index=item_ids)
        ordered_ids, known_items = _catalogue_order(counts, tables, settings)
        histories = replace(histories, items=ordered_ids.get_indexer(item_ids)[items])
        corpus = Corpus(build_catalogue(ordered_ids, tables, settings), user_ids, histories, types)
        found = {"known_items": known_items, "repeats": len(rows) - len(events)}
        holdout = cls(corpus, cast(F, cls.FACTS.model_validate(settings.model_dump() | found)))
        for split in SPLITS:
            if len(holdout.held_out(split)[0]) < 2:
                raise UserError(
                    f"{settings.events.source}: not even two users have both a {split} event to "
                    f"predict and an event before it. Models need users with {MIN_EVENTS} or more "
                    f"items, spread over time where the split is by date."
                )
        return holdout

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
        return cls(corpus, cast(F, cls.FACTS.read(folder / "facts.json")))

    @cached_property
    def _cuts(self) -> tuple[Ints, Ints]:
        return cut_points(self.everything.histories, self.facts.split)

    @cached_property
    def training(self) -> Corpus:
        """The corpus as if the held-out events had never happened."""
        whole = self.everything
        histories = whole.histories.take(whole.histories.users, stop=self._cuts[0])
        catalogue = whole.catalogue.head(self.facts.known_items)
        return replace(whole, catalogue=catalogue, histories=histories)

    def held_out(self, split: Split, most: int | None = None) -> tuple[Histories, Histories]:
        """What users did before `split`, and what is to be predicted in it; for those with both.

        `most` limits them to a fixed sample.
        """
        histories, (validation, test) = self.everything.histories, self._cuts
        start, stop = (validation, test) if split == "validation" else (test, None)
        past = histories.take(histories.users, stop=start)
        past = past.keep(past.items < self.facts.known_items)
        future = histories.take(histories.users, start, stop)
        future = future.keep(future.wanted)
        future = future.keep(_firsts(future))
        users = np.flatnonzero((past.lengths > 0) & (future.lengths > 0))
        users = np.sort(np.random.default_rng(0).permutation(users)[:most])
        return past.take(users), future.take(users)

    @property
    def summary(self) -> dict[str, str]:
        histories, catalogue = self.everything.histories, self.everything.catalogue
        (_, validation), (_, test) = map(self.held_out, SPLITS)
        counts = {
            "Events": len(histories.items),
            "Repeated events left out": self.facts.repeats,
            "Users": len(histories),
            "Users scored on validation": len(validation),
            "Users scored on test": len(test),
            "Median events a user": int(np.median(histories.lengths)),
            "Items": len(catalogue),
            "Items with text": catalogue.words.any(axis=1).sum(),
            "Items with tags or numbers": np.count_nonzero(np.diff(catalogue.tags.indptr)),
            "Items with a picture": (catalogue.picture_rows != NO_PICTURE).sum(),
            "Training events": len(self.training.histories.items),
            "Validation events scored": len(validation.items),
            "Test events scored": len(test.items),
        }
        summary = {label: f"{count:,}" for label, count in counts.items()}
        summary["Split by"] = self.facts.split.by
        first, last = pd.Timestamp(histories.times.min()), pd.Timestamp(histories.times.max())
        if last.year >= FIRST_CLOCK_YEAR:
            summary["Period"] = f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"
        return summary


def _firsts(histories: Histories) -> Flags:
    return ~pd.Series(histories.rows << 32 | histories.items).duplicated().to_numpy()


def _catalogue_order(
    training_events: "pd.Series[int]", tables: Path, settings: EventsDataset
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
    order["tie"] = seeded_hash(order[["item"]], settings.split.seed)
    order = order.sort_values(["known", "events", "tie"], ascending=False)
    return pd.Index(order["item"]), int(order["known"].sum())
