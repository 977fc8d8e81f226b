"""Runs a table's pretrained encoder, once for each distinct text or picture, ever."""

import logging
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL.Image import Image
from safetensors.numpy import load_file, save_file

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.project import Project
from bakeoff.components.sources.images import as_rgb
from bakeoff.components.sources.schema import FILE, Pictures, Table

log = logging.getLogger(__name__)
BATCH = 32
BATCHES_A_FILE = 16
Vectors = dict[str, NDArray[np.float32]]


def encode(
    project: Project, table: Table, version: str, rows: pd.DataFrame, snapshot: Path
) -> NDArray[np.float32]:
    """[rows, features], and zeros where there is nothing to read. `version` is the encoder's."""
    if not isinstance(table, Pictures):
        prose = rows[[column.name for column in table.columns if column.type == "prose"]]
        texts = [". ".join(row.dropna()) for _, row in prose.iterrows()]
        keys = [text and digests.of_text(text) for text in texts]
        return _vectors(project, table, version, keys, texts.__getitem__)
    with zipfile.ZipFile(snapshot) as archive:
        files, readable = list(rows[FILE]), rows[table.columns[0].unreadable].isna()
        keys = [
            digests.of_bytes(archive.read(file)) if good else ""
            for file, good in zip(files, readable, strict=True)
        ]
        return _vectors(project, table, version, keys, lambda row: as_rgb(archive.read(files[row])))


def _vectors(
    project: Project,
    table: Table,
    version: str,
    keys: Sequence[str],
    content: Callable[[int], str | Image],
) -> NDArray[np.float32]:
    assert table.encoder
    folder = project.root / table.encoder
    name = str(folder) if folder.is_dir() else table.encoder
    cache = project.local("vectors") / digests.of_text(version, type(table).__name__)
    cache.mkdir(parents=True, exist_ok=True)
    known = {
        key: vector
        for file in cache.glob("*.safetensors")
        for key, vector in load_file(file).items()
    }
    if missing := {key: row for row, key in enumerate(keys) if key and key not in known}:
        known |= _compute(name, isinstance(table, Pictures), missing, content, cache)
    if not any(keys):
        raise UserError(f"{table.source} has nothing for its encoder to read")
    blank = np.zeros_like(next(iter(known.values())))
    return np.stack([known.get(key, blank) for key in keys])


def _compute(
    name: str,
    pictures: bool,
    rows: Mapping[str, int],
    content: Callable[[int], str | Image],
    cache: Path,
) -> Vectors:
    """Saves as it goes, so that an interrupted run resumes."""
    from bakeoff.components.nn.pretrained import Encoder  # imports torch

    encoder, keys = Encoder(name, pictures), list(rows)
    computed: Vectors = {}
    for start in range(0, len(keys), BATCH * BATCHES_A_FILE):
        chunk = keys[start : start + BATCH * BATCHES_A_FILE]
        fresh: Vectors = {}
        for first in range(0, len(chunk), BATCH):
            batch = chunk[first : first + BATCH]
            fresh |= dict(zip(batch, encoder([content(rows[key]) for key in batch]), strict=True))
        draft = cache / f"{chunk[0]}.draft"
        save_file(fresh, draft)
        draft.replace(draft.with_suffix(".safetensors"))
        computed |= fresh
        log.info("%s: encoded %s of %s", name, f"{len(computed):,}", f"{len(keys):,}")
    return computed
