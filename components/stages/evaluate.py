"""Scores every model of a dataset, ranks them on validation rows and names the winner."""

import json
import logging
from collections.abc import Iterator
from typing import Any

import pandas as pd

from bakeoff.components import digests
from bakeoff.components.errors import UserError
from bakeoff.components.params import Entry, Params
from bakeoff.components.project import Outputs
from bakeoff.components.report.leaderboard import leaderboard_table
from bakeoff.components.tasks.comparison import estimate
from bakeoff.components.tasks.model import Model
from bakeoff.components.tasks.results import TRAINING_FILE, Evaluation, Standing, Training
from bakeoff.components.tasks.saved import load_weights
from bakeoff.components.tasks.task import Features, Scores

log = logging.getLogger(__name__)


def run(params: Params, name: str) -> None:
    dataset = params.dataset(name)
    task, outputs = dataset.task, dataset.outputs
    features = task.features.Features.load(outputs.features)
    trainings = {
        entry.name: Training.read(outputs.models / entry.name / TRAINING_FILE)
        for entry in params.entries_of(dataset)
    }
    declined = {model: each.declined for model, each in trainings.items() if each.declined}
    if len(declined) == len(trainings):
        raise UserError(f"no model of '{name}' could be trained: {declined}")

    validation: dict[str, list[Scores]] = {}
    test: dict[str, list[Scores]] = {}
    for entry, training in trainings.items():
        for model in _twins(params.entries[entry], training, features):
            validation.setdefault(entry, []).append(
                task.metrics.score(model, features, "validation")
            )
            test.setdefault(entry, []).append(task.metrics.score(model, features, "test"))

    metric, on_validation, on_test = features.metric, estimate(validation), estimate(test)
    order = sorted(validation, key=lambda entry: (-on_validation[entry].mean(metric), entry))
    winner = order[0]
    standings = [
        Standing(
            training=trainings[entry],
            validation=on_validation[entry].against(on_validation[winner], metric),
            test=on_test[entry].against(on_test[winner], metric),
        )
        for entry in order
    ]
    best_twin = next(_twins(params.entries[winner], trainings[winner], features))
    evaluation = Evaluation(
        dataset=name,
        task=task.name,
        metric=metric,
        data_version=digests.of_folder(outputs.raw),
        standings=standings,
        declined=declined,
        summary=features.summary,
        showcase=task.metrics.showcase(best_twin, features),
    )
    _write(evaluation, outputs)
    for standing in standings:
        log.info("%s: validation %s %s", standing.name, metric, standing.validation.metrics[metric])


def _twins(entry: Entry, training: Training, features: Features) -> Iterator[Model[Any, Any]]:
    """An entry's models as fitted on the training rows, one for each seed."""
    for fit in training.fits:
        file = entry.dataset.outputs.models / entry.name / fit.weights_file
        yield load_weights(entry.kind, training.recipe.settings, features.training, file)


def _write(evaluation: Evaluation, outputs: Outputs) -> None:
    evaluation.write(outputs.evaluation)
    evaluation.winner.training.recipe.write(outputs.winner)
    leaderboard_table(evaluation).to_csv(outputs.leaderboard, index=False)

    winner, metric = evaluation.winner, evaluation.metric
    headline = {
        "winner": winner.name,
        "validation": {metric: winner.validation.metrics[metric].value},
        "test": {name: interval.value for name, interval in winner.test.metrics.items()},
    }
    outputs.metrics.write_text(json.dumps(headline, indent=1) + "\n")

    outputs.curves.mkdir(exist_ok=True)
    for standing in evaluation.standings:
        if curve := standing.training.fits[0].curve:
            epochs = pd.DataFrame(epoch.model_dump() for epoch in curve)
            epochs.to_csv(outputs.curves / f"{standing.name}.csv", index=False)
