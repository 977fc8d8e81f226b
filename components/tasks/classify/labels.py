"""Finds each picture's class, from its folder or from a table, and any part that it is filed in."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from bakeoff.components.errors import UserError
from bakeoff.components.sources.schema import ROW
from bakeoff.components.tasks.classes import TEST, TRAINING, VALIDATION

PART_FOLDERS = {
    **dict.fromkeys(["train", "training"], TRAINING),
    **dict.fromkeys(["val", "valid", "validation", "dev"], VALIDATION),
    **dict.fromkeys(["test", "testing"], TEST),
}
MOST_PARTS = 4
AMBIGUOUS = -1


def filed(files: Sequence[str]) -> pd.DataFrame:
    """A row for each file: the `part` that its folders give it, and the `label`, if any."""
    folders = [unicodedata.normalize("NFC", file).split("/")[:-1] for file in files]
    while all(folders) and len({each[0] for each in folders}) == 1:  # a folder around all the rest
        folders = [each[1:] for each in folders]
    # A class may be called `test`. It is a part only beside a `train` that has folders of its own.
    tops = {each[0] for each in folders if each}
    parts = {top: _part(top, loosely=len(tops) <= MOST_PARTS) for top in tops}
    nested = any(parts[each[0]] == TRAINING for each in folders if each[1:])
    if TRAINING not in parts.values() or not (nested or None not in parts.values()):
        return pd.DataFrame({"label": [each[0] if each else None for each in folders], "part": 0})
    # An archive that is unpacked into a folder of its own name gives train/train/cat.
    inner = [[name for name in each if name != each[0]] for each in folders]
    found = [parts[each[0]] if each else None for each in folders]
    labels = [
        each[0] if each and part is not None else None
        for each, part in zip(inner, found, strict=True)
    ]
    return pd.DataFrame({"label": labels, "part": [part or TRAINING for part in found]})


def _part(folder: str, loosely: bool) -> int | None:
    """`loosely`, `seg_train` and `test set` are parts too."""
    words = re.findall(r"[a-z]+", folder.casefold()) if loosely else [folder.casefold()]
    return next((PART_FOLDERS[word] for word in words if word in PART_FOLDERS), None)


def listed(files: Sequence[str], table: pd.DataFrame, source: str) -> "pd.Series[str]":
    """[files] the label that `table` gives each, if any."""
    table = table.dropna(subset="label")
    found = table.assign(file=pd.array(_matches(files, table["path"]), "Int64"))
    for faulty, fault in [
        (found["file"].isna(), "no picture has the path"),
        (
            found["file"] == AMBIGUOUS,
            "point `images` at one folder, as several pictures have the path",
        ),
        (found.groupby("file")["label"].transform("nunique") > 1, "two labels are given to"),
    ]:
        if faulty.any():
            row = found[faulty].iloc[0]
            others = f" ({faulty.sum():,} rows are like this)" if faulty.sum() > 1 else ""
            raise UserError(f"{source}, row {row[ROW]}: {fault} '{row['path']}'{others}")
    labels = found.drop_duplicates("file").astype({"file": int}).set_index("file")["label"]
    return labels.reindex(range(len(files)))


def _matches(files: Sequence[str], paths: "pd.Series[str]") -> list[int | None]:
    """Which file each path names. It may lack the first folders or the suffix, or have more."""
    whole, endings = {}, dict[str, int]()
    for number, file in enumerate(map(_plain, files)):
        whole[file] = number
        for spelling in {file, str(PurePosixPath(file).with_suffix(""))}:
            for ending in _endings(spelling):
                endings[ending] = AMBIGUOUS if ending in endings else number

    def match(path: str) -> int | None:
        longer = (whole[ending] for ending in _endings(path) if ending in whole)
        return whole.get(path, endings.get(path, next(longer, None)))

    return [match(_plain(path)) for path in paths]


def _plain(path: str) -> str:
    """A table that was typed on Windows has backslashes, and suffixes in any letter case."""
    posix = PurePosixPath(unicodedata.normalize("NFC", path).replace("\\", "/"))
    return str(posix.with_suffix(posix.suffix.lower()) if posix.name else posix)


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]
