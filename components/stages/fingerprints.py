"""Small files that stand in for what DVC cannot depend on: our installed code, and the sources."""

from bakeoff.components import digests, imports
from bakeoff.components.errors import UserError
from bakeoff.components.params import Dataset, Entry
from bakeoff.components.project import Project
from bakeoff.components.records import Record
from bakeoff.components.sources.snapshot import source_version

# The parts of a task that each stage runs. A model's own code is added to its train stage, and
# reaches the later ones in its recipe.
TASK_PARTS = {
    "fetch": ["schema"],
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


def of_stage(stage: str, dataset: Dataset, project: Project) -> Fingerprint:
    outside = {"fetch": source_versions, "ingest": encoder_versions}.get(stage)
    sources = outside(dataset, project) if outside else {}
    return Fingerprint(code=_stage_code(stage, dataset), sources=sources)


def of_model(entry: Entry, project: Project) -> Fingerprint:
    code = digests.of_text(_stage_code("train", entry.dataset), entry.kind.code_version())
    backbone = entry.raw_settings.get("backbone")
    sources = {"backbone": _pretrained_version(str(backbone), project)} if backbone else {}
    return Fingerprint(code=code, sources=sources)


def source_versions(dataset: Dataset, project: Project) -> dict[str, str]:
    """A source that cannot be read is left out. Its own fetch then fails, and no other dataset."""
    versions = {}
    for table in dataset.settings.tables():
        try:
            versions[table.name] = source_version(table, project)
        except UserError:
            continue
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
