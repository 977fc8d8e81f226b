"""Fits one entry of params.yaml on the training rows, once for each of its seeds."""

import logging
from pathlib import Path

from bakeoff.components.errors import TooLargeError
from bakeoff.components.nn.progress import Trial
from bakeoff.components.params import Entry, Params
from bakeoff.components.stages.meter import metered
from bakeoff.components.tasks.results import TRAINING_FILE, Fit, Recipe, Training
from bakeoff.components.tasks.saved import save_weights
from bakeoff.components.tasks.task import Features

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    entry = params.entries[name]
    outputs, settings = entry.dataset.outputs, entry.settings()
    features = entry.dataset.task.features.Features.load(outputs.features)
    folder = outputs.models / name
    folder.mkdir(parents=True, exist_ok=True)
    fits, declined = [], None
    try:
        fits = [_fit(entry, features, seed, folder) for seed in settings.seeds]
    except TooLargeError as error:
        declined = str(error)
        log.warning("not trained: %s", declined)
    recipe = Recipe(
        name=name,
        kind=entry.kind.name,
        settings=settings.model_dump(mode="json"),
        code_version=entry.kind.code_version(),
        epochs=fits[0].epochs if fits else None,
    )
    Training(recipe=recipe, fits=fits, declined=declined).write(folder / TRAINING_FILE)


def _fit(entry: Entry, features: Features, seed: int, folder: Path) -> Fit:
    model = entry.kind.model_class(entry.settings(), features.training)
    metrics = entry.dataset.task.metrics
    trial = Trial(
        seed, judge=lambda: metrics.score(model, features, "validation").overall()[features.metric]
    )
    with metered() as usage:
        model.fit(trial)
    fit = Fit(
        seed=seed,
        epochs=trial.epochs,
        curve=trial.curve,
        seconds=usage.seconds,
        peak_memory_mb=usage.peak_memory_mb,
        device=trial.device,
    )
    save_weights(model, folder / fit.weights_file)
    log.info("seed %d: fitted in %.1f s on %s", seed, fit.seconds, fit.device)
    return fit
