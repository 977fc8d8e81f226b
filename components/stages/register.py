"""Brings MLflow up to date: a run for each model, and the refitted winner, before the gate.

It adds only what the store lacks, and leaves a mark for DVC.
"""

import logging
import os
from functools import partial

from bakeoff.components.params import Dataset, Params
from bakeoff.components.project import FROZEN, Project
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tracking.champion import find_champion
from bakeoff.components.tracking.registry import Case, Contender, submit_winner
from bakeoff.components.tracking.runs import has_runs, log_runs
from bakeoff.components.tracking.store import Store

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    dataset.outputs.registered.unlink(missing_ok=True)
    evaluation = Evaluation.read(dataset.outputs.evaluation)
    # A queued or `--temp` experiment runs in a copy, and DVC_ROOT names the project itself.
    experiment = "DVC_EXP_BASELINE_REV" in os.environ
    store = Store(Project.find(os.environ["DVC_ROOT"]) if experiment else params.project)
    run_ids = log_runs(store, evaluation)
    if experiment:
        log.info("this is a `dvc exp run`, so the champion stays as it is")
    elif os.environ.get(FROZEN) and find_champion(store, name):
        log.info("this is a frozen run, so the champion stays as it is")
    else:
        run_id = run_ids[evaluation.winner.name]
        submit_winner(
            store, dataset, evaluation, run_id, partial(_contender, params, dataset, evaluation)
        )
    dataset.outputs.registered.write_text("Delete this file to have MLflow checked again.\n")


def still_due(project: Project, datasets: list[Dataset]) -> list[Dataset]:
    """A server is not asked: if it were down, the stages before this one would wait for it."""
    store = Store(project)
    if store.shared_uri or not store.exists:
        return datasets
    return [dataset for dataset in datasets if not _is_up_to_date(store, dataset)]


def _is_up_to_date(store: Store, dataset: Dataset) -> bool:
    try:
        evaluation = Evaluation.read(dataset.outputs.evaluation)
        return has_runs(store, evaluation) and Case(store, dataset, evaluation).was_judged
    except Exception:  # if it lasts, the stage itself reports it, and fails this dataset alone
        return False


def _contender(params: Params, dataset: Dataset, evaluation: Evaluation) -> Contender:
    from bakeoff.components.stages.judging import Winner  # slow to import, and seldom needed

    return Winner(params, dataset, evaluation)
