"""Deletes a dataset's old versions and runs, and never the champion or its predecessor."""

import time

from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from bakeoff.components.tracking import champion as tags
from bakeoff.components.tracking.store import Store


def prune(store: Store, dataset: str, days: float) -> tuple[int, int]:
    """Return how many versions and runs went. One with any alias stays, as does the latest."""
    client, before = store.client, int(1000 * (time.time() - days * 86_400))
    if not (model := tags.registered_model(store, dataset)):
        return 0, 0
    live = tags.find_champion(store, dataset)
    kept = {*map(str, model.aliases.values()), model.tags.get(tags.LAST_VERSION)}
    kept |= set(live.earlier[-1:]) if live else set()
    versions = client.search_model_versions(f"name = '{dataset}'")
    old = [
        each
        for each in versions
        if str(each.version) not in kept and each.creation_timestamp < before
    ]
    for each in old:
        location = client.get_model_version_download_uri(dataset, each.version)
        client.delete_model_version(dataset, each.version)
        if tags.CONTENT in each.tags:  # the files of a version from outside are not ours to delete
            get_artifact_repository(location, tracking_uri=store.uri).delete_artifacts()
            client.delete_logged_model(str(each.source).removeprefix("models:/"))

    left = [each for each in versions if each not in old]
    data, linked = {each.tags.get("data_version") for each in left}, {each.run_id for each in left}
    query = f"attributes.start_time < {before} and tags.code_version LIKE '%'"
    runs = client.search_runs([store.experiment_id(dataset)], query, max_results=50_000)
    stale = [
        run
        for run in runs
        if run.info.run_id not in linked and run.data.tags.get("data_version") not in data
    ]
    for run in stale:
        client.delete_run(run.info.run_id)
    return len(old), len(stale)
