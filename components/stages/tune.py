"""Searches one entry's settings with Optuna, on validation rows. It is not a stage of dvc.yaml."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import optuna

from bakeoff.components.errors import UserError
from bakeoff.components.params import Entry, Params
from bakeoff.components.stages.train import judged_trial, too_large
from bakeoff.components.tasks.model import Space
from bakeoff.components.tasks.task import Features
from bakeoff.components.tracking.store import Store
from bakeoff.components.tracking.trials import TrialLog

log = logging.getLogger(__name__)
RANDOM_TRIALS = 6  # before the sampler starts to model the results


@dataclass(frozen=True)
class Tuned:
    metric: str
    before: float
    best: float
    changes: dict[str, Any]  # empty if nothing beat the present settings


def tune(params: Params, entry: Entry, trials: int, minutes: float | None) -> Tuned:
    """The present settings are scored first. An interrupt ends the search and keeps its result."""
    dataset, space = entry.dataset, entry.settings().search_space()
    if not space:
        raise UserError(f"a model of kind '{entry.kind.name}' has nothing to tune")
    if not dataset.outputs.features.exists():
        raise UserError(f"'{dataset.name}' has no features yet. Run `bakeoff run`.")
    features = dataset.task.features.Features.load(dataset.outputs.features)
    metric = features.metric
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        direction="maximize" if metric.sign > 0 else "minimize",
        sampler=optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=0),
    )
    with TrialLog(Store(params.project), dataset.name, entry.name, metric.name) as runs:
        before = _score(entry, {}, features, runs, "present settings")
        results: list[tuple[float, dict[str, Any]]] = [(before, {})]

        def objective(trial: optuna.Trial) -> float:
            changes, name = _suggest(trial, space), f"trial {trial.number + 1}"
            try:
                results.append((_score(entry, changes, features, runs, name), changes))
            except UserError as error:
                log.warning("%s failed: %s", name, error)
                raise optuna.TrialPruned from None
            return results[-1][0]

        with suppress(KeyboardInterrupt):
            study.optimize(objective, trials, minutes and 60 * minutes)
        best, changes = max(results, key=lambda result: metric.sign * result[0])
        runs.summarise(changes, best)
    return Tuned(metric.name, before, best, changes)


def _suggest(trial: optuna.Trial, space: Space) -> dict[str, Any]:
    return {
        name: trial.suggest_categorical(name, values)
        if isinstance(values, list)
        else float(f"{trial.suggest_float(name, *values, log=True):.2g}")
        for name, values in space.items()
    }


def _score(
    entry: Entry, changes: dict[str, Any], features: Features, runs: TrialLog, name: str
) -> float:
    settings = replace(entry, raw_settings=entry.raw_settings | changes).settings()
    model = entry.kind.model_class(settings, features.training)
    if reason := too_large(model):
        raise UserError(reason)
    trial = judged_trial(entry.dataset.task, model, features, settings.seeds[0])
    assert trial.judge
    with runs.trial(name, settings.model_dump(mode="json")) as report:
        model.fit(trial)
        score = float(trial.judge())
        report(score)
    log.info("%s: %.4f %s", name, score, changes or "")
    return score
