"""From typed tables to a corpus and its split: the features of `recommend` and of `rate`."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Generic, Self, TypeVar, cast

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.records import Record
from bakeoff.components.tasks.recommend.assembly import assemble
from bakeoff.components.tasks.recommend.catalogue import NO_PICTURE
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Flags, Histories, Ints
from bakeoff.components.tasks.recommend.schema import EventsDataset, SplitSettings
from bakeoff.components.tasks.recommend.split import MIN_EVENTS, cut_points
from bakeoff.components.tasks.task import SPLITS, Split


class Facts(Record):
    """A task adds the settings of its dataset that it is scored by."""

    split: SplitSettings
    known_items: int  # the catalogue starts with these; the rest occur only in held-out events
    repeats: int


F = TypeVar("F", bound=Facts)


@dataclass(frozen=True)
class Holdout(Generic[F]):
    FACTS: ClassVar[type[Facts]]
    SCORES_NEW_USERS: ClassVar[bool] = False  # those with no event before the held-out ones
    everything: Corpus
    facts: F

    @classmethod
    def build(cls, tables: Path, settings: EventsDataset) -> Self:
        corpus, found = assemble(
            tables, settings, settings.split.seed, lambda each: cut_points(each, settings.split)[0]
        )
        holdout = cls(
            corpus, cast(F, cls.FACTS.model_validate(settings.model_dump() | found._asdict()))
        )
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
        validation, test = self._cuts
        start, stop = (validation, test) if split == "validation" else (test, None)
        return self._between(start, stop, self.facts.known_items, most)

    def held_out_after(self, known: Ints) -> tuple[Histories, Histories]:
        """The same for all held-out events past each user's first `known`, with every item kept."""
        return self._between(np.maximum(self._cuts[0], known), None, self.everything.n_items, None)

    def _between(
        self, start: Ints, stop: Ints | None, n_items: int, most: int | None
    ) -> tuple[Histories, Histories]:
        histories = self.everything.histories
        past = histories.take(histories.users, stop=start)
        past = past.keep(past.items < n_items)
        future = histories.take(histories.users, start, stop)
        future = future.keep(future.wanted)
        future = future.keep(_firsts(future))
        users = np.flatnonzero(((past.lengths > 0) | self.SCORES_NEW_USERS) & (future.lengths > 0))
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
        if atlas := self.everything.atlas:
            summary["Stations"] = f"{atlas.stops['station'].nunique():,}"
        summary["Split by"] = self.facts.split.by
        if self.everything.has_clock:
            first, last = pd.Timestamp(histories.times.min()), pd.Timestamp(histories.times.max())
            summary["Period"] = f"{first:%Y-%m-%d} to {last:%Y-%m-%d}"
        return summary


def _firsts(histories: Histories) -> Flags:
    return ~pd.Series(histories.rows << 32 | histories.items).duplicated().to_numpy()
