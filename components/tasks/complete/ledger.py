"""All that a completer learns from. Only the codebook travels with a saved model."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bakeoff.components.tasks.complete.codebook import HOLE, Codebook, Codes

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Ledger:
    book: Codebook
    codes: Codes  # [rows, fields] in order

    @cached_property
    def gaps(self) -> Mask:
        """[rows that have any, fields] the table's own gaps. An empty column is no pattern."""
        holes = self.codes == HOLE
        holes &= ~holes.all(axis=0)
        return np.asarray(holes[holes.any(axis=1)])

    def counts(self, field: int) -> NDArray[np.float32]:
        codes, size = self.codes[:, field], self.book.fields[field].size
        return np.bincount(codes[codes != HOLE], minlength=size)[:size].astype(np.float32)

    def save(self, folder: Path) -> None:
        self.book.write(folder / "codebook.json")

    @classmethod
    def load(cls, folder: Path) -> Self:
        book = Codebook.read(folder / "codebook.json")
        return cls(book, np.empty((0, len(book.fields)), np.int64))
