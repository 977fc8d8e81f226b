"""The features of a `classify` dataset: its decoded pictures, their classes, and the split."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.records import Record
from bakeoff.components.sources.schema import FILE
from bakeoff.components.tasks.classes import PARTS, TEST, TRAINING, VALIDATION, stratified
from bakeoff.components.tasks.classify.album import Album
from bakeoff.components.tasks.classify.labels import filed, listed
from bakeoff.components.tasks.classify.schema import Dataset
from bakeoff.components.tasks.dataset import Shares
from bakeoff.components.tasks.tally import Ints
from bakeoff.components.tasks.task import SPLITS, Metric, Split

Data = Album
MOST_HELD_OUT = 5000  # pictures in each part; more would tell little, and are better trained on


class Facts(Record):
    metric: str
    left_out: dict[str, int]


@dataclass(frozen=True)
class Features:
    everything: Album
    pictures: pd.DataFrame  # the `file`, `row`, `label` and `part` of each in the album
    facts: Facts
    pixels_file: Path

    @classmethod
    def build(cls, tables: Path, settings: Dataset) -> Self:
        files, source = pd.read_parquet(tables / "images.parquet"), settings.images.source
        pixels = np.load(tables / "images.npy", mmap_mode="r")
        names = list(files[FILE])
        found = filed(names).assign(file=names, row=files.index)
        if settings.labels:
            table = pd.read_parquet(tables / "labels.parquet")
            found["label"] = listed(names, table, settings.labels.source)
        readable = found[files[settings.images.table().columns[0].unreadable].isna()]
        labelled = readable.dropna(subset="label")
        labelled["content"] = [digests.of_bytes(pixels[row].tobytes()) for row in labelled["row"]]
        # One of each set of copies stays: the one in the latest part, as that is never trained on.
        agreed = labelled[labelled.groupby("content")["label"].transform("nunique") == 1]
        pictures = agreed.sort_values("part", kind="stable").drop_duplicates("content", keep="last")
        pictures = pictures.sort_values("content", ignore_index=True)  # so that names do not matter
        labels, classes = pd.factorize(pictures["label"], sort=True)
        if len(classes) < 2:
            raise UserError(
                f"{source} needs pictures of two or more classes, and has {len(classes)}. "
                "Put each class in a folder of its own, or give a table of labels."
            )
        parts = _split(labels, pictures["part"].to_numpy(np.int64), settings.split)
        for split in SPLITS:
            if np.count_nonzero(parts == PARTS[split]) < 2:
                raise UserError(f"{source} has too few pictures: give each class three or more")
        left_out = {
            "Broken pictures": len(found) - len(readable),
            "Pictures with no class": len(readable) - len(labelled),
            "Copies in two classes": len(labelled) - len(agreed),
            "Copies": len(agreed) - len(pictures),
        }
        album = Album(
            list(classes),
            pixels,
            pictures["row"].to_numpy(),
            labels,
            pictures["content"].to_numpy(str),
        )
        pictures = pictures[["file", "row"]].assign(label=labels, part=parts)
        return cls(
            album, pictures, Facts(metric=settings.metric, left_out=left_out), tables / "images.npy"
        )

    def save(self, folder: Path) -> None:
        self.everything.save(folder)
        self.facts.write(folder / "facts.json")
        self.pictures.to_parquet(folder / "pictures.parquet")
        shutil.copyfile(self.pixels_file, folder / "pixels.npy")

    @classmethod
    def load(cls, folder: Path) -> Self:
        pictures, pixels_file = pd.read_parquet(folder / "pictures.parquet"), folder / "pixels.npy"
        album = replace(
            Album.load(folder),
            pixels=np.load(pixels_file, mmap_mode="r"),
            rows=pictures["row"].to_numpy(),
            labels=pictures["label"].to_numpy(),
        )
        return cls(album, pictures, Facts.read(folder / "facts.json"), pixels_file)

    @property
    def training(self) -> Album:
        return self.everything.take(np.flatnonzero(self.pictures["part"] == TRAINING))

    def held_out(self, split: Split, most: int | None = None) -> Album:
        """Pictures are in the order of their hashes, so the first few are a fair sample."""
        return self.everything.take(np.flatnonzero(self.pictures["part"] == PARTS[split])[:most])

    @property
    def metric(self) -> Metric:
        return Metric(name=self.facts.metric, sign=1)

    @property
    def summary(self) -> dict[str, str]:
        album, sizes = self.everything, np.bincount(self.everything.labels)
        counts = {
            "Pictures": len(album),
            "Classes": len(album.classes),
            "Training pictures": len(self.training),
            **{f"{split.capitalize()} pictures": len(self.held_out(split)) for split in SPLITS},
            **{f"{what} left out": count for what, count in self.facts.left_out.items() if count},
        }
        return {label: f"{count:,}" for label, count in counts.items()} | {
            "Pictures a class": f"{sizes.min():,} to {sizes.max():,}",
            "Size": f"{album.size} by {album.size}",
        }


def _split(labels: Ints, parts: Ints, split: Shares) -> Ints:
    """A part that has a folder of its own is kept as it is. The others are drawn by class."""
    free, parts = parts == TRAINING, parts.copy()
    validation, test = (
        0 if (parts == part).any() else min(percent / 100, MOST_HELD_OUT / max(free.sum(), 1))
        for part, percent in [(VALIDATION, split.validation_percent), (TEST, split.test_percent)]
    )
    parts[free] = stratified(labels[free], validation, test, split.seed)
    if not (parts == TRAINING).any():
        raise UserError("no labelled picture is left to train on")
    return parts
