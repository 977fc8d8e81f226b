"""Turns the snapshots into typed Parquet tables. Columns that have no role are left behind."""

import logging

import numpy as np

from bakeoff.components.params import Params
from bakeoff.components.sources.gtfs import read_gtfs
from bakeoff.components.sources.images import decode_pictures
from bakeoff.components.sources.intake import Counts, take_in
from bakeoff.components.sources.schema import Pictures, Timetable
from bakeoff.components.sources.snapshot import snapshot_of
from bakeoff.components.stages.encoding import encode
from bakeoff.components.stages.fingerprints import Fingerprint

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    folder, figures = dataset.outputs.tables, dict[str, int]()
    folder.mkdir(parents=True, exist_ok=True)
    encoders = Fingerprint.read(params.project.fingerprint("ingest", name)).sources
    for table in dataset.settings.tables():
        snapshot = snapshot_of(table, dataset.outputs.raw)
        if isinstance(table, Pictures):
            rows = decode_pictures(snapshot, table, folder / f"{table.name}.npy")
        elif isinstance(table, Timetable):
            rows = read_gtfs(next(snapshot.iterdir()), table.source)
        else:
            rows, counts = take_in(sorted(snapshot.iterdir()), table)
            title = table.name.capitalize()
            figures |= {f"{title}: {what}": count for what, count in counts.items() if count}
        rows.to_parquet(folder / f"{table.name}.parquet", index=False)
        if table.encoder:
            vectors = encode(params.project, table, encoders[table.name], rows, snapshot)
            np.save(folder / f"{table.name}-vectors.npy", vectors)
        log.info("%s: %s rows", table.name, f"{len(rows):,}")
    Counts(figures=figures).write(dataset.outputs.intake)
