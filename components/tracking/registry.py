"""Registers a refitted winner, and makes it the champion."""

import logging
import subprocess
from importlib.metadata import version
from pathlib import Path

from bakeoff.components import digests
from bakeoff.components.params import Dataset
from bakeoff.components.tasks.results import Evaluation
from bakeoff.components.tracking.champion import ALIAS, has_files, registered_model
from bakeoff.components.tracking.store import Store

log = logging.getLogger(__name__)
CONTENT_TAG = "bakeoff.content"  # on a version: the hash of its saved model
LAST_WINNER_TAG = "bakeoff.last_winner"  # on the registered model: the hash last submitted


def submit_winner(store: Store, dataset: Dataset, evaluation: Evaluation, run_id: str) -> None:
    """A winner that was already submitted changes nothing, so a person's choice of alias stands."""
    client, name = store.client, dataset.name
    content = digests.of_folder(dataset.outputs.refit)
    model = registered_model(store, name) or client.create_registered_model(name)
    live = model.aliases.get(ALIAS)
    if model.tags.get(LAST_WINNER_TAG) == content and live and has_files(store, name, live):
        log.info("nothing new to register; the champion is version %s", live)
        return
    alike = client.search_model_versions(f"name = '{name}' and tag.`{CONTENT_TAG}` = '{content}'")
    known = [each for each in alike if has_files(store, name, each.version)]
    number = known[0].version if known else _register(store, dataset, evaluation, run_id, content)
    client.set_registered_model_alias(name, ALIAS, number)
    client.set_registered_model_tag(name, LAST_WINNER_TAG, content)
    log.info("models:/%s@%s is version %s, %s", name, ALIAS, number, evaluation.winner.name)


def _register(
    store: Store, dataset: Dataset, evaluation: Evaluation, run_id: str, content: str
) -> str:
    from bakeoff.components.tracking.packaging import log_pyfunc  # slow to import, seldom needed

    winner, metric, recipe = evaluation.winner, evaluation.metric, evaluation.winner.training.recipe
    experiment = store.experiment_id(dataset.name)
    model_id = log_pyfunc(store, experiment, winner.name, dataset, dataset.outputs.refit)
    tags = {
        CONTENT_TAG: content,
        "model": winner.name,
        "kind": recipe.kind,
        "data_version": evaluation.data_version,
        "code_version": recipe.all_code,
        "bakeoff_version": version("bakeoff"),
        "git_commit": _git_commit(store.project.root),
        f"validation_{metric}": str(winner.validation.metrics[metric]),
        f"test_{metric}": str(winner.test.metrics[metric]),
    }
    if recipe.mix:
        tags["mix"] = recipe.mix
    description = (
        f"{winner.name}, the best of {len(evaluation.standings)} on validation {metric}, refitted "
        "on all the data. The figures and the linked run are those of its held-out twin."
    )
    if evaluation.note:
        description += f" {evaluation.note}"
    created = store.client.create_model_version(
        dataset.name,
        f"models:/{model_id}",
        run_id,
        tags,
        description=description,
        model_id=model_id,
    )
    return str(created.version)


def _git_commit(root: Path) -> str:
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    described = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    return described.stdout.strip() or "none yet"
