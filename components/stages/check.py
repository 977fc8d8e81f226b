"""Runs first, every time: checks the settings, and fingerprints the code and the sources."""

import shutil

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.params import Params
from bakeoff.components.sources.snapshot import source_path
from bakeoff.components.stages import fingerprints
from bakeoff.components.tasks.results import TRAINING_FILE


def run(params: Params) -> None:
    project = params.project
    check_settings(params)
    for name, entry in params.entries.items():
        fingerprints.of_model(entry).write(project.fingerprint("train", name))
    for name, dataset in params.datasets.items():
        for stage in fingerprints.TASK_PARTS.keys() - {"train"}:
            fingerprints.of_stage(stage, dataset, project).write(project.fingerprint(stage, name))
    _remove_dropped_entries(params)


def check_settings(params: Params) -> None:
    project = params.project
    for dataset in params.datasets.values():
        for table in dataset.settings.tables():
            path = source_path(table, project.root).resolve()
            if path.is_relative_to(project.generated.resolve()):
                raise UserError(
                    f"{table.source} is in data/bakeoff, which the stages overwrite. Move it out."
                )
    # Checking a model's settings imports it, and torch with it: not worth doing twice.
    versions = (entry.kind.code_version() for entry in params.entries.values())
    stamp, checked = digests.of_text(digests.of_file(project.params_file), *versions), "checked"
    if not project.local(checked).exists() or project.local(checked).read_text() != stamp:
        for entry in params.entries.values():
            entry.settings()
        project.local(checked).write_text(stamp)


def _remove_dropped_entries(params: Params) -> None:
    """DVC leaves the outputs of an entry that has gone from params.yaml. Its cache keeps them."""
    generated = params.project.generated
    for record in list(generated.glob(f"*/models/*/{TRAINING_FILE}")):
        folder = record.parent
        entry = params.entries.get(folder.name)
        if not entry or entry.dataset.outputs.models != folder.parent:
            shutil.rmtree(folder)
    for folder in generated.iterdir():
        outputs = params.project.outputs(folder.name)
        if folder.name not in params.datasets and outputs.validation.exists():
            shutil.rmtree(folder)
