"""Reads params.yaml: the datasets, and the models entered for each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from zoneinfo import available_timezones

from pydantic import Field, field_validator
from ruamel.yaml import YAML, YAMLError

from bakeoff.components.cluster.settings import ClusterSettings
from bakeoff.components.errors import UserError, unknown
from bakeoff.components.project import Outputs, Project
from bakeoff.components.settings import Settings
from bakeoff.components.sources.addresses import is_remote, refuse_secrets
from bakeoff.components.tasks import find_task
from bakeoff.components.tasks.dataset import DatasetSettings
from bakeoff.components.tasks.kinds import Kind
from bakeoff.components.tasks.task import Task

if TYPE_CHECKING:
    from bakeoff.components.tasks.model import ModelSettings

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
NAME_RULE = "start with a letter, and use at most 64 letters, digits, hyphens and underscores"


class Schedule(Settings):
    cron: str = Field(pattern=r"^\S+( +\S+){4}$")
    timezone: str = "UTC"

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        if name != "UTC" and name not in available_timezones():
            raise ValueError(unknown("time zone", name, available_timezones()))
        return name


class Batch(Schedule):
    query: str  # as on the command line
    out: str


class _File(Settings):
    cluster: ClusterSettings | None = None
    schedule: Schedule | None = None
    batches: list[Batch] = []
    notify: list[str] = []  # Prefect's notification blocks, such as slack-webhook/ops
    datasets: dict[str, dict[str, Any]] = Field(min_length=1)
    models: dict[str, dict[str, Any]]

    @field_validator("datasets", "models")
    @classmethod
    def _check_names(cls, entries: dict[str, Any]) -> dict[str, Any]:
        # Names become folders, stage names and arguments of shell commands.
        for name in entries:
            if not NAME.fullmatch(name):
                raise ValueError(f"'{name}' cannot be a name: {NAME_RULE}")
        return entries


@dataclass(frozen=True)
class Dataset:
    name: str
    task: Task
    settings: DatasetSettings
    outputs: Outputs

    @property
    def is_remote(self) -> bool:
        return any(is_remote(table.source) for table in self.settings.tables())


@dataclass(frozen=True)
class Entry:
    """One model in params.yaml. Its settings are checked on demand, as that imports its code."""

    name: str
    dataset: Dataset
    kind: Kind
    raw_settings: dict[str, Any]

    def settings(self) -> "ModelSettings":
        return self.kind.model_class.Settings.parse(self.raw_settings, "models", self.name)


@dataclass(frozen=True)
class Params:
    project: Project
    datasets: dict[str, Dataset]
    entries: dict[str, Entry]
    schedule: Schedule | None = None
    batches: Sequence[Batch] = ()
    notify: Sequence[str] = ()
    cluster: ClusterSettings | None = None

    def dataset(self, name: str | None = None, verb: str | None = None) -> Dataset:
        """The dataset of that name, or the only one; in either case, one that answers `verb`."""
        if name is not None and name not in self.datasets:
            raise UserError(unknown("dataset", name, self.datasets))
        fitting = {
            key: each for key, each in self.datasets.items() if verb in (None, *each.settings.verbs)
        }
        if name is None and len(fitting) == 1:
            (name,) = fitting
        if name is None and fitting:
            raise UserError(f"choose a dataset with --dataset: {', '.join(fitting)}")
        if name not in fitting:
            subject = f"'{name}' does not have" if name else "no dataset in params.yaml has"
            needed = "`places`" if verb == "route" else f"the task '{verb}'"
            raise UserError(f"{subject} {needed}")
        return fitting[name]

    def entries_of(self, dataset: Dataset) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.dataset is dataset]

    def entry(self, dataset: Dataset, name: str) -> Entry:
        """The dataset's model of that name, or its only one of that kind."""
        entries = self.entries_of(dataset)
        matches = [entry for entry in entries if entry.name == name]
        matches = matches or [entry for entry in entries if entry.kind.name == name]
        if not matches:
            raise UserError(unknown("model", name, (entry.name for entry in entries)))
        if len(matches) > 1:
            names = ", ".join(entry.name for entry in matches)
            raise UserError(f"several models are of kind '{name}'; choose one of: {names}")
        return matches[0]


def read_params(project: Project) -> Params:
    try:
        file = _File.parse(YAML(typ="safe", pure=True).load(project.params_file))
    except YAMLError as error:
        raise UserError(f"params.yaml is not valid YAML: {error}") from None
    datasets = {name: _dataset(project, name, raw) for name, raw in file.datasets.items()}
    entries = {name: _entry(project, name, raw, datasets) for name, raw in file.models.items()}
    params = Params(
        project, datasets, entries, file.schedule, file.batches, file.notify, file.cluster
    )
    for dataset in datasets.values():
        if not params.entries_of(dataset):
            raise UserError(f"params.yaml, models: none has `dataset: {dataset.name}`")
    return params


def _dataset(project: Project, name: str, raw: dict[str, Any]) -> Dataset:
    try:
        task = find_task(_required(raw, "task"))
    except UserError as error:
        raise UserError(f"params.yaml, datasets.{name}: {error}") from None
    settings = task.schema.Dataset.parse(raw, "datasets", name)
    for table in settings.tables():
        refuse_secrets(table.source)
    return Dataset(name, task, settings, project.outputs(name))


def _entry(project: Project, name: str, raw: dict[str, Any], datasets: dict[str, Dataset]) -> Entry:
    try:
        dataset = Params(project, datasets, {}).dataset(_required(raw, "dataset"))
        kind = Kind.find(dataset.task, _required(raw, "kind"), project.root)
    except UserError as error:
        raise UserError(f"params.yaml, models.{name}: {error}") from None
    settings = {key: value for key, value in raw.items() if key not in ("dataset", "kind")}
    return Entry(name, dataset, kind, settings)


def _required(raw: dict[str, Any], key: str) -> str:
    if key not in raw:
        raise UserError(f"the setting '{key}' is missing")
    return str(raw[key])
