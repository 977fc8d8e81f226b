"""The features of a `complete` dataset: its records in order, split by time, with cells to hide."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.schema import ROW
from bakeoff.components.tasks.complete.codebook import HOLE, Codebook, Codes, in_order
from bakeoff.components.tasks.complete.ledger import ENDING_ROWS, Ledger, Mask, row_hashes
from bakeoff.components.tasks.complete.schema import TIME, Dataset
from bakeoff.components.tasks.task import SPLITS, Metric, Split

Data = Ledger
MIN_ROWS = 20
MOST_HELD_OUT = 50_000  # rows in each part
FEWEST_CELLS = 8000  # a short part is scored under several masks, to steady its figures


@dataclass(frozen=True)
class Exam:
    """Held-out records in order, and the masks that they are asked under."""

    rows: pd.DataFrame
    codes: Codes  # [rows, fields]
    values: list[list[str]]  # what each field's codes stand for
    masks: list[Mask]  # each like `codes`, and true only of cells that are known


@dataclass(frozen=True)
class Features:
    rows: pd.DataFrame  # typed, and in order
    settings: Dataset

    @classmethod
    def build(cls, tables: Path, settings: Dataset) -> Self:
        rows, source = pd.read_parquet(tables / "records.parquet"), settings.records.source
        names = [column.name for column in settings.records.table().columns]
        features = cls(rows[[ROW, *names]].iloc[in_order(rows)].reset_index(drop=True), settings)
        if len(rows) < MIN_ROWS:
            raise UserError(f"{source} has {len(rows)} records; it takes {MIN_ROWS} to learn from")
        filled = [field.fill and field.size > 0 for field in features.training.book.fields]
        for split in SPLITS:
            if not any(mask[:, filled].any() for mask in features.exam(split).masks):
                raise UserError(
                    f"{source}: none of the columns to fill has values both in the earliest "
                    f"records, which are trained on, and in the later {split} records"
                )
        return features

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.rows.to_parquet(folder / "rows.parquet")
        (folder / "settings.json").write_bytes(
            self.settings.model_dump_json(exclude={"note", "gate", "validation"}).encode()
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings = Dataset.model_validate_json((folder / "settings.json").read_bytes())
        return cls(pd.read_parquet(folder / "rows.parquet"), settings)

    @cached_property
    def training(self) -> Ledger:
        return self._ledger(self.rows[: self._parts["validation"].start])

    @cached_property
    def everything(self) -> Ledger:
        return self._ledger(self.rows)

    @property
    def metric(self) -> Metric:
        return Metric(name=self.settings.metric, sign=1)

    def exam(self, split: Split, most: int | None = None, share: float | None = None) -> Exam:
        """A `share` of the cells hidden at random; by default, the dataset's."""
        rows, codes, values = self._held_out[split]
        rows, codes = rows[:most], codes[:most]
        share = share or self.settings.hidden_percent / 100
        random = np.random.default_rng([self.settings.split.seed, SPLITS.index(split)])
        masks = random.random((self._repeats(codes), *codes.shape)) < share
        return Exam(rows, codes, values, list(masks & (codes != HOLE)))

    def exam_from(self, first: int, book: Codebook) -> Exam:
        """The records from `first` on, in any model's codes, with the same cells hidden."""
        codes, values = book.encode(rows := self.rows[first:])
        lots = np.random.default_rng(self.settings.split.seed).random(codes.shape)
        return Exam(
            rows, codes, values, [(lots < self.settings.hidden_percent / 100) & (codes != HOLE)]
        )

    def own_gaps_exam(self, split: Split) -> Exam | None:
        """Cells hidden as they go missing in the training records: often several together."""
        (rows, codes, values), gaps = self._held_out[split], self.training.gaps
        if not gaps[:, [field.fill for field in self.training.book.fields]].any():
            return None
        random = np.random.default_rng([self.settings.split.seed, SPLITS.index(split), 1])
        shape = self._repeats(codes), len(codes)
        share = max(len(gaps) / len(self.training.codes), self.settings.hidden_percent / 100)
        masks = gaps[random.integers(len(gaps), size=shape)] & (random.random((*shape, 1)) < share)
        return Exam(rows, codes, values, list(masks & (codes != HOLE)))

    @property
    def summary(self) -> dict[str, str]:
        whole = self.everything
        counts = {
            "Records": len(self.rows),
            "Training records": len(self.training.codes),
            **{f"{split.capitalize()} records": len(self._held_out[split][0]) for split in SPLITS},
            "Fields": len(whole.book.fields),
            "Records with gaps": len(whole.gaps),
        }
        summary = {label: f"{count:,}" for label, count in counts.items()}
        summary["Empty cells"] = f"{(whole.codes == HOLE).mean():.1%}"
        summary["Order"] = self.settings.records.time or "that of the file"
        if empty := [field.name for field in whole.book.fields if not field.size]:
            summary["Empty columns, which cannot be filled"] = ", ".join(empty)
        return summary

    @cached_property
    def _parts(self) -> dict[Split, slice]:
        total, split = len(self.rows), self.settings.split
        validation, test = (
            int(np.clip(total * percent // 100, 1, MOST_HELD_OUT))
            for percent in (split.validation_percent, split.test_percent)
        )
        start = max(total - test - validation, 1)
        return {"validation": slice(start, total - test), "test": slice(total - test, total)}

    @cached_property
    def _held_out(self) -> dict[Split, tuple[pd.DataFrame, Codes, list[list[str]]]]:
        parts = {split: self.rows[part] for split, part in self._parts.items()}
        return {split: (rows, *self.training.book.encode(rows)) for split, rows in parts.items()}

    def _ledger(self, rows: pd.DataFrame) -> Ledger:
        hours = TIME in rows and bool(self.rows[TIME].dt.hour.nunique() > 1)
        book = Codebook.fit(rows, self.settings.records, hours)
        return Ledger(book, book.encode(rows)[0], row_hashes(rows[-ENDING_ROWS:]).tolist())

    @staticmethod
    def _repeats(codes: Codes) -> int:
        return int(np.clip(FEWEST_CELLS // max(len(codes), 1), 1, 8))
