"""Versions your data, trains rival models, compares them honestly and registers the winner."""

import os
from pathlib import Path
from typing import Any

__all__ = ["load"]

# Nothing phones home. The libraries read these when they are imported, and child processes inherit.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ITERATIVE_DO_NOT_TRACK": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "RAY_USAGE_STATS_ENABLED": "0",
}.items():
    os.environ.setdefault(_name, _value)


def load(dataset: str | None = None, *, model: str | None = None, project: Path | str = ".") -> Any:
    """A dataset's champion, with its task's verbs: `bakeoff.load("movies").recommend("1")`.

    `model` names another entry of params.yaml, or its kind. That is refitted on first use.
    `dataset` can be left out where the project has only one.
    """
    from bakeoff.components.params import read_params
    from bakeoff.components.project import Project
    from bakeoff.components.tasks.saved import load_answers

    params = read_params(Project.find(project))
    chosen = params.dataset(dataset)
    if model is not None:
        from bakeoff.components.stages.refit import refitted

        return load_answers(refitted(params, params.entry(chosen, model)))

    from bakeoff.components.tracking.champion import SAVED_MODEL, files_of, live_champion
    from bakeoff.components.tracking.store import Store

    store = Store(params.project)
    files = files_of(store, chosen.name, live_champion(store, chosen.name).version)
    return load_answers(files / SAVED_MODEL)
