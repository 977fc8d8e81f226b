"""The items that can be recommended, and what is known about each."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from bakeoff.components.records import Record
from bakeoff.components.tasks.recommend.histories import Floats, Ints

NO_PICTURE = -1


class Vocabularies(Record):
    words: list[str]  # the first is the padding
    tags: list[str]
    genres: int  # how many of the first tags are the classes that the CNN learns to predict
    separators: dict[str, str]  # what parts the values of each attribute that is a list
    picture_features: int  # how many of the last pretrained features come from pictures


@dataclass(frozen=True)
class Catalogue:
    ids: "pd.Index[str]"
    attributes: pd.DataFrame  # `title`, and the item table's other columns under their headers
    vocabularies: Vocabularies
    words: NDArray[np.int32]  # [items, length], padded with 0
    tags: csr_array  # [items, tags]
    vectors: Floats  # [items, features] from pretrained encoders; often no features
    picture_rows: Ints  # [items] rows of `pixels`, or NO_PICTURE
    pixels: NDArray[np.uint8] | None = None  # [pictures, height, width, 3]; only for training

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def names(self) -> NDArray[np.object_]:
        """What to call each item: its title, or else its id."""
        return np.where(self.attributes["title"].isna(), self.ids, self.attributes["title"])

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
            attributes=self.attributes.iloc[:n_items],
            vectors=self.vectors[:n_items],
            words=self.words[:n_items],
            tags=self.tags[:n_items],
            picture_rows=self.picture_rows[:n_items],
        )

    def with_shuffled_pictures(self) -> Self:
        """The same items have pictures, but each has another's, and its pretrained vector too."""
        pictured = np.flatnonzero(self.picture_rows != NO_PICTURE)
        source = np.arange(len(self))
        source[pictured] = np.random.default_rng(0).permutation(pictured)
        vectors = self.vectors.copy()
        if columns := self.vocabularies.picture_features:
            vectors[:, -columns:] = vectors[source, -columns:]
        return replace(self, picture_rows=self.picture_rows[source], vectors=vectors)

    def save(self, folder: Path) -> None:
        self.vocabularies.write(folder / "vocabularies.json")
        pd.DataFrame({"item": self.ids}).to_parquet(folder / "items.parquet")
        self.attributes.to_parquet(folder / "attributes.parquet")
        arrays = {
            "words": np.ascontiguousarray(self.words),
            "tags": self.tags.indices,
            "tag_offsets": self.tags.indptr,
            "vectors": np.ascontiguousarray(self.vectors),
            "picture_rows": self.picture_rows,
        }
        save_file(arrays, folder / "items.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        vocabularies = Vocabularies.read(folder / "vocabularies.json")
        ids = pd.Index(pd.read_parquet(folder / "items.parquet")["item"])
        arrays = load_file(folder / "items.safetensors")
        tags = csr_array(
            (np.ones(len(arrays["tags"]), np.float32), arrays["tags"], arrays["tag_offsets"]),
            shape=(len(ids), len(vocabularies.tags)),
        )
        return cls(
            ids=ids,
            attributes=pd.read_parquet(folder / "attributes.parquet"),
            vocabularies=vocabularies,
            words=arrays["words"],
            tags=tags,
            vectors=arrays["vectors"],
            picture_rows=arrays["picture_rows"],
        )
