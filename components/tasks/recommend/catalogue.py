"""The items that can be recommended, and what is known about each."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from bakeoff.components.records import Record
from bakeoff.components.tasks.recommend.histories import Ints

NO_PICTURE = -1


class Vocabularies(Record):
    words: list[str]  # the first is the padding
    tags: list[str]
    genres: int  # how many of the first tags are the classes that the CNN learns to predict


@dataclass(frozen=True)
class Catalogue:
    ids: "pd.Index[str]"
    titles: "pd.Index[str]"  # missing where there is none
    vocabularies: Vocabularies
    words: NDArray[np.int32]  # [items, length], padded with 0
    tags: csr_array  # [items, tags]
    picture_rows: Ints  # [items] rows of `pixels`, or NO_PICTURE
    pixels: NDArray[np.uint8] | None = None  # [pictures, height, width, 3]; only for training

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def has_text(self) -> bool:
        return bool(self.words.any())

    @property
    def has_pictures(self) -> bool:
        return bool((self.picture_rows != NO_PICTURE).any())

    def head(self, n_items: int) -> Self:
        return replace(
            self,
            ids=self.ids[:n_items],
            titles=self.titles[:n_items],
            words=self.words[:n_items],
            tags=self.tags[:n_items],
            picture_rows=self.picture_rows[:n_items],
        )

    def save(self, folder: Path) -> None:
        self.vocabularies.write(folder / "vocabularies.json")
        pd.DataFrame({"item": self.ids, "title": self.titles}).to_parquet(folder / "items.parquet")
        arrays = {
            "words": np.ascontiguousarray(self.words),
            "tags": self.tags.indices,
            "tag_offsets": self.tags.indptr,
            "picture_rows": self.picture_rows,
        }
        save_file(arrays, folder / "items.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        vocabularies = Vocabularies.read(folder / "vocabularies.json")
        names = pd.read_parquet(folder / "items.parquet").astype("str")
        arrays = load_file(folder / "items.safetensors")
        tags = csr_array(
            (np.ones(len(arrays["tags"]), np.float32), arrays["tags"], arrays["tag_offsets"]),
            shape=(len(names), len(vocabularies.tags)),
        )
        ids, titles = pd.Index(names["item"]), pd.Index(names["title"])
        return cls(ids, titles, vocabularies, arrays["words"], tags, arrays["picture_rows"])
