"""Splits a dataset and encodes it as arrays, without the rows that validation has left out."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from bakeoff.components.params import Params
from bakeoff.components.tasks.results import Passed

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    outputs = dataset.outputs
    left_out = Passed.read(outputs.validation).left_out if outputs.validation.exists() else {}
    with _without(left_out, outputs.tables) as tables:
        features = dataset.task.features.Features.build(tables, dataset.settings)
        features.save(outputs.features)
    for label, fact in features.summary.items():
        log.info("%s: %s", label, fact)


@contextmanager
def _without(left_out: dict[str, list[int]], tables: Path) -> Iterator[Path]:
    if not left_out:
        yield tables
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = shutil.copytree(tables, Path(scratch, "tables"), copy_function=shutil.copyfile)
        for name, rows in left_out.items():
            file, vectors = copy / f"{name}.parquet", copy / f"{name}-vectors.npy"
            pd.read_parquet(file).drop(rows).to_parquet(file, index=False)
            if vectors.exists():
                np.save(vectors, np.delete(np.load(vectors), rows, axis=0))
        yield copy
