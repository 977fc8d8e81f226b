"""What is live. The registry's `champion` alias decides, whoever moved it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from mlflow.entities.model_registry import RegisteredModel
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from bakeoff.components.errors import UserError
from bakeoff.components.records import Record
from bakeoff.components.tracking.gate import Decision
from bakeoff.components.tracking.store import Store

ALIAS = "champion"
# Among a version's files.
SAVED_MODEL, TWIN, EVALUATION, SKETCH = "model", "twin", "evaluation.json", "sketch.safetensors"
# Tags on a version.
CONTENT = "bakeoff.content"  # the hash of its saved model
DECISION = "bakeoff.decision"
# Tags on the registered model.
LAST_CASE = "bakeoff.last_case"  # the hash of what the gate last judged
LAST_VERSION = "bakeoff.last_version"
REIGN = "bakeoff.reign"
ROLLED_BACK = "bakeoff.rolled_back"  # versions of data and of features, parted by spaces


class Reign(Record):
    version: str
    since: datetime
    why: str
    earlier: list[str]  # the versions that a rollback goes back through, the nearest last


@dataclass(frozen=True)
class Champion:
    dataset: str
    version: str
    since: datetime
    why: str
    earlier: list[str]
    tags: dict[str, str]

    @property
    def uri(self) -> str:
        return f"models:/{self.dataset}@{ALIAS}"

    @property
    def model(self) -> str:
        return self.tags.get("model", "a model from outside bakeoff")


@dataclass(frozen=True)
class Challenger:
    """The winner that the gate judged last."""

    version: str
    model: str
    decision: Decision


def registered_model(store: Store, dataset: str) -> RegisteredModel | None:
    found = store.client.search_registered_models(f"name = '{dataset}'") if store.exists else []
    return found[0] if found else None


def versions_of(store: Store, dataset: str) -> list[str]:
    found = store.client.search_model_versions(f"name = '{dataset}'")
    return sorted((str(each.version) for each in found), key=int)


def lineage(model_tags: dict[str, str]) -> list[str]:
    """The versions that bakeoff has made live and not taken back, the latest last."""
    if REIGN not in model_tags:
        return []
    reign = Reign.model_validate_json(model_tags[REIGN])
    return [*reign.earlier, reign.version]


def find_champion(store: Store, dataset: str) -> Champion | None:
    model = registered_model(store, dataset)
    if not model or ALIAS not in model.aliases:
        return None
    live = store.client.get_model_version(dataset, number := str(model.aliases[ALIAS]))
    reign = Reign.model_validate_json(model.tags[REIGN]) if REIGN in model.tags else None
    if reign and reign.version == number:
        return Champion(dataset, number, reign.since, reign.why, reign.earlier, live.tags)
    moved = datetime.fromtimestamp(model.last_updated_timestamp / 1000, UTC)
    earlier = [each for each in lineage(model.tags) if each != number]
    return Champion(dataset, number, moved, "its alias was moved in MLflow", earlier, live.tags)


def find_challenger(store: Store, dataset: str) -> Challenger | None:
    model = registered_model(store, dataset)
    if not model or (number := model.tags.get(LAST_VERSION)) not in versions_of(store, dataset):
        return None
    tags = store.client.get_model_version(dataset, number).tags
    if DECISION not in tags:
        return None
    return Challenger(number, tags["model"], Decision.model_validate_json(tags[DECISION]))


def live_champion(store: Store, dataset: str) -> Champion:
    if champion := find_champion(store, dataset):
        return champion
    hint = "`bakeoff status` says why" if find_challenger(store, dataset) else "Run `bakeoff run`"
    raise UserError(f"'{dataset}' has no champion yet. {hint}.")


def files_of(store: Store, dataset: str, version: str) -> Path:
    """Where a version's files can be read: in place, or downloaded from a server."""
    try:
        return Path(repository(store, dataset, version).download_artifacts("artifacts"))
    except (OSError, MlflowException) as error:
        raise UserError(
            f"the files of {dataset}, version {version}, cannot be read: {error}. "
            "If they are lost, `bakeoff run` registers the present winner again."
        ) from None


def has_files(store: Store, dataset: str, version: str) -> bool:
    return bool(repository(store, dataset, version).list_artifacts(f"artifacts/{SAVED_MODEL}"))


def repository(store: Store, dataset: str, version: str) -> ArtifactRepository:
    location = store.client.get_model_version_download_uri(dataset, version)
    return get_artifact_repository(location, tracking_uri=store.uri)
