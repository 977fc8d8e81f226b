"""All that a classifier learns from. No picture travels with a saved model."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bakeoff.components.records import Record
from bakeoff.components.tasks.tally import Ints

Pixels = NDArray[np.uint8]  # [pictures, size, size, 3]


class _Cover(Record):
    classes: list[str]
    size: int
    contents: list[str]


@dataclass(frozen=True)
class Album:
    classes: list[str]
    pixels: Pixels  # of every file, on disk
    rows: Ints  # [pictures] those of `pixels` that are in this album
    labels: Ints  # [pictures] positions among the classes
    contents: NDArray[np.str_]  # [pictures] the hash of each one's pixels

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def size(self) -> int:
        return int(self.pixels.shape[1])

    def take(self, pictures: Ints) -> Self:
        return replace(
            self,
            rows=self.rows[pictures],
            labels=self.labels[pictures],
            contents=self.contents[pictures],
        )

    def save(self, folder: Path) -> None:
        _Cover(classes=self.classes, size=self.size, contents=self.contents.tolist()).write(
            folder / "album.json"
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        cover, none = _Cover.read(folder / "album.json"), np.empty(0, np.int64)
        return cls(
            cover.classes,
            np.empty((0, cover.size, cover.size, 3), np.uint8),
            none,
            none,
            np.array(cover.contents),
        )
