"""One MLflow run for each trained model, under the same metric names for all."""

import logging
import time
from collections.abc import Mapping

from mlflow import MlflowClient
from mlflow.entities import Metric, Param

from bakeoff.components import digests
from bakeoff.components.tasks.results import Evaluation, Fit, Standing
from bakeoff.components.tracking.store import Store

log = logging.getLogger(__name__)
KEY_TAG = "bakeoff.key"


def log_runs(store: Store, evaluation: Evaluation) -> dict[str, str]:
    """Log the models that the store does not have yet. Return every model's run id."""
    client, experiment = store.client, store.experiment_id(evaluation.dataset)
    run_ids = {}
    unfinished = "attributes.status = 'RUNNING' and tags.code_version LIKE '%'"
    for run in client.search_runs([experiment], unfinished):  # ours, and left open by a crash
        client.set_terminated(run.info.run_id, "KILLED")
    for standing in evaluation.standings:
        if found := _find_run(client, experiment, key := _key(evaluation, standing)):
            run_ids[standing.name] = found
            continue
        recipe = standing.training.recipe
        tags = {
            "data_version": evaluation.data_version,
            "code_version": recipe.all_code,
            "device": standing.training.fits[0].device,
        }
        if evaluation.note:
            tags["mlflow.note.content"] = evaluation.note
        started = _now() - int(1000 * standing.fit_seconds)  # so that the UI shows the fit's length
        run = client.create_run(experiment, started, tags | {KEY_TAG: key}, standing.name)
        run_ids[standing.name] = run.info.run_id
        _log_standing(client, run.info.run_id, standing, evaluation.metric)
        if len(standing.training.fits) > 1:
            nested = tags | {"mlflow.parentRunId": run.info.run_id}
            _log_seeds(client, experiment, standing, evaluation.metric, nested)
        client.set_terminated(run.info.run_id)
        log.info("logged %s", standing.name)
    return run_ids


def has_runs(store: Store, evaluation: Evaluation) -> bool:
    experiment = store.experiment_id(evaluation.dataset)
    keys = (_key(evaluation, standing) for standing in evaluation.standings)
    return all(_find_run(store.client, experiment, key) for key in keys)


def _key(evaluation: Evaluation, standing: Standing) -> str:
    return digests.of_text(
        evaluation.data_version,
        standing.training.model_dump_json(),
        str([standing.validation.by_seed, standing.test.by_seed]),
    )


def _find_run(client: MlflowClient, experiment: str, key: str) -> str | None:
    query = f"tags.`{KEY_TAG}` = '{key}' and attributes.status = 'FINISHED'"
    found = client.search_runs([experiment], query)
    return str(found[0].info.run_id) if found else None


def _log_standing(client: MlflowClient, run_id: str, standing: Standing, metric: str) -> None:
    figures = {"fit_seconds": standing.fit_seconds, "peak_memory_mb": standing.peak_memory_mb}
    for split, result in ("validation", standing.validation), ("test", standing.test):
        figures |= {f"{split}_{name}": each.value for name, each in result.metrics.items()}
        figures[f"{split}_{metric}_low"] = result.metrics[metric].low
        figures[f"{split}_{metric}_high"] = result.metrics[metric].high
        if result.seed_spread is not None:
            figures[f"{split}_{metric}_seed_spread"] = result.seed_spread
    recipe = standing.training.recipe
    settings = {"kind": recipe.kind, **recipe.settings} | (
        {"mix": recipe.mix} if recipe.mix else {}
    )
    _log(client, run_id, settings, figures, standing.training.fits[0], metric)


def _log_seeds(
    client: MlflowClient, experiment: str, standing: Standing, metric: str, tags: dict[str, str]
) -> None:
    recipe = standing.training.recipe
    for number, fit in enumerate(standing.training.fits):
        figures = {"fit_seconds": fit.seconds, "peak_memory_mb": fit.peak_memory_mb}
        for split, result in ("validation", standing.validation), ("test", standing.test):
            figures |= {f"{split}_{name}": value for name, value in result.by_seed[number].items()}
        run = client.create_run(experiment, run_name=f"{standing.name} seed {fit.seed}", tags=tags)
        settings = {"kind": recipe.kind, **recipe.settings, "seeds": [fit.seed]}
        _log(client, run.info.run_id, settings, figures, fit, metric)
        client.set_terminated(run.info.run_id)


def _log(
    client: MlflowClient,
    run_id: str,
    settings: Mapping[str, object],
    figures: Mapping[str, float],
    fit: Fit,
    metric: str,
) -> None:
    points = [(name, value, 0) for name, value in figures.items()]
    if fit.epochs:
        points.append(("best_epoch", fit.epochs, 0))
    for epoch in fit.curve:
        points.append(("epoch_loss", epoch.loss, epoch.epoch))
        if epoch.validation is not None:
            points.append((f"epoch_validation_{metric}", epoch.validation, epoch.epoch))
    client.log_batch(
        run_id,
        metrics=[Metric(name, value, _now(), step) for name, value, step in points],
        params=[Param(name, str(value)) for name, value in settings.items()],
    )


def _now() -> int:
    return int(time.time() * 1000)
