"""Runs first, every time: checks the settings, and fingerprints the code and the sources."""

import shutil

from bakeoff.components import digests
from bakeoff.components.errors import UserError, unknown
from bakeoff.components.params import Entry, Params
from bakeoff.components.sources.snapshot import source_path
from bakeoff.components.stages import fingerprints
from bakeoff.components.tasks.results import TRAINING_FILE


def run(params: Params) -> None:
    project = params.project
    check_settings(params)
    for name, entry in params.entries.items():
        fingerprints.of_model(entry, project).write(project.fingerprint("train", name))
    for name, dataset in params.datasets.items():
        for stage in fingerprints.TASK_PARTS.keys() - {"train"}:
            fingerprints.of_stage(stage, dataset, project).write(project.fingerprint(stage, name))
    _remove_dropped_entries(params)
    _reopen_registration(params)


def check_settings(params: Params) -> None:
    project = params.project
    for dataset in params.datasets.values():
        for table in dataset.settings.tables():
            path = source_path(table.source, project.root).resolve()
            if path.is_relative_to(project.generated.resolve()):
                raise UserError(
                    f"{table.source} is in data/bakeoff, which the stages overwrite. Move it out."
                )
    # Checking a model's settings imports it, and torch with it: not worth doing twice.
    versions = (entry.kind.code_version() for entry in params.entries.values())
    stamp = digests.of_text(digests.of_file(project.params_file), *versions)
    checked = project.local("checked")
    if not checked.exists() or checked.read_text() != stamp:
        for entry in params.entries.values():
            _check_entry(params, entry)
        checked.write_text(stamp)


def _check_entry(params: Params, entry: Entry) -> None:
    from bakeoff.components.tasks.blend import Blend, BlendSettings  # imports numpy

    settings = entry.settings()
    if getattr(settings, "workers", 1) > 1 and not params.cluster:
        raise UserError(f"params.yaml, models.{entry.name}.workers: several need a `cluster`")
    if isinstance(settings, BlendSettings):
        rivals = params.entries_of(entry.dataset)
        names = [each.name for each in rivals if not issubclass(each.kind.model_class, Blend)]
        for name in set(settings.of or ()) - set(names):
            raise UserError(f"params.yaml, models.{entry.name}.of: {unknown('model', name, names)}")


def _reopen_registration(params: Params) -> None:
    """DVC cannot see into MLflow. Asking it here, once for all datasets, saves a process each."""
    if marked := [each for each in params.datasets.values() if each.outputs.registered.exists()]:
        from bakeoff.components.stages.register import still_due  # imports MLflow

        for dataset in still_due(params.project, marked):
            dataset.outputs.registered.unlink()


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
