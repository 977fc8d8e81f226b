"""The MLflow store of a project: its own SQLite file, or whatever MLFLOW_TRACKING_URI names."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property

import mlflow
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.utils.file_utils import path_to_local_sqlite_uri

from bakeoff.components.errors import UserError
from bakeoff.components.project import Project

logging.getLogger("mlflow").setLevel(logging.WARNING)
EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}  # the UI opens on its runs
PATHS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
]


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
            if not self.shared_uri and self.database.exists():
                self._follow_move()
            return MlflowClient(self.uri, os.environ.get("MLFLOW_REGISTRY_URI", self.uri))

    @contextmanager
    def current(self, experiment: str) -> Iterator[None]:
        """For the calls that use no client. Choosing their store also sets the environment's."""
        mlflow.set_tracking_uri(self.uri)
        try:
            mlflow.set_experiment(experiment_id=self.experiment_id(experiment))
            yield
        finally:
            mlflow.set_tracking_uri(self.shared_uri)  # type: ignore[arg-type]

    def _follow_move(self) -> None:
        """MLflow keeps its files' absolute paths, which a moved or copied project must mend."""
        with closing(sqlite3.connect(self.database, timeout=60)) as database, database:
            try:
                query = "SELECT artifact_location FROM experiments WHERE experiment_id != 0"
                locations = [location for (location,) in database.execute(query)]
            except (
                sqlite3.OperationalError
            ):  # its creation was cut short, and MLflow will finish it
                return
            here = self.artifacts.as_uri()
            homes = {each.rpartition("/")[0] for each in locations}
            for old in [
                home for home in homes if home != here and re.fullmatch("file:.*/mlruns", home)
            ]:
                for table, column in PATHS:
                    database.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE substr({column}, 1, length(:old)) = :old",
                        {"old": f"{old}/", "new": f"{here}/"},
                    )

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
