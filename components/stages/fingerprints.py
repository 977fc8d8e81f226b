"""Small files that stand in for what DVC cannot depend on: our installed code, and the sources."""

import logging
import os

from bakeoff.components import digests, imports
from bakeoff.components.errors import UserError
from bakeoff.components.params import Dataset, Entry
from bakeoff.components.project import FROZEN, Project
from bakeoff.components.records import Record
from bakeoff.components.sources.schema import Table
from bakeoff.components.sources.snapshot import source_version

log = logging.getLogger(__name__)
SNAPSHOT_FILE = "sources.json"
# The parts of a task that each stage runs. A model's own code is added to its train stage, and
# reaches the later ones in its recipe.
TASK_PARTS = {
    "fetch": [],
    "ingest": ["schema"],
    "validate": ["schema"],
    "features": ["features"],
    "train": ["features", "metrics"],
    "evaluate": ["features", "metrics", "insights"],
    "refit": ["features"],
}


class Fingerprint(Record):
    code: str
    sources: dict[str, str] = {}


class Snapshot(Record):
    """Lies among a dataset's snapshots, and says which versions of its sources they are."""

    sources: dict[str, str]


def of_stage(stage: str, dataset: Dataset, project: Project) -> Fingerprint:
    outside = {"fetch": source_versions, "ingest": encoder_versions}.get(stage)
    sources = outside(dataset, project) if outside else {}
    # A copy is the same whichever code makes it, and an upgrade must not need the sources again.
    code = "" if stage == "fetch" else _stage_code(stage, dataset)
    return Fingerprint(code=code, sources=sources)


def of_model(entry: Entry, project: Project) -> Fingerprint:
    code = digests.of_text(_stage_code("train", entry.dataset), entry.kind.code_version())
    backbone = entry.raw_settings.get("backbone")
    sources = {"backbone": _pretrained_version(str(backbone), project)} if backbone else {}
    return Fingerprint(code=code, sources=sources)


def source_key(table: Table) -> str:
    return f"{table.name}-{digests.of_text(table.source)}"


def source_versions(dataset: Dataset, project: Project) -> dict[str, str]:
    """A source that cannot be read is left out. Its own fetch then fails, and no other dataset.

    But in a clone that has never had the source, a snapshot that was pulled stands in for it.
    """
    record, versions = dataset.outputs.raw / SNAPSHOT_FILE, {}
    pulled = Snapshot.read(record).sources if record.exists() else {}
    for table in dataset.settings.tables():
        key = source_key(table)
        ever_seen = project.local(f"seen-{key}")
        if key in pulled and os.environ.get(FROZEN):
            versions[key] = pulled[key]
            continue
        try:
            versions[key] = source_version(table, project.root)
            ever_seen.touch()
        except UserError:
            if key in pulled and not ever_seen.exists():
                log.warning("%s is not here, so its snapshot is used", table.source)
                versions[key] = pulled[key]
    return versions


def encoder_versions(dataset: Dataset, project: Project) -> dict[str, str]:
    encoded = (table for table in dataset.settings.tables() if table.encoder)
    return {table.name: _pretrained_version(str(table.encoder), project) for table in encoded}


def _pretrained_version(name: str, project: Project) -> str:
    """A pretrained model in a folder is known by its files, and any other by its name."""
    folder = project.root / name
    return digests.of_folder(folder) if folder.is_dir() else name


def _stage_code(stage: str, dataset: Dataset) -> str:
    parts = map(dataset.task.module_name, TASK_PARTS[stage])
    return imports.code_version([f"{__package__}.{stage}", *parts])
