"""All that a completer learns from. No record travels with a saved model."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bakeoff.components.sources.schema import ROW
from bakeoff.components.tasks.complete.codebook import HOLE, Codebook, Codes

Mask = NDArray[np.bool_]
ENDING_ROWS = 12


def row_hashes(rows: pd.DataFrame) -> NDArray[np.uint64]:
    return np.asarray(pd.util.hash_pandas_object(rows.drop(columns=ROW), index=False), np.uint64)


@dataclass(frozen=True)
class Ledger:
    book: Codebook
    codes: Codes  # [rows, fields] in order
    ending: list[int]  # the hashes of its last few rows, by which a later version is joined to it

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
        (folder / "ending.json").write_text(json.dumps(self.ending))

    @classmethod
    def load(cls, folder: Path) -> Self:
        book = Codebook.read(folder / "codebook.json")
        return cls(
            book,
            np.empty((0, len(book.fields)), np.int64),
            json.loads((folder / "ending.json").read_bytes()),
        )
