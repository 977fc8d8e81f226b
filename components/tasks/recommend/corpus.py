"""All that a recommender learns from."""

from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from bakeoff.components.records import Record
from bakeoff.components.routes.atlas import Atlas
from bakeoff.components.tasks.recommend.catalogue import Catalogue
from bakeoff.components.tasks.recommend.histories import Flags, Floats, Histories

FIRST_CLOCK_YEAR = 1975  # an earlier time is taken for a counter


class EventTypes(Record):
    names: list[str]
    seen: list[str]
    usual: int  # the type of an item in a history that a query gives


@dataclass(frozen=True)
class Corpus:
    catalogue: Catalogue
    user_ids: "pd.Index[str]"
    histories: Histories  # one for each user, in the same order
    types: EventTypes
    traits: csr_array  # [users, features] from the table of users; often no features
    atlas: Atlas | None  # where the items are places

    @property
    def n_items(self) -> int:
        return len(self.catalogue)

    @cached_property
    def popularity(self) -> Floats:
        """[items] how many events to predict each has."""
        wanted = self.histories.items[self.histories.wanted]
        return np.bincount(wanted, minlength=self.n_items).astype(np.float32)

    @cached_property
    def warm(self) -> Flags:
        """[items] which have any event."""
        return self.histories.counts(self.n_items) > 0

    @cached_property
    def latest_time(self) -> int:
        return int(self.histories.times.max())

    @property
    def has_clock(self) -> bool:
        return pd.Timestamp(self.latest_time).year >= FIRST_CLOCK_YEAR

    def save(self, folder: Path) -> None:
        self.catalogue.save(folder)
        pd.DataFrame({"user": self.user_ids}).to_parquet(folder / "users.parquet")
        self.types.write(folder / "types.json")
        save_file(asdict(self.histories), folder / "histories.safetensors")
        traits = {name: getattr(self.traits, name) for name in ("data", "indices", "indptr")}
        save_file(traits | {"shape": np.array(self.traits.shape)}, folder / "traits.safetensors")
        if self.atlas:
            self.atlas.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        user_ids = pd.Index(pd.read_parquet(folder / "users.parquet")["user"])
        histories = Histories(**load_file(folder / "histories.safetensors"))
        parts = load_file(folder / "traits.safetensors")
        traits = csr_array(
            (parts["data"], parts["indices"], parts["indptr"]), tuple(parts["shape"])
        )
        types = EventTypes.read(folder / "types.json")
        return cls(Catalogue.load(folder), user_ids, histories, types, traits, Atlas.load(folder))
