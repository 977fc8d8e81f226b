"""The MLflow store of a project: its own SQLite file, or whatever MLFLOW_TRACKING_URI names."""

import logging
import os
from functools import cached_property

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.utils.file_utils import path_to_local_sqlite_uri

from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

logging.getLogger("mlflow").setLevel(logging.WARNING)
EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}  # the UI opens on its runs


class Store:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.shared_uri = os.environ.get("MLFLOW_TRACKING_URI")
        # These are MLflow's own defaults, so its commands work in the project with no settings.
        self.database = project.root / "mlflow.db"
        self.artifacts = project.root / "mlruns"
        self.uri = self.shared_uri or path_to_local_sqlite_uri(self.database)

    @property
    def exists(self) -> bool:
        return bool(self.shared_uri) or self.database.exists()

    @cached_property
    def client(self) -> MlflowClient:
        # Two processes that both create the SQLite store crash one of them.
        with FileLock(self.project.local("mlflow.lock")):
            return MlflowClient(self.uri, os.environ.get("MLFLOW_REGISTRY_URI", self.uri))

    def experiment_id(self, name: str) -> str:
        experiment = self.client.get_experiment_by_name(name)
        if experiment is None:
            location = None if self.shared_uri else (self.artifacts / name).as_uri()
            return self.client.create_experiment(name, location, EXPERIMENT_TAGS)
        if experiment.lifecycle_stage != "active":
            raise UserError(
                f"the MLflow experiment '{name}' was deleted. Bring it back with "
                f"`mlflow experiments restore -x {experiment.experiment_id}`."
            )
        return str(experiment.experiment_id)
