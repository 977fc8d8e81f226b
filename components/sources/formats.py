"""Which files are tables, by their names."""

import os
from pathlib import PurePath

COMPRESSIONS = [".gz", ".bz2", ".xz", ".zip"]
RECBOLE = [".inter", ".item", ".user"]
MOVIELENS = [".dat", ".data", ".base", ".test"]
DELIMITED = [".csv", ".tsv", ".txt", *RECBOLE, *MOVIELENS]
SUFFIXES = [*DELIMITED, ".jsonl", ".ndjson", ".parquet", ".xlsx"]
STRAY = ".", "~$", "_", "readme", "license"  # `~$` is an open workbook's lock, and `_` a mark


def format_of(file: PurePath) -> str:
    """The suffix under any compression's. A bare `.zip` or `.gz` is taken for CSV."""
    if file.suffix.lower() not in COMPRESSIONS:
        return file.suffix.lower()
    inner = PurePath(file.stem).suffix.lower()
    return inner if inner in SUFFIXES else ".csv"


def is_table(file: PurePath) -> bool:
    return format_of(file) in SUFFIXES and not file.name.lower().startswith(STRAY)


def packed_name(file: str, among: list[str]) -> str:
    """Its path from the folder that they all share, as one name."""
    shared = os.path.commonpath([PurePath(each).parent for each in among])
    return "+".join(PurePath(file).relative_to(shared).parts)
