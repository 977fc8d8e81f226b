"""Brings MLflow up to date: a run for each model, and the refitted winner, before the gate.

It runs every time, because only the store knows what it lacks, and adds only that.
"""

import logging
import os
from functools import partial

from bakeoff.components.params import Dataset, Params
from bakeoff.components.project import FROZEN
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tracking.champion import find_champion
from bakeoff.components.tracking.registry import Contender, submit_winner
from bakeoff.components.tracking.runs import log_runs
from bakeoff.components.tracking.store import Store

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    evaluation = Evaluation.read(dataset.outputs.evaluation)
    store = Store(params.project)
    run_ids = log_runs(store, evaluation)
    if "DVC_EXP_BASELINE_REV" in os.environ:
        log.info("this is a `dvc exp run`, so the champion stays as it is")
    elif os.environ.get(FROZEN) and find_champion(store, name):
        log.info("this is a frozen run, so the champion stays as it is")
    else:
        run_id = run_ids[evaluation.winner.name]
        submit_winner(
            store, dataset, evaluation, run_id, partial(_contender, params, dataset, evaluation)
        )


def _contender(params: Params, dataset: Dataset, evaluation: Evaluation) -> Contender:
    from bakeoff.components.stages.judging import Winner  # slow to import, and seldom needed

    return Winner(params, dataset, evaluation)
