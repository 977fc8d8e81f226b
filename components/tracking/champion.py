"""What is live. The registry's `champion` alias decides, whoever moved it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from mlflow.entities.model_registry import RegisteredModel
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from bakeoff.components.errors import UserError
from bakeoff.components.tracking.store import Store

ALIAS = "champion"
SAVED_MODEL = "artifacts/model"


@dataclass(frozen=True)
class Champion:
    dataset: str
    version: str
    registered: datetime
    tags: dict[str, str]

    @property
    def uri(self) -> str:
        return f"models:/{self.dataset}@{ALIAS}"

    @property
    def model(self) -> str:
        return self.tags.get("model", "a model from outside bakeoff")


def registered_model(store: Store, dataset: str) -> RegisteredModel | None:
    found = store.client.search_registered_models(f"name = '{dataset}'") if store.exists else []
    return found[0] if found else None


def find_champion(store: Store, dataset: str) -> Champion | None:
    model = registered_model(store, dataset)
    if not model or ALIAS not in model.aliases:
        return None
    live = store.client.get_model_version(dataset, str(model.aliases[ALIAS]))
    registered = datetime.fromtimestamp(live.creation_timestamp / 1000, UTC)
    return Champion(dataset, str(live.version), registered, live.tags)


def champion_folder(store: Store, dataset: str) -> Path:
    """Where the champion's saved model can be read: in place, or downloaded from a server."""
    champion = find_champion(store, dataset)
    if champion is None:
        raise UserError(f"'{dataset}' has no champion yet. Run `bakeoff run`.")
    try:
        return Path(_files(store, dataset, champion.version).download_artifacts(SAVED_MODEL))
    except (OSError, MlflowException) as error:
        raise UserError(f"the files of {champion.uri} cannot be read: {error}") from None


def has_files(store: Store, dataset: str, version: str) -> bool:
    return bool(_files(store, dataset, version).list_artifacts(SAVED_MODEL))


def _files(store: Store, dataset: str, version: str) -> ArtifactRepository:
    location = store.client.get_model_version_download_uri(dataset, version)
    return get_artifact_repository(location, tracking_uri=store.uri)
