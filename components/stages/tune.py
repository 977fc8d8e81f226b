"""Searches one entry's settings with Optuna, on validation rows. It is not a stage of dvc.yaml."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import optuna

from bakeoff.components.errors import UserError
from bakeoff.components.params import Entry, Params, read_params
from bakeoff.components.project import Project
from bakeoff.components.stages.sending import cluster_for, demand_of
from bakeoff.components.stages.train import judged_trial, too_large
from bakeoff.components.tasks.model import Space
from bakeoff.components.tasks.task import Features
from bakeoff.components.tracking.store import Store
from bakeoff.components.tracking.trials import TrialLog

log = logging.getLogger(__name__)
Changes = dict[str, Any]
RANDOM_TRIALS = 6  # before the sampler starts to model the results


@dataclass(frozen=True)
class Tuned:
    metric: str
    before: float
    best: float
    changes: Changes  # empty if nothing beat the present settings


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
    with (
        _scorer(params, entry, features) as score,
        TrialLog(Store(params.project), dataset.name, entry.name, metric.name) as runs,
    ):

        def attempt(name: str, changes: Changes) -> float:
            with runs.trial(
                name, _changed(entry, changes).settings().model_dump(mode="json")
            ) as report:
                report(found := score(changes))
            log.info("%s: %.4f %s", name, found, changes or "")
            return found

        before = attempt("present settings", {})
        results: list[tuple[float, Changes]] = [(before, {})]

        def objective(trial: optuna.Trial) -> float:
            changes, name = _suggest(trial, space), f"trial {trial.number + 1}"
            try:
                found = attempt(name, changes)
            except UserError as error:
                log.warning("%s failed: %s", name, error)
                raise optuna.TrialPruned from None
            results.append((found, changes))
            return found

        at_once = params.cluster.jobs if params.cluster else 1
        with suppress(KeyboardInterrupt):
            study.optimize(objective, trials, minutes and 60 * minutes, at_once)
        best, changes = max(results, key=lambda result: metric.sign * result[0])
        runs.summarise(changes, best)
    return Tuned(metric.name, before, best, changes)


def _suggest(trial: optuna.Trial, space: Space) -> Changes:
    return {
        name: trial.suggest_categorical(name, values)
        if isinstance(values, list)
        else float(f"{trial.suggest_float(name, *values, log=True):.2g}")
        for name, values in space.items()
    }


@contextmanager
def _scorer(
    params: Params, entry: Entry, features: Features
) -> Iterator[Callable[[Changes], float]]:
    if not params.cluster:
        yield lambda changes: _score(_changed(entry, changes), features)
        return
    with cluster_for(params, [entry]) as cluster:
        demand = demand_of([entry])
        yield lambda changes: cluster.run(partial(_score_there, entry.name, changes), demand)


def _score_there(name: str, changes: Changes, project: Project) -> float:
    entry = _changed(read_params(project).entries[name], changes)
    return _score(entry, entry.dataset.task.features.Features.load(entry.dataset.outputs.features))


def _changed(entry: Entry, changes: Changes) -> Entry:
    return replace(entry, raw_settings=entry.raw_settings | changes)


def _score(entry: Entry, features: Features) -> float:
    model = entry.kind.model_class(entry.settings(), features.training)
    if reason := too_large(model):
        raise UserError(reason)
    trial = judged_trial(entry.dataset.task, model, features, model.settings.seeds[0])
    assert trial.judge
    model.fit(trial)
    return float(trial.judge())
