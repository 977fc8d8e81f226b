"""Brings MLflow up to date: a run for each model, and the refitted winner as champion.

It runs every time, because only the store knows what it lacks, and adds only that.
"""

from bakeoff.components.params import Params
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tracking.registry import submit_winner
from bakeoff.components.tracking.runs import log_runs
from bakeoff.components.tracking.store import Store


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    evaluation = Evaluation.read(dataset.outputs.evaluation)
    store = Store(params.project)
    run_ids = log_runs(store, evaluation)
    submit_winner(store, dataset, evaluation, run_ids[evaluation.winner.name])
