"""Turns the snapshots into typed Parquet tables. Columns that have no role are left behind."""

import logging

import numpy as np

from bakeoff.components.params import Params
from bakeoff.components.sources.columns import typed
from bakeoff.components.sources.gtfs import read_gtfs
from bakeoff.components.sources.images import decode_pictures
from bakeoff.components.sources.reader import read_table
from bakeoff.components.sources.schema import Pictures, Timetable
from bakeoff.components.sources.snapshot import snapshot_file
from bakeoff.components.stages.encoding import encode
from bakeoff.components.stages.fingerprints import Fingerprint

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    folder = dataset.outputs.tables
    folder.mkdir(parents=True, exist_ok=True)
    encoders = Fingerprint.read(params.project.fingerprint("ingest", name)).sources
    for table in dataset.settings.tables():
        snapshot = snapshot_file(table, dataset.outputs.raw)
        if isinstance(table, Pictures):
            rows = decode_pictures(snapshot, table, folder / f"{table.name}.npy")
        elif isinstance(table, Timetable):
            rows = read_gtfs(snapshot, table.source)
        else:
            rows = typed(read_table(snapshot, table.source), table)
        rows.to_parquet(folder / f"{table.name}.parquet", index=False)
        if table.encoder:
            vectors = encode(params.project, table, encoders[table.name], rows, snapshot)
            np.save(folder / f"{table.name}-vectors.npy", vectors)
        log.info("%s: %s rows", table.name, f"{len(rows):,}")
