"""Fits the winner again on all the data, for as many epochs as its held-out twin found best."""

import logging
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.nn.progress import Trial
from bakeoff.components.params import Dataset, Entry, Params
from bakeoff.components.stages.resuming import checkpoint
from bakeoff.components.tasks.blend import Blend
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.model import CALIBRATION, Model
from bakeoff.components.tasks.results import Evaluation, Recipe
from bakeoff.components.tasks.saved import save_model

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    _refit(params, dataset, Recipe.read(dataset.outputs.winner), dataset.outputs.refit)


def refitted(params: Params, entry: Entry) -> Path:
    """The folder of any entry's model on all the data, fitted on first use and then cached."""
    outputs = entry.dataset.outputs
    evaluation = Evaluation.read(outputs.evaluation) if outputs.evaluation.exists() else None
    if evaluation and entry.name in evaluation.declined:
        raise UserError(f"{entry.name} was not trained: {evaluation.declined[entry.name]}")
    recipes = (
        {each.name: each.training.recipe for each in evaluation.standings} if evaluation else {}
    )
    if not (recipe := recipes.get(entry.name)):
        raise UserError(f"{entry.name} has not been trained yet. Run `bakeoff run`.")
    now = entry.kind.name, entry.settings().model_dump(mode="json"), entry.kind.code_version()
    if now != (recipe.kind, recipe.settings, recipe.code_version):
        raise UserError(f"{entry.name} has changed since it was trained. Run `bakeoff run`.")
    version = digests.of_text(recipe.model_dump_json(), digests.of_folder(outputs.features))
    folder = params.project.local("refits") / f"{entry.name}-{version}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            # Stages run in the project's root, and paths in a model's settings start there.
            with TemporaryDirectory(dir=folder.parent) as scratch, chdir(params.project.root):
                _refit(params, entry.dataset, recipe, Path(scratch, "model"))
                Path(scratch, "model").rename(folder)
    return folder


def _refit(params: Params, dataset: Dataset, recipe: Recipe, folder: Path) -> None:
    data = dataset.task.features.Features.load(dataset.outputs.features).everything

    def kind_of(recipe: Recipe) -> Kind:
        return Kind.find(dataset.task, recipe.kind, params.project.root)

    def fitted(recipe: Recipe) -> Model[Any, Any]:
        model_class = kind_of(recipe).model_class
        settings: Any = model_class.Settings.model_validate(recipe.settings)
        if issubclass(model_class, Blend):
            members = [fitted(member) for member in recipe.members]
            return model_class.mixed(settings, members, np.array(recipe.shares, np.float32))
        log.info("fitting %s on all the data", recipe.name)
        model = model_class(settings, data)
        with checkpoint(
            params.project, dataset, f"{recipe.name}.refit", recipe.model_dump_json()
        ) as file:
            model.fit(Trial(settings.seeds[0], epochs=recipe.epochs, checkpoint=file))
        if recipe.calibration:
            model.weights[CALIBRATION] = np.array(recipe.calibration)
        return model

    save_model(fitted(recipe), kind_of(recipe), folder, [kind_of(each) for each in recipe.members])
