"""Fits one entry of params.yaml on the training rows, once for each of its seeds."""

import logging
from pathlib import Path
from typing import Any

from bakeoff.components.errors import UserError
from bakeoff.components.nn.progress import Trial
from bakeoff.components.params import Entry, Params
from bakeoff.components.stages.fingerprints import of_model
from bakeoff.components.stages.meter import metered
from bakeoff.components.stages.resuming import checkpoint
from bakeoff.components.tasks.blend import Blend
from bakeoff.components.tasks.model import CALIBRATION, Model
from bakeoff.components.tasks.results import TRAINING_FILE, Fit, Recipe, Training
from bakeoff.components.tasks.saved import load_weights, save_weights
from bakeoff.components.tasks.task import Features, Task

log = logging.getLogger(__name__)
JUDGES = 5000  # the most validation units, such as users, that are scored after each epoch


def run(params: Params, name: str) -> None:
    entry = params.entries[name]
    outputs, settings = entry.dataset.outputs, entry.settings()
    features = entry.dataset.task.features.Features.load(outputs.features)
    folder = outputs.models / name
    folder.mkdir(parents=True, exist_ok=True)
    unfitted = entry.kind.model_class(settings, features.training)
    fits, declined = [], too_large(unfitted)
    if declined:
        log.warning("not trained: %s", declined)
    elif not isinstance(unfitted, Blend):  # evaluation makes a blend, from the other models
        fits = [_fit(params, entry, features, seed, folder) for seed in settings.seeds]
    recipe = Recipe(
        name=name,
        kind=entry.kind.name,
        settings=settings.model_dump(mode="json"),
        code_version=entry.kind.code_version(),
        epochs=fits[0].epochs if fits else None,
        calibration=fits[0].calibration if fits else [],
    )
    training = Training(recipe=recipe, given=entry.raw_settings, fits=fits, declined=declined)
    training.write(folder / TRAINING_FILE)


def too_large(model: Model[Any, Any]) -> str | None:
    """Why the model should not start. The limit is a setting, so that the verdict can be cached."""
    needed, limit = model.bytes_needed() / 1e9, model.settings.max_memory_gb
    if needed > limit:
        return f"this data needs about {needed:.2g} GB, and its max_memory_gb is {limit:g}"
    return None


def judged_trial(task: Task, model: Model[Any, Any], features: Features, seed: int) -> Trial:
    def judge() -> float:
        scores = task.metrics.score(model, features, "validation", JUDGES)
        return scores.overall()[features.metric.name]

    return Trial(seed, judge, features.metric.sign)


def _fit(params: Params, entry: Entry, features: Features, seed: int, folder: Path) -> Fit:
    model = entry.kind.model_class(entry.settings(), features.training)
    trial = judged_trial(entry.dataset.task, model, features, seed)
    inputs = (
        model.settings.model_dump_json(),
        str(seed),
        of_model(entry, params.project).model_dump_json(),
    )
    resumable = checkpoint(params.project, entry.dataset, entry.name, *inputs)
    with resumable as trial.checkpoint, metered() as usage:
        model.fit(trial)
        model.calibrate(features)
    fit = Fit(
        seed=seed,
        epochs=trial.epochs,
        curve=trial.curve,
        seconds=usage.seconds,
        peak_memory_mb=usage.peak_memory_mb,
        device=trial.device,
        calibration=list(model.weights.get(CALIBRATION, [])),
    )
    save_weights(model, folder / fit.weights_file)
    del model, trial  # its weights may be large, and are about to be read again
    _try_reloaded(entry, features, folder / fit.weights_file)
    log.info("seed %d: fitted in %.1f s on %s", seed, fit.seconds, fit.device)
    return fit


def _try_reloaded(entry: Entry, features: Features, file: Path) -> None:
    """A model that cannot answer fails in its own stage, and not in that of all the models."""
    model = load_weights(entry.kind, entry.raw_settings, features.training, file)
    try:
        entry.dataset.task.metrics.score(model, features, "validation", most=2)
    except AttributeError as error:
        raise UserError(f"after a reload, {error}. Only `self.weights` is saved.") from error
