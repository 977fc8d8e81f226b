"""Fits the winner again on all the data, for as many epochs as its held-out twin found best."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.nn.progress import Trial
from bakeoff.components.params import Dataset, Entry, Params
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.results import TRAINING_FILE, Recipe, Training
from bakeoff.components.tasks.saved import save_model

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    _refit(params, dataset, Recipe.read(dataset.outputs.winner), dataset.outputs.refit)


def refitted(params: Params, entry: Entry) -> Path:
    """The folder of any entry's model on all the data, fitted on first use and then cached."""
    outputs = entry.dataset.outputs
    record = outputs.models / entry.name / TRAINING_FILE
    if not record.exists():
        raise UserError(f"{entry.name} has not been trained yet. Run `bakeoff run`.")
    recipe = Training.read(record).recipe
    now = entry.kind.name, entry.settings().model_dump(mode="json"), entry.kind.code_version()
    if now != (recipe.kind, recipe.settings, recipe.code_version):
        raise UserError(f"{entry.name} has changed since it was trained. Run `bakeoff run`.")
    version = digests.of_text(recipe.model_dump_json(), digests.of_folder(outputs.features))
    folder = params.project.local("refits") / f"{entry.name}-{version}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with TemporaryDirectory(dir=folder.parent) as scratch:
                _refit(params, entry.dataset, recipe, Path(scratch, "model"))
                Path(scratch, "model").rename(folder)
    return folder


def _refit(params: Params, dataset: Dataset, recipe: Recipe, folder: Path) -> None:
    log.info("fitting %s on all the data", recipe.name)
    features = dataset.task.features.Features.load(dataset.outputs.features)
    kind = Kind.find(dataset.task, recipe.kind, params.project.root)
    settings = kind.model_class.Settings.model_validate(recipe.settings)
    model = kind.model_class(settings, features.everything)
    model.fit(Trial(settings.seeds[0], epochs=recipe.epochs))
    save_model(model, kind, folder)
