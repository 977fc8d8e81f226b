"""Gathers a dataset's trained models for evaluation, and makes its blends from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.components.nn.progress import Trial
from bakeoff.components.params import Dataset, Entry, Params
from bakeoff.components.tasks.blend import Blend, BlendSettings, choose_shares
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.model import Model
from bakeoff.components.tasks.results import TRAINING_FILE, Fit, Recipe, Training
from bakeoff.components.tasks.saved import load_weights
from bakeoff.components.tasks.task import Features, Task


@dataclass(frozen=True)
class Contestant:
    training: Training
    twins: list[Model[Any, Any]]  # fitted on the training rows, one for each seed
    for_validation: list[Model[Any, Any]]  # the same, but a blend's are cross-fitted


def gather(
    entries: list[Entry], features: Features
) -> tuple[dict[str, Contestant], dict[str, str]]:
    """The contestants, blends last, and why each of the other entries is not one."""
    singles, blends, declined = {}, {}, {}
    for entry in sorted(entries, key=lambda each: (_is_blend(each), each.name)):
        folder = entry.dataset.outputs.models / entry.name
        if not (folder / TRAINING_FILE).exists():
            declined[entry.name] = "its training failed"
        elif (training := Training.read(folder / TRAINING_FILE)).declined:
            declined[entry.name] = training.declined
        elif not _is_blend(entry):
            settings, data = training.recipe.settings, features.training
            files = [folder / fit.weights_file for fit in training.fits]
            twins = [load_weights(entry.kind, settings, data, file) for file in files]
            singles[entry.name] = Contestant(training, twins, twins)
        elif blend := _blend(entry, training, singles, features):
            blends[entry.name] = blend
        else:
            declined[entry.name] = "a blend needs two or more other models"
    return singles | blends, declined


def naive_model(task: Task, features: Features) -> Model[Any, Any]:
    model_class = Kind(task, task.naive).model_class
    model = model_class(model_class.Settings(), features.training)
    model.fit(Trial())
    return model


def twin_of(
    params: Params, dataset: Dataset, recipe: Recipe, features: Features
) -> Model[Any, Any]:
    """The recipe's model as it was fitted on the training rows, with its first seed."""
    kind = Kind.find(dataset.task, recipe.kind, params.project.root)
    if issubclass(kind.model_class, Blend):
        members = [twin_of(params, dataset, member, features) for member in recipe.members]
        settings = BlendSettings.model_validate(recipe.settings)
        return kind.model_class.mixed(settings, members, np.array(recipe.shares, np.float32))
    folder = dataset.outputs.models / recipe.name
    file = folder / Training.read(folder / TRAINING_FILE).fits[0].weights_file
    return load_weights(kind, recipe.settings, features.training, file)


def _is_blend(entry: Entry) -> bool:
    return issubclass(entry.kind.model_class, Blend)


def _blend(
    entry: Entry, training: Training, singles: dict[str, Contestant], features: Features
) -> Contestant | None:
    """The blend's nth seed mixes each candidate's nth, starting over where that has fewer."""
    model_class: Any = entry.kind.model_class
    settings: BlendSettings = model_class.Settings.model_validate(training.recipe.settings)
    candidates = [each for name, each in singles.items() if name in (settings.of or singles)]
    if len(candidates) < 2:
        return None
    twins, cross_fitted, fits, recipes = [], [], [], []
    for number, seed in enumerate(settings.seeds):
        models = [each.twins[number % len(each.twins)] for each in candidates]
        tasting = model_class.tasting(models, features)
        shares, by_fold = choose_shares(tasting, len(models), settings.size)
        twins.append(model_class.mixed(settings, models, shares))
        cross_fitted.append(model_class.mixed(settings, models, by_fold))

        chosen = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        members = [candidates[place].training for place in chosen]
        fits.append(_together(seed, [each.fits[number % len(each.fits)] for each in members]))
        mix = {"members": [each.recipe for each in members], "shares": shares[chosen].tolist()}
        recipes.append(training.recipe.model_copy(update=mix))
    made = training.model_copy(update={"recipe": recipes[0], "fits": fits})
    return Contestant(made, twins, cross_fitted)


def _together(seed: int, fits: list[Fit]) -> Fit:
    """What a blend costs is what its members do."""
    return Fit(
        seed=seed,
        epochs=None,
        curve=[],
        seconds=sum(fit.seconds for fit in fits),
        peak_memory_mb=max(fit.peak_memory_mb for fit in fits),
        device=", ".join(sorted({fit.device for fit in fits})),
    )
