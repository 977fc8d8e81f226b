"""All that a profiler learns from: a corpus, and the types of some of its users."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from bakeoff.components.records import Record
from bakeoff.components.tasks.recommend.corpus import Corpus
from bakeoff.components.tasks.recommend.histories import Histories, Ints

UNKNOWN = -1


class Types(Record):
    names: list[str]
    given: bool  # by a column; otherwise they are worked out from the visits


@dataclass(frozen=True)
class Panel:
    corpus: Corpus
    types: Types
    labels: Ints  # [users] positions among the types, or UNKNOWN
    shown: Ints  # [users] how many of their events may be read beside the label

    def cases(self, users: Ints | None = None) -> tuple[Histories, Ints]:
        """What may be seen of some users, and their labels. By default, of all who have one."""
        users = np.flatnonzero(self.labels != UNKNOWN) if users is None else users
        return self.corpus.histories.take(users, stop=self.shown[users]), self.labels[users]

    def save(self, folder: Path) -> None:
        self.corpus.save(folder)
        self.types.write(folder / "user_types.json")
        save_file({"labels": self.labels, "shown": self.shown}, folder / "labels.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        types = Types.read(folder / "user_types.json")
        return cls(Corpus.load(folder), types, **load_file(folder / "labels.safetensors"))
