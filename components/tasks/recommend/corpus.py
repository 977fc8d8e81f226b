"""All that a recommender learns from."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import pandas as pd
from safetensors.numpy import load_file, save_file

from bakeoff.components.tasks.recommend.catalogue import Catalogue
from bakeoff.components.tasks.recommend.histories import Histories


@dataclass(frozen=True)
class Corpus:
    catalogue: Catalogue
    user_ids: "pd.Index[str]"
    histories: Histories  # one for each user, in the same order

    @property
    def n_items(self) -> int:
        return len(self.catalogue)

    def save(self, folder: Path) -> None:
        self.catalogue.save(folder)
        pd.DataFrame({"user": self.user_ids}).to_parquet(folder / "users.parquet")
        save_file(asdict(self.histories), folder / "histories.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        user_ids = pd.Index(pd.read_parquet(folder / "users.parquet")["user"])
        histories = Histories(**load_file(folder / "histories.safetensors"))
        return cls(Catalogue.load(folder), user_ids, histories)
