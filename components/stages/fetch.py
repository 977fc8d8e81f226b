"""Snapshots a dataset's sources, so that DVC versions them and no later stage sees them change."""

import logging

from bakeoff.components.errors import PassingError
from bakeoff.components.params import Params
from bakeoff.components.sources.snapshot import source_version, take_snapshot
from bakeoff.components.stages.fingerprints import SNAPSHOT_FILE, Fingerprint, Snapshot, source_key

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset, project = params.dataset(name), params.project
    expected = Fingerprint.read(project.fingerprint("fetch", name)).sources
    dataset.outputs.raw.mkdir(parents=True, exist_ok=True)
    for table in dataset.settings.tables():
        if source_key(table) in expected:
            take_snapshot(table, project.root, dataset.outputs.raw, project.local("tmdb"))
        # DVC would file the snapshot under the fingerprint of other contents.
        if source_version(table, project.root) != expected.get(source_key(table)):
            raise PassingError(f"{table.source} is not as it was when the run began. Run again.")
        log.info("%s: %s", table.name, table.source)
    Snapshot(sources=expected).write(dataset.outputs.raw / SNAPSHOT_FILE)
