"""A sketch of one version of a dataset's tables, and how two versions differ. It holds no cell."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from bakeoff.components.sources.schema import Pictures, Table

MORE_EMPTY = 0.3  # the rise in a column's share of empty cells that is a collapse
FEWER_VALUES = 0.5  # and the share of its different values that must be left
FEWEST_VALUES = 10
WILD_DATES = 10  # a table is taken to end at its tenth latest time
NOTABLE = 0.01
MOST_LINES = 30


@dataclass(frozen=True)
class Sketch:
    """For a table, its rows. For a column, its empty cells, and each value's hash and count."""

    arrays: dict[str, NDArray[Any]]

    @classmethod
    def of(cls, tables: list[Table], frames: Mapping[str, pd.DataFrame]) -> Self:
        arrays = {}
        for table in tables:
            frame = frames[table.name]
            arrays[f"rows/{table.name}"] = np.array([len(frame)])
            for column in () if isinstance(table, Pictures) else table.columns:
                cells, name = frame[column.name], f"{table.name}, '{column.header}'"
                arrays[f"empty/{name}"] = np.array([cells.isna().mean()])
                if column.type == "number" and cells.count() > 1:
                    arrays[f"level/{name}"] = np.array([cells.mean(), cells.std()])
                elif column.type == "time" and cells.count():
                    arrays[f"latest/{name}"] = np.array([cells.nlargest(WILD_DATES).min().value])
                elif column.type in ("id", "text"):
                    counts = cells.value_counts().sort_index()
                    arrays[f"values/{name}"] = pd.util.hash_array(counts.index.to_numpy(object))
                    arrays[f"counts/{name}"] = counts.to_numpy(np.int64)
        return cls(arrays)

    def save(self, file: Path) -> None:
        save_file(self.arrays, file)

    @classmethod
    def load(cls, file: Path) -> Self:
        return cls(load_file(file))

    def since(self, old: Self, most_shrink: float) -> tuple[list[str], str | None]:
        """The changes worth telling, and the first that is a collapse."""
        changes: list[tuple[str, bool]] = []
        for key in sorted(self.arrays.keys() & old.arrays.keys(), key=lambda key: key[0] != "r"):
            kind, _, name = key.partition("/")
            before, now = old.arrays[key], self.arrays[key]
            if kind == "rows" and before != now:
                told = f"{name}: {now[0]:,} rows, from {before[0]:,}"
                changes.append((told, now[0] < (1 - most_shrink) * before[0]))
            elif kind == "empty" and abs(now - before) >= NOTABLE:
                told = f"{name}: {now[0]:.0%} empty, from {before[0]:.0%}"
                changes.append((told, now[0] - before[0] > MORE_EMPTY))
            elif kind == "level" and (moved := abs(now[0] - before[0])) > NOTABLE * before[1]:
                changes.append(
                    (f"{name}: a mean of {now[0]:.4g}, from {before[0]:.4g}", moved > before[1] > 0)
                )
            elif kind == "latest" and now < before:
                ends = (f"{pd.Timestamp(each[0]):%Y-%m-%d %H:%M}" for each in (now, before))
                changes.append((f"{name}: it ends earlier, near {' and not '.join(ends)}", True))
            elif kind == "values":
                changes += self._shift(old, name)
        collapse = next((told for told, collapsed in changes if collapsed), None)
        return [told for told, _ in changes][:MOST_LINES], collapse

    def _shift(self, old: Self, name: str) -> list[tuple[str, bool]]:
        before, now = (
            pd.Series(each.arrays[f"counts/{name}"], each.arrays[f"values/{name}"])
            for each in (old, self)
        )
        new, gone = len(now.index.difference(before.index)), len(before.index.difference(now.index))
        moved = (now / now.sum()).sub(before / before.sum(), fill_value=0).abs().sum() / 2
        told = (
            f"{name}: {new:,} new values, {gone:,} gone, and {moved:.0%} of the rows' share moved"
        )
        collapsed = len(before) >= FEWEST_VALUES and len(now) < FEWER_VALUES * len(before)
        return [(told, collapsed)] if new or gone or moved >= NOTABLE else []
