"""Snapshots a dataset's sources, so that DVC versions them and no later stage sees them change."""

import logging

from bakeoff.components.errors import UserError
from bakeoff.components.params import Params
from bakeoff.components.sources.snapshot import source_version, take_snapshot
from bakeoff.components.stages.fingerprints import Fingerprint

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset, project = params.dataset(name), params.project
    expected = Fingerprint.read(project.fingerprint("fetch", name)).sources
    dataset.outputs.raw.mkdir(parents=True, exist_ok=True)
    for table in dataset.settings.tables():
        if table.name in expected:
            take_snapshot(table, project, dataset.outputs.raw)
        # DVC would file the snapshot under the fingerprint of other contents.
        if source_version(table, project) != expected.get(table.name):
            raise UserError(f"{table.source} changed while it was being copied. Run again.")
        log.info("%s: %s", table.name, table.source)
