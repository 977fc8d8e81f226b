"""Decides what a cluster is sent for a fit, and what that asks of it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from bakeoff.components.errors import UserError
from bakeoff.components.nn.settings import LoopSettings
from bakeoff.components.params import Entry, Params, read_params
from bakeoff.components.project import Project
from bakeoff.components.tasks.results import Recipe

if TYPE_CHECKING:
    from bakeoff.components.cluster.client import Cluster, Demand


def send_stage(params: Params, stage: str, name: str) -> None:
    """Run `train` or `refit` on the cluster. DVC finds its outputs as if it had run here."""
    if stage == "train":
        entries, inputs = [params.entries[name]], []
        output = entries[0].dataset.outputs.models / name
        output.parent.mkdir(exist_ok=True)  # so that `evaluate` can say why, if every job fails
    else:
        outputs = params.dataset(name).outputs
        winner = Recipe.read(outputs.winner)
        entries = [params.entries[each.name] for each in winner.members or [winner]]
        inputs, output = [outputs.winner], outputs.refit
    with cluster_for(params, entries, inputs) as cluster:
        cluster.run(partial(_run_there, stage=stage, name=name), demand_of(entries), [output])


def cluster_for(
    params: Params, entries: list[Entry], more: Sequence[Path] = ()
) -> "AbstractContextManager[Cluster]":
    assert params.cluster
    if not find_spec("ray"):
        raise UserError("`cluster` in params.yaml needs bakeoff's `cluster` extra")
    from bakeoff.components.cluster.client import connected

    project = params.project
    code = [file for entry in params.entries.values() for file in entry.kind.own_files]
    named = [path for entry in entries for path in _named_paths(entry, project.root)]
    paths = [project.params_file, entries[0].dataset.outputs.features, *code, *named, *more]
    for path in paths:
        if ".." in path.parts or not path.is_relative_to(project.root):
            raise UserError(f"{path} is outside the project, so it cannot go to the cluster")
    return connected(params.cluster, project, paths)


def demand_of(entries: list[Entry]) -> "Demand":
    from bakeoff.components.cluster.client import Demand

    settings: list[object] = [entry.settings() for entry in entries]
    loops = [each for each in settings if isinstance(each, LoopSettings)]
    return Demand(
        workers=max((each.workers for each in loops), default=1),
        gpu=any(each.device != "cpu" for each in loops),
    )


def _run_there(project: Project, stage: str, name: str) -> None:
    import_module(f"{__package__}.{stage}").run(read_params(project), name)


def _named_paths(entry: Entry, root: Path) -> list[Path]:
    """A backbone's folder, and any file in the settings of a user's own model."""
    relative = {
        key: root / value
        for key, value in entry.raw_settings.items()
        if isinstance(value, str) and not Path(value).is_absolute()
    }
    return [
        path
        for key, path in relative.items()
        if (path.is_dir() if key == "backbone" else entry.kind.file and path.is_file())
    ]
